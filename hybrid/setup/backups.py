"""The files as they were before `hybrid init`, and the plan that puts them back.

They are kept in the user's data folder, not the project's: a client's file may hold secrets, and
`git clean` must not take the only copy of a server's entry.
"""

import contextlib
import hashlib
import shutil
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from hybrid.project.folder import PRIVATE_FOLDER, data_folder, private_folder
from hybrid.setup import documents
from hybrid.setup.plan import Plan, cause, replace_file, with_lf
from hybrid.sources.attach.godot import installation


class _Step(BaseModel):
    """One change to one file."""

    path: Path
    backup: str | None
    written: str | None
    """The digest of what was written."""
    keys: list[tuple[str, ...]]
    items: list[tuple[tuple[str, ...], str]] = []


class _Record(BaseModel):
    version: Literal[1, 2] = 2
    """Version 1 had no `items`."""
    steps: list[_Step] = []
    folders: list[Path] = []
    """Those that had to be made."""


class Backups:
    """Of every `hybrid init` in one project. Raises OSError or ValueError if the record cannot be read."""

    def __init__(self, project: Path) -> None:
        self._private = project / PRIVATE_FOLDER
        self.folder = data_folder() / "backups" / f"{project.name}-{_digest(bytes(project))}"
        self._file = self.folder / "record.json"
        try:
            self._record = _Record.model_validate_json(
                self._file.read_bytes() if self._file.exists() else "{}"
            )
        except ValidationError:
            raise ValueError(
                f"{self._file} is damaged, or from a newer Hybrid. The backups are beside it."
            ) from None
        self._remaining: list[_Step] = []
        self._edited: set[Path] = set()

    def add(self, plan: Plan) -> None:
        """Back up what the plan is about to change."""
        private_folder(None)
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for path, change in plan.changes.items():
            backup = None
            if change.before is not None:
                backup = f"{_digest(change.before)}-{path.name}"
                replace_file(self.folder / backup, change.before)
            written = _digest(change.after)
            self._record.steps.append(
                _Step(path=path, backup=backup, written=written, keys=change.keys, items=change.items)
            )
            self._record.folders += [
                folder
                for folder in path.parents
                if not folder.exists() and folder not in self._record.folders
            ]
        self._save()

    def plan_undo(self, plan: Plan) -> set[Path]:
        """Returns the files that have been edited since, and in which only Hybrid's part is taken back."""
        for step in reversed(self._record.steps):
            try:
                self._undo(step, plan)
            except (OSError, ValueError) as error:
                backup = f" Its backup is {self.folder / step.backup}." if step.backup else ""
                (plan.failures if step.keys else plan.notes).append(
                    f"{step.path} is left alone: {cause(error)}.{backup}"
                )
                self._remaining.insert(0, step)
        return self._edited

    def finish_undo(self) -> None:
        """Forget what has been undone, and remove the folders that it leaves empty."""
        if self._private in self._record.folders and list(self._private.glob("*")) == [
            self._private / ".gitignore"
        ]:
            (self._private / ".gitignore").unlink()
        for folder in sorted(self._record.folders, reverse=True):
            with contextlib.suppress(OSError):
                folder.rmdir()
        self._record.steps = self._remaining
        if self._remaining or self._edited:
            self._save()
        else:
            shutil.rmtree(self.folder, ignore_errors=True)

    def _undo(self, step: _Step, plan: Plan) -> None:
        original = (self.folder / step.backup).read_bytes() if step.backup else None
        current = plan.read(step.path)
        if current == original or step.written in (_digest(current), _digest(with_lf(current))):
            plan.write(step.path, original, "as it was before")
            if original is None and step.path.suffix == ".gd":
                plan.write(step.path.with_suffix(".gd.uid"), None, "as it was before")
        elif step.path.name == installation.PROJECT_FILE and current and original:
            if not installation.is_enabled_in(original):
                reason = "Hybrid's plug-in is switched off; later edits are kept"
                plan.write(step.path, installation.with_plugin_disabled(current), reason)
        elif step.keys or step.items:
            self._edited.add(step.path)
            reason = "Hybrid's changes are taken back; later edits are kept"
            for keys, item in step.items:
                plan.remove_item(step.path, keys, item, reason)
            for keys in step.keys:
                old = documents.value_at(documents.parse(step.path, original), keys)
                if old is None or plan.value_at(step.path, keys) is None:
                    plan.set_value(step.path, keys, old, reason)
        else:
            raise ValueError("it has changed since")

    def _save(self) -> None:
        self._record.version = 2
        replace_file(self._file, self._record.model_dump_json(indent=2).encode())


def _digest(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()[:16]
