"""A project's recorded runs, with what the commands and the page can do to them."""

from pathlib import Path
from typing import TYPE_CHECKING

from hybrid.history.records import Entry, HistoryError
from hybrid.history.store import FILE_NAME, Store
from hybrid.project.folder import private_folder

if TYPE_CHECKING:
    from hybrid.history.inbox import Inbox
    from hybrid.history.page.server import PageServer


class RecordedRuns:
    """Each fault is a HistoryError. `client` is recorded as the maker of a revert."""

    def __init__(self, project: Path | None, scripts: Path | None, client: str) -> None:
        try:
            self.store = Store(private_folder(project) / FILE_NAME)
        except OSError as error:
            raise HistoryError(f"cannot keep a history in {error.filename}: {error.strerror}") from error
        self._project, self._scripts, self._client = project, scripts, client

    def picture(self, entry: Entry) -> bytes | None:
        from hybrid.cli.reverting import picture

        return picture(self.store, self._project, entry)

    def revert(self, entry: Entry) -> tuple[Entry, list[str]]:
        from hybrid.cli.reverting import revert

        return revert(self.store, self._project, entry, self._client)

    def save(self, entry: Entry, name: str, description: str) -> Path:
        from hybrid import SavedScripts

        if not entry.ok or entry.language not in ("python", "csharp"):
            raise HistoryError(f"run {entry.id} is not a script that succeeded, so it cannot be saved")
        if not self._scripts:
            raise HistoryError(
                'no folder is named for scripts: set scripts = "scripts" in hybrid.toml, or pass --scripts'
            )
        code = self.store.details(entry.id).code
        try:
            return SavedScripts(self._scripts).save(name, code, entry.language, description or entry.title)
        except (OSError, ValueError) as error:
            raise HistoryError(str(error)) from error


def serve_page(
    project: Path | None, inbox: "Inbox", runs: RecordedRuns | None, port: int = 0
) -> "PageServer":
    from hybrid.history.page.routes import Routes
    from hybrid.history.page.server import PageServer

    name = project.resolve().name if project else "History"
    return PageServer(Routes(name, inbox, runs.store if runs else None, runs), port)
