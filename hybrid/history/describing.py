"""Turns a run, as the executor has it, into what is stored and shown."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from itertools import chain
from typing import Any

from hybrid.catalog.image import Image
from hybrid.changes.changeset import KINDS, Changes
from hybrid.dispatch.journal import Call
from hybrid.dispatch.result import RunResult
from hybrid.history.records import CallRecord, Entry

_MOST_CHANGE_LINES = 2000
_LONGEST_VALUE_BYTES = 64_000
_LONGEST_TITLE = 100
_LONGEST_KEYWORDS = 2000
_OPENING_COMMENT = re.compile(r"""\s*(?:#+|//+|/\*+|"{3}|'{3})[ \t]*\n?(.*\w.*)""")


def title_of(code: str, tools: Iterable[str] = ()) -> str:
    """The comment that opens the script, or else its most used tools, or else its first line."""
    comment = _OPENING_COMMENT.match(code[:1000])
    title = comment[1].strip().rstrip("\"'*/. ") if comment else ", ".join(tools)
    title = " ".join((title or code.strip().partition("\n")[0])[: 2 * _LONGEST_TITLE].split())
    return (f"{title[: _LONGEST_TITLE - 1]}…" if len(title) > _LONGEST_TITLE else title) or "No script"


def tools_of(calls: Iterable[Call]) -> dict[str, int]:
    return dict(Counter([call.target.tool for call in calls]).most_common())


def count_changes(entry: Entry, changes: Changes) -> None:
    entry.added, entry.changed, entry.removed = map(len, _lines(changes).values())


def _lines(changes: Changes) -> dict[str, list[str]]:
    """A file has a line of its own unless entries tell what changed in it."""
    scenes = set(changes.scenes)
    files = [file for file in changes.files if file.path not in scenes]
    return {kind: [*changes.lines(kind), *(f.path for f in files if f.kind == kind)] for kind in KINDS}


def keywords_of(tools: Iterable[str], changes: Changes) -> str:
    """Plain words come first, so that the ids of many objects do not crowd out their names."""
    words = dict.fromkeys(" ".join(chain(*reversed(_lines(changes).values()))).split())
    return " ".join([*tools, *sorted(words, key=str.isalpha, reverse=True)])[:_LONGEST_KEYWORDS]


def first_lines(changes: Changes) -> dict[str, list[str]]:
    return {kind: lines[:_MOST_CHANGE_LINES] for kind, lines in _lines(changes).items()}


def outcome_of(result: RunResult, changes: Changes) -> dict[str, Any]:
    """The fields of `Details` that a result gives."""
    films = films_of(result)
    remaining = {id(call) for call in result.not_undone}
    return {
        "changes": first_lines(changes),
        "text": result.text,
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
