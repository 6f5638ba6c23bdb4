"""What the executor needs from a language."""

from dataclasses import dataclass
from typing import Protocol

from hybrid.catalog.catalog import Catalog
from hybrid.dispatch.limits import Limits
from hybrid.dispatch.result import Failure
from hybrid.dispatch.run import Run


@dataclass(frozen=True)
class Outcome:
    """How a script ended. The fields are those of `Finished` in `protos/run.proto`."""

    value_json: bytes = b""
    state_json: bytes = b""
    failure: Failure | None = None
    preview: str = ""
    unparsed: bool = False
    notes: tuple[str, ...] = ()


class Runner(Protocol):
    """Runs scripts, one at a time."""

    def execute(self, code: str, run: Run) -> Outcome:
        """Compile `code`, call `run.begin()`, and run it with `run.call` and `run.write`.

        It returns soon after `run.on_stop` fires, but never while one of its calls is under way.
        `Stopped` and `HostError` may pass through.
        """

    def restore(self) -> None:
        """Put the variables back as they were before the last run."""


class Engine(Runner, Protocol):
    """The runner of one language."""

    def warm_up(self, catalog: Catalog, limits: Limits) -> None:
        """Do now what the first run would have to do. It may be called while `execute` is."""

    def reset(self) -> None:
        """Forget the variables."""

    def close(self) -> None: ...
