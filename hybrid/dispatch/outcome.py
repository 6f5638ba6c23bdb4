"""How a script ended, as its engine tells it."""

from dataclasses import dataclass

from hybrid.dispatch.result import Failure


@dataclass(frozen=True)
class Outcome:
    """The fields are those of `Finished` in `protos/run.proto`."""

    value_json: bytes = b""
    state_json: bytes = b""
    failure: Failure | None = None
    preview: str = ""
    unparsed: bool = False
    notes: tuple[str, ...] = ()
    unrestorable: tuple[str, ...] = ()
    """The variables that `restore` cannot put back."""
