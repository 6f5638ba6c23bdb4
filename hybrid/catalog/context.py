"""A run, as tools, sources and listeners see it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

from hybrid.catalog.image import Image
from hybrid.catalog.verdict import Verdict
from hybrid.changes.changeset import Changes, Origin
from hybrid.changes.files import FileChange

T = TypeVar("T")


class RunContext(Protocol):
    """The run that is under way. A tool gets it through a parameter of this type. Any thread may use it."""

    code: str
    language: str
    """"python", "csharp", or "json" for work that no script does, such as a single call."""
    dry_run: bool
    failed: bool
    """Whether the script has failed. It is known by the time of the `at_end` callbacks."""
    client: str
    """The name of the program that asked for the run, if it is known."""
    data: dict[Any, Any]
    """Room for what a source or a listener must keep until the run ends. Use yourself as the key."""

    @property
    def stopped(self) -> object:
        """True in a test once a limit or a cancel has stopped the run."""

    @property
    def changing_calls(self) -> int:
        """How many calls that are not reads the script has made. Until it grows, nothing has changed."""

    def note(self, sentence: str) -> None:
        """Add a sentence to the text that the model reads."""

    def show(self, image: Image) -> None:
        """Add a picture to the result."""

    def keep_film(self, film: Image) -> None:
        """Add an animation to the result, for people and the history. The model does not get it."""

    def at_end(self, callback: Callable[[], object]) -> None:
        """Call it once the script that is running has ended, however it ends, and before any commit."""

    def review_code(self) -> None:
        """Call it from a tool that is about to run the project's code.

        If the owner wants to see new code before it runs, they are shown all that the script has written and
        they have not seen. If they refuse, the run is stopped.
        """

    def require_review(self, reason: str) -> None:
        """Have the owner approve this script's changes, whatever their settings. They are shown `reason`."""

    def make_irreversible(self, reason: str, files: Sequence[FileChange] = ()) -> None:
        """Call it from an undoable tool, before it does something that no rollback could take back.

        From then on the call counts as irreversible. The owner may be asked first, and is then shown `reason`
        and the `files` that are about to be written. Raises ToolError after a refusal, or in a dry run.
        """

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

    def try_script(self, code: str, language: str = "python", name: str = "") -> Verdict:
        """Run another script on this run's present state, as a dry run that takes back only its own changes.

        It has its own variables, output and limits. The verdict has its text and its last film. Call it from
        `Source.check_run`.
        """

    def run_script(self, code: str, language: str = "python", args: Mapping[str, Any] | None = None) -> Any:
        """Run another script within this run's transactions, rules and limits, and return its value.

        It has its own variables and `state`. Raises ToolError if it fails.
        """

    def changes(self) -> Changes | None:
        """What the script has changed so far, if a transaction can tell."""

    def change_sets(self) -> Sequence[tuple[Origin, Changes]]:
        """The same for each source by itself, with the records."""

    def pictures(self) -> Mapping[str, Image]:
        """Each changed scene before and after, by its name, as far as the sources can draw them."""

    def picture(self) -> Image | None:
        """The first of those."""

    def revert(self, origin: Origin, changes: Changes, later: Iterable[Changes]) -> None:
        """Have a source take a past change set back, within this run. Raises ToolError."""

    def draw(self, origin: Origin, changes: Changes, later: Iterable[Changes]) -> Mapping[str, Image]:
        """Have a source draw a past change set. Raises ToolError."""
