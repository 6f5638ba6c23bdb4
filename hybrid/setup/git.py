"""Which of a project's files a team shares, and keeping one machine's files out of the repository."""

import functools
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from hybrid.setup.plan import Plan

_MOST_VERSIONS = 50
_GIT_SECONDS = 30


class Repository:
    """The git repository around a project. There may be none yet."""

    def __init__(self, project: Path) -> None:
        self._project = project

    @property
    def main_folder(self) -> Path:
        """The top of the repository, or of its first checkout if this is a worktree. Else the project."""
        lines = self._git("rev-parse", "--git-common-dir", "--show-toplevel").decode().splitlines()
        if not lines:
            return self._project
        common = (self._project / lines[0]).resolve()
        return common.parent if common.name == ".git" else Path(lines[1])

    def shares(self, path: Path) -> bool:
        """Whether git tracks the file. If git cannot tell, any file that we have not hidden counts."""
        return any(map(self._tracks, {path, path.resolve()}))

    def _tracks(self, path: Path) -> bool:
        if not path.is_relative_to(self._project):
            return False
        if self._exclusions:
            return bool(self._git("ls-files", "--", self._name(path)))
        is_inside = any((folder / ".git").exists() for folder in (self._project, *self._project.parents))
        file, pattern = self._hiding(path)
        return is_inside and path.exists() and not Plan().has_line(file, pattern)

    def versions(self, path: Path) -> Iterator[bytes]:
        """The file's committed contents, newest first."""
        for commit in (self._git("log", f"-{_MOST_VERSIONS}", "--format=%H", "--", self._name(path))).split():
            yield self._git("show", f"{commit.decode()}:./{self._name(path)}")

    def hide(self, plan: Plan, path: Path) -> None:
        """Plan that git ignores the file, wherever links lead. Raises OSError or ValueError."""
        if (path := path.resolve()).is_relative_to(self._project):
            plan.add_line(*self._hiding(path), "git ignores the files that belong to this machine")

    def _hiding(self, path: Path) -> tuple[Path, str]:
        """The file and its pattern. Unlike `.gitignore`, a clone's own list leaves `git status` clean."""
        file, prefix = self._exclusions or (self._project / ".gitignore", "")
        return file, "/" + re.sub(r"[][*?\\]", r"\\\g<0>", prefix + self._name(path))

    @functools.cached_property
    def _exclusions(self) -> tuple[Path, str] | None:
        """The clone's own list of what to ignore, and the project's path in the repository."""
        lines = self._git("rev-parse", "--git-path", "info/exclude", "--show-prefix").decode().splitlines()
        return ((self._project / lines[0]).resolve(), lines[1]) if lines else None

    def _name(self, path: Path) -> str:
        return path.relative_to(self._project).as_posix()

    def _git(self, *arguments: str) -> bytes:
        """Nothing, if there is no git or no repository."""
        command = ["git", "--literal-pathspecs", "-C", str(self._project), *arguments]
        try:
            return subprocess.check_output(command, stderr=subprocess.DEVNULL, timeout=_GIT_SECONDS)
        except (FileNotFoundError, subprocess.CalledProcessError):
            return b""
