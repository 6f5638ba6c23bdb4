"""Keeps a scene in a file that other processes, and other programs, may write too."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path

import filelock

from hybrid import RunContext, ToolError
from hybrid.editor.errors import SceneError
from hybrid.project.folder import private_folder

_PATIENCE_SECONDS = 660  # a little more than a question may wait
_REVERT_PATIENCE_SECONDS = 5


class Autosave:
    """A script holds the file from its first change until it ends, so processes take turns.

    Args:
        save: Writes the scene to the file. With True, it first keeps other work there in a backup.
        reload: Replaces the scene by the file's.
        replace: The file is only an output, so whatever it holds at first is replaced.
        remark: Goes into the result of the first script that is saved.
    """

    def __init__(
        self,
        path: Path,
        save: Callable[[bool], Path | None],
        reload: Callable[[], None],
        *,
        replace: bool,
        remark: str,
    ) -> None:
        self.path, self._as_given = path.resolve(), path
        self.saved = False
        self.failure = ""
        """Why the latest save failed, if it did."""
        self._save, self._reload, self._replace, self._remark = save, reload, replace, remark
        self._seen = self._stamp()
        name = hashlib.sha256(bytes(self.path)).hexdigest()[:32]
        self._lock = filelock.FileLock(private_folder(None) / "locks" / name, thread_local=False)

    def hold(self, context: RunContext) -> None:
        patience = _REVERT_PATIENCE_SECONDS if context.language == "revert" else _PATIENCE_SECONDS
        deadline, told = time.monotonic() + patience, False
        with context.clock_paused():
            while not self._try_to_hold():
                if time.monotonic() > deadline:
                    raise ToolError("a script is running on that scene, or waiting for review.")
                if not told:
                    context.progress(f"Waiting for another script on {self.path.name}")
                    told = True
                context.sleep(0.02)

    def release(self) -> None:
        self._lock.release(force=True)

    @property
    def is_behind(self) -> bool:
        """Whether another program has saved the file since this one last read or wrote it."""
        return self._stamp() not in (self._seen, None)

    def catch_up(self, context: RunContext) -> None:
        """Take in what another program has saved. Raises ToolError."""
        stamp = self._stamp()
        try:
            self._reload()
        except SceneError as error:
            raise ToolError(f"Another program has changed {self.path.name}, and now: {error}") from error
        self._seen = stamp
        context.note(
            f"Another program has changed {self.path.name}, so it was read again. Old ids may be gone."
        )

    def save(self) -> list[str]:
        """Returns what the user must be told. Raises ToolError."""
        if self.is_behind:
            raise ToolError(f"another program changed {self.path.name} while the script ran. Run it again.")
        try:
            backup = self._save(not self._replace)
        except (OSError, ValueError) as error:
            self.failure = f"cannot save {self._as_given}: {getattr(error, 'strerror', None) or error}"
            raise ToolError(self.failure) from error
        said = [backup and f"{self.path.name} held other work, which is kept as {backup.name}.", self._remark]
        self._seen, self.saved, self.failure, self._remark = self._stamp(), True, "", ""
        return [sentence for sentence in said if sentence]

    def _try_to_hold(self) -> bool:
        try:
            self._lock.acquire(blocking=False)
        except filelock.Timeout:
            return False
        return True

    def _stamp(self) -> tuple[int, ...] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns
