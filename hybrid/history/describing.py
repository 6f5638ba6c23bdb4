"""Turns a run, as the executor has it, into what is stored and shown."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from hybrid.catalog.image import Image
from hybrid.changes.changeset import KINDS, Changes
from hybrid.changes.files import FileChange
from hybrid.dispatch.journal import Call
from hybrid.dispatch.result import RunResult, encodable
from hybrid.history.records import CallRecord, Entry
from hybrid.history.redaction import Redaction

_MOST_CHANGE_LINES = 2000
_LONGEST_VALUE_BYTES = 64_000
_LONGEST_TITLE = 100
_MOST_IN_TITLE = 3
_VERBS = {"added": "add", "changed": "change", "removed": "remove"}
_SHORT_STRING = re.compile(rb'"([^"\\]{1,200})"[],}]')
_OPENING_COMMENT = re.compile(r"""\s*(?:#+|//+|/\*+|"{3}|'{3})[ \t]*\n?(.*\w.*)""")


def title_of(code: str, otherwise: str = "") -> str:
    """The comment that opens the script, or else those words, or else its first line."""
    comment = _OPENING_COMMENT.match(code[:1000])
    title = comment[1].strip().rstrip("\"'*/. ") if comment else otherwise
    title = " ".join((title or code.strip().partition("\n")[0])[: 2 * _LONGEST_TITLE].split())
    return (f"{title[: _LONGEST_TITLE - 1]}…" if len(title) > _LONGEST_TITLE else title) or "No script"


def deeds_of(calls: Iterable[Call], changes: Changes, redaction: Redaction) -> str:
    """Such as "Add Coin (12), Flag; change player.gd". With no changes, it is the most used tools."""
    files = [file for file in _whole_files(changes) if not file.path.endswith((".uid", ".import"))]
    clauses = []
    for kind, verb in _VERBS.items():
        things = [(entry.scene, entry.name) for entry in changes.entries if entry.kind == kind]
        parents = set(things) if kind != "changed" else set()  # a child comes and goes with its parent
        paths = [name for scene, name in things if (scene, name.rpartition("/")[0]) not in parents]
        paths += [file.path for file in files if file.kind == kind]
        if paths:
            clauses.append(f"{verb} {_some_names(map(redaction.of_code, paths))}")
    deeds = encodable("; ".join(clauses))
    return deeds[:1].upper() + deeds[1:] or ", ".join(tools_of(calls))


def _some_names(paths: Iterable[str]) -> str:
    """Names that differ only by a number are counted together."""
    groups: dict[str, list[str]] = {}
    for path in paths:
        name = path.rpartition("/")[2]
        groups.setdefault(name.rstrip("0123456789 _") or name, []).append(name)
    named = [f"{stem} ({len(group):,})" if len(group) > 1 else group[0] for stem, group in groups.items()]
    more = sum(map(len, list(groups.values())[_MOST_IN_TITLE:]))
    return ", ".join(named[:_MOST_IN_TITLE]) + (f" and {more:,} more" if more else "")


def tools_of(calls: Iterable[Call]) -> dict[str, int]:
    return dict(Counter([call.target.tool for call in calls]).most_common())


def count_changes(entry: Entry, changes: Changes) -> None:
    counts = Counter([each.kind for each in changes.entries] + [file.kind for file in _whole_files(changes)])
    entry.added, entry.changed, entry.removed = (counts[kind] for kind in KINDS)


def _whole_files(changes: Changes) -> list[FileChange]:
    """A file counts by itself unless entries tell what changed in it."""
    scenes = set(changes.scenes)
    return [file for file in changes.files if file.path not in scenes]


def words_of(calls: Sequence[Call], changes: Changes, redaction: Redaction) -> str:
    """What a run is found by, besides its script: its tools, the names that it gave them, and its changes."""
    arguments = redaction.of_json(b"[%s]" % b",".join(call.arguments_json or b"0" for call in calls))
    given = b" ".join(set(_SHORT_STRING.findall(arguments))).decode(errors="replace")
    named = {word for e in changes.entries for word in (e.name, e.id, e.type, e.scene, *e.values)}
    return redaction.of_text(" ".join([*tools_of(calls), given, *named, *(f.path for f in changes.files)]))


def changes_data(changes: Changes) -> dict[str, Any]:
    """A change set as JSON data, for the page."""
    return {
        "entries": [vars(entry) | {"values": dict(entry.values)} for entry in changes.entries],
        "files": [file.to_dict() | {"is_code": file.is_code} for file in changes.files],
        "problems": changes.problems,
    }


def _first_lines(changes: Changes) -> dict[str, list[str]]:
    files = _whole_files(changes)
    lines = {kind: [*changes.lines(kind), *(f.path for f in files if f.kind == kind)] for kind in KINDS}
    return {kind: each[:_MOST_CHANGE_LINES] for kind, each in lines.items()}


def outcome_of(result: RunResult, changes: Changes) -> dict[str, Any]:
    """The fields of `Details` that a result gives."""
    films = films_of(result)
    remaining = {id(call) for call in result.not_undone}
    return {
        "changes": _first_lines(changes),
        "text": result.text,
        "notes": result.notes,
        "stdout": result.stdout,
        "value": result.value,
        "failure": result.error and asdict(result.error),
        "rolled_back": result.rolled_back,
        "not_undone": [n for n, call in enumerate(result.calls) if id(call) in remaining]
        if remaining
        else [],
        "images": [image.mime_type for image in result.images],
        "films": [film.mime_type for film in films],
        "verdicts": [
            vars(verdict) | {"film": verdict.film and films.index(verdict.film)}
            for verdict in result.verdicts
        ],
    }


def films_of(result: RunResult) -> list[Image]:
    return [*result.films, *(verdict.film for verdict in result.verdicts if verdict.film)]


def calls_json(calls: Iterable[Call]) -> bytes:
    return json.dumps([call_record(call) for call in calls]).encode()


def call_record(call: Call) -> CallRecord:
    arguments = call.arguments
    if len(call.arguments_json) > _LONGEST_VALUE_BYTES:
        arguments = {key: _unless_large(value, len(json.dumps(value))) for key, value in arguments.items()}
    record = CallRecord(tool=call.tool, arguments=arguments, ok=call.ok, line=call.line, status=call.status)
    record["seconds"] = round(call.seconds, 6)
    if call.result_json:
        record["result"] = _unless_large(call.result, len(call.result_json))
    elif call.error:
        record["error"] = call.error
    return record


def _unless_large(value: Any, size: int) -> Any:
    return value if size <= _LONGEST_VALUE_BYTES else f"[{size:,} bytes, too large to store]"
