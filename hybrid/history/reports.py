"""Runs as text for a terminal, and as Markdown for a pull request."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence

from hybrid.changes.markdown import fenced, folded, image, text
from hybrid.history.records import REVERT, CallRecord, Details, Entry

_LANGUAGES = {"python": "Python", "csharp": "C#", "json": "direct call", REVERT: "revert"}
_SIGNS = {"added": "+", "changed": "~", "removed": "-"}
_MOST_CHANGES = 20
_MOST_CALLS = 20


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def log_table(entries: Sequence[Entry]) -> str:
    rows = [("Run", "Started", "Outcome", "Calls", "Changes", "Client", "Script")]
    for entry in entries:
        changes = " ".join(f"{_SIGNS[kind]}{total}" for kind, total in entry.totals().items())
        calls = str(entry.call_count or "")
        rows.append((str(entry.id), _when(entry), _outcome(entry), calls, changes, entry.client, entry.title))
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*columns, strict=True))
    return "\n".join(lines)


def run_text(entry: Entry, details: Details, *, everything: bool) -> str:
    facts = [_outcome(entry), _when(entry), _LANGUAGES.get(entry.language, entry.language), entry.client]
    facts.append(f"{entry.seconds:.2f} s" if entry.seconds is not None else "")
    heading = [f"Run {entry.id}: {entry.title}", ", ".join(filter(None, facts))]
    heading += [f"Scene: {entry.scene}"] if entry.scene else []
    if entry.status == "cut off":
        heading.append("Hybrid was stopped during this run, so its outcome was not recorded.")
    if details.left_out:
        heading.append(f"There was no room to store: {', '.join(details.left_out)}.")
    code = details.code.rstrip().split("\n") if details.code else []
    unfinished = entry.status in ("running", "cut off")
    sections = {
        "Script": [f"{number:>3}  {line}" for number, line in enumerate(code, 1)],
        "Changes" if entry.status == "done" else "Changes, which were not kept": _changes(
            entry, details, None if everything else _MOST_CHANGES
        ),
        "Irreversible calls that had started" if unfinished else "Calls": [*_calls(details, everything)],
        "Result": details.text.split("\n") if details.text else [],
    }
    parts = ["\n  ".join([title, *lines]) for title, lines in sections.items() if lines]
    return "\n\n".join(["\n".join(heading), *parts])


def _when(entry: Entry) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.started))


def _outcome(entry: Entry) -> str:
    return f"reverted by {entry.reverted_by}" if entry.reverted_by else entry.status


def _changes(entry: Entry, details: Details, most: int | None) -> list[str]:
    lines = []
    for kind, total in entry.totals().items():
        sign, shown = _SIGNS[kind], details.changes.get(kind, [])[:most]
        lines += [f"{sign} {' '.join(line.splitlines())}" for line in shown]
        if more := total - len(shown):
            lines.append(f"{sign} ... and {more:,} more {kind}")
    return lines


def _calls(details: Details, everything: bool) -> Iterator[str]:
    """The first ones, and every one that went wrong or was not undone."""
    remaining, left_out = set(details.not_undone), 0
    for place, call in enumerate(details.calls):
        if everything or place < _MOST_CALLS or not call["ok"] or place in remaining:
            yield _call(call, None if everything else 100) + " [not undone]" * (place in remaining)
        else:
            left_out += 1
    if left_out:
        yield f"... and {left_out:,} more, which --all shows"


def _call(call: CallRecord, longest: int | None) -> str:
    def shown(value: object) -> str:
        text = json.dumps(value, ensure_ascii=False)
        return text if longest is None or len(text) <= longest else f"{text[:longest]}..."

    place = f"line {call['line']}: " if call["line"] else ""
    ending = f" -> {shown(call['result'])}" if "result" in call else ""
    if call["status"] not in ("done", "running"):
        ending = f" [{call['status']}] {' '.join(call.get('error', '').split())}".rstrip()
    return f"{place}{call['tool']}({shown(call['arguments'])}){ending}"


def lasting(entries: Sequence[Entry]) -> list[Entry]:
    """The runs that a pull request is about, oldest first. A run and its revert cancel each other."""
    ids = {entry.id for entry in entries}
    return [
        entry
        for entry in reversed(entries)
        if entry.status == "done" and not entry.reverted_by and entry.reverts not in ids and entry.acted
    ]


def markdown(runs: Sequence[tuple[Entry, Details]], pictures: Mapping[int, str]) -> str:
    """`pictures` has, by run, the path to link to."""
    blocks = []
    for entry, details in runs:
        totals = [f"{total:,} {kind}" for kind, total in entry.totals().items()]
        facts = [f"Run {entry.id}", _when(entry), entry.client, _count(entry.call_count, "call"), *totals]
        blocks += [f"### {text(entry.title)}", " · ".join(text(fact) for fact in facts if fact)]
        if entry.id in pictures:
            blocks.append(image(f"Before and after run {entry.id}", pictures[entry.id]))
        if changes := _changes(entry, details, _MOST_CHANGES):
            blocks.append(fenced("\n".join(changes), "diff"))
        if details.code:
            script = fenced(details.code.rstrip(), entry.language)
            blocks.append(folded(f"The {_LANGUAGES[entry.language]} script", script))
    return "\n\n".join(blocks) + "\n"
