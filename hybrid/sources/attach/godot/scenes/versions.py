"""The whole files as they were before and after a run, for drawing."""

import contextlib
from collections.abc import Iterable
from itertools import islice

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.changes.changeset import Changes
from hybrid.changes.files import FileChange
from hybrid.sources.attach.godot.scenes.document import DamagedError, read
from hybrid.sources.attach.godot.scenes.merging import merge
from hybrid.sources.attach.godot.scenes.present import Present
from hybrid.sources.attach.godot.scenes.record import Record
from hybrid.sources.attach.link import Link

_MOST_LATER = 100


def versions(link: Link, changes: Changes, later: Iterable[Changes], context: RunContext) -> list[FileChange]:
    """Each file that the run changed. A file that only `later` runs changed has the same bytes on both sides.

    Of a scene that was not saved, the record has only the nodes that the run touched. Those around them are
    today's, less what later runs did.
    """
    record = Record.of(changes)
    edits = {edit.path: edit for edit in record.edits if edit.path.endswith(".tscn")}
    present = Present.of(link, context) if edits else Present(link.project, {})
    then = {path: present.read(path) for path in edits}
    recent = list(islice(later, _MOST_LATER + 1))
    for other in recent if len(recent) <= _MOST_LATER else ():
        with contextlib.suppress(ToolError):
            since = Record.of(other)
            for edit in since.edits:
                if edit.path in edits:
                    then[edit.path] = _carried(edit.after, edit.before, then[edit.path], edit.path)
            then |= {file.path: file.before for file in since.files}
    after = then | {file.path: file.after for file in (*record.files, *record.saved)}
    for path, edit in edits.items():
        after[path] = _carried(edit.before, edit.after, after[path] or edit.after, path)
    before = after | {path: _carried(e.after, e.before, after[path], path) for path, e in edits.items()}
    before |= {file.path: file.before for file in record.files}
    return [FileChange(path, before[path], after[path]) for path in after]


def _carried(base: bytes | None, target: bytes | None, ours: bytes | None, path: str) -> bytes | None:
    """`ours` with that change made, whatever it collides with."""
    try:
        return ours and merge(read(base, path), read(target, path), read(ours, path)).document.to_bytes()
    except DamagedError as error:
        raise ToolError(str(error)) from None
