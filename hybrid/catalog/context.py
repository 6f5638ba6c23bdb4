"""A run, as tools, sources and listeners see it."""

from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

from hybrid.catalog.image import Image
from hybrid.changes.changeset import Changes

T = TypeVar("T")


class RunContext(Protocol):
    """The run that is under way. A tool gets it through a parameter of this type. Any thread may use it."""

    code: str
    language: str
    """"python", "csharp", or "json" for a single call that no script made."""
    dry_run: bool
    client: str
    """The name of the program that asked for the run, if it is known."""
    data: dict[Any, Any]
    """Room for what a source or a listener must keep until the run ends. Use yourself as the key."""

    @property
    def stopped(self) -> object:
        """True in a test once a limit or a cancel has stopped the run."""

    def note(self, sentence: str) -> None:
        """Add a sentence to the text that the model reads."""

    def show(self, image: Image) -> None:
        """Add a picture to the result."""

    def progress(self, message: str) -> None:
        """Tell the listeners how far a long call has come. This also restarts `Limits.call_seconds`."""

    def wait(self, future: Future[T], seconds: float | None = None) -> T:
        """The future's result. Raises TimeoutError after `seconds`.

        If the run is stopped first, it raises an exception that the caller must let pass, and the call is
        reported as one of unknown outcome. A stop does not interrupt a wait in `commit` or `rollback`.
        """

    def sleep(self, seconds: float) -> None:
        """Wait between two tries. A stop ends the wait, and the call is reported as never made."""

    def clock_paused(self) -> AbstractContextManager[None]:
        """Keeps a wait that is not the script's doing, such as for a reload, out of the time limits."""

    def abort(self, reason: str) -> None:
        """Stop the run with a `host` error, which no script can catch."""

    def run_script(self, code: str, language: str = "python", args: Mapping[str, Any] | None = None) -> Any:
        """Run another script within this run's transactions, rules and limits, and return its value.

        It has its own variables and `state`. Raises ToolError if it fails.
        """

    def changes(self) -> Changes | None:
        """What the script has changed, if a transaction can tell. Ask once the script has ended."""

    def picture(self) -> Image | None:
        """The scene before and after the script, if a transaction can draw it."""
