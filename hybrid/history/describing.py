"""Turns a run, as the executor has it, into what is stored and shown."""

import functools
import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from hybrid.changes.changeset import Changes
from hybrid.dispatch.journal import Call
from hybrid.dispatch.result import RunResult
from hybrid.history.records import Entry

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
    entry.added, entry.changed, entry.removed = map(len, (changes.added, changes.changed, changes.removed))


def keywords_of(tools: Iterable[str], changes: Changes) -> str:
    """Plain words come first, so that the ids of many objects do not crowd out their names."""
    words = dict.fromkeys(" ".join([*changes.removed, *changes.changed, *changes.added]).split())
    return " ".join([*tools, *sorted(words, key=str.isalpha, reverse=True)])[:_LONGEST_KEYWORDS]


def first_lines(changes: Changes) -> dict[str, list[str]]:
    return {kind: lines[:_MOST_CHANGE_LINES] for kind, lines in changes.to_dict().items()}


def outcome_of(result: RunResult, changes: Changes) -> dict[str, Any]:
    """The fields of `Details` that a result gives."""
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
    }


def calls_json(calls: Iterable[Call]) -> bytes:
    """A list of `CallRecord`. Joining the journal's JSON is far quicker than encoding it again."""
    return b"[%s]" % b",".join(map(call_json, calls))


def call_json(call: Call) -> bytes:
    arguments, result = call.arguments_json, call.result_json
    if len(arguments) > _LONGEST_VALUE_BYTES:
        arguments = json.dumps({key: _unless_large(value) for key, value in call.arguments.items()}).encode()
    if result:
        ending = b',"result":' + (result if len(result) <= _LONGEST_VALUE_BYTES else _not_stored(result))
    else:
        ending = b',"error":' + json.dumps(call.error).encode() if call.error else b""
    opening = _opening(call.target.tool, call.status, call.line)
    return b'%s%s,"seconds":%de-6%s}' % (opening, arguments, call.seconds * 1e6, ending)


@functools.lru_cache(256)
def _opening(tool: str, status: str, line: int | None) -> bytes:
    fields = {"tool": tool, "ok": status == "done", "status": status, "line": line}
    return json.dumps(fields, separators=(",", ":"))[:-1].encode() + b',"arguments":'


def _unless_large(value: Any) -> Any:
    encoded = json.dumps(value).encode()
    return value if len(encoded) <= _LONGEST_VALUE_BYTES else json.loads(_not_stored(encoded))


def _not_stored(data: bytes) -> bytes:
    return f'"[{len(data):,} bytes, too large to store]"'.encode()
