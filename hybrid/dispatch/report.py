"""Puts together a run's result, with the short text that the model reads."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hybrid.catalog.definitions import definitions
from hybrid.catalog.image import Image
from hybrid.changes.changeset import Changes
from hybrid.dispatch.control import Control
from hybrid.dispatch.journal import Call
from hybrid.dispatch.outcome import Outcome
from hybrid.dispatch.permissions import Permissions
from hybrid.dispatch.result import Failure, RunResult, encodable
from hybrid.dispatch.resuming import Replay
from hybrid.dispatch.transactions import Transactions

SHOWN_CHARS = 10_000
"""How much of a script's output, and of its value, the text holds."""
_MESSAGE_CHARS = 2000
_MOST_LISTED = 5
_ROLLED_BACK = "Rolled back, with variables and state."
_read_value = json.JSONDecoder(parse_constant=str).decode


class Report:
    """All that it says of what remains, it reads from the journal."""

    def __init__(self, run: Control, permissions: Permissions, transactions: Transactions) -> None:
        self._transactions = transactions
        self._run = run
        self._journal = run.journal
        self._permissions = permissions
        self.after_rollback = False
        self.changes: Changes | None = None
        self.preview: Image | None = None

    @property
    def leaves_nothing(self) -> bool:
        """Whether the run was taken back with no call's effect known to remain. Then variables go back."""
        if not self.after_rollback or self._journal.not_undone():
            return False
        return not self._journal.acts_directly or self._all_rolled_back

    def result(self, outcome: Outcome, replay: Replay | None = None) -> RunResult:
        run, journal, failure = self._run, self._journal, outcome.failure
        has_value = outcome.value_json and not failure
        result = RunResult(
            ok=failure is None,
            stdout=run.stdout,
            value=_read_value(outcome.value_json.decode()) if has_value else None,
            calls=journal.calls.copy(),
            error=failure and self._with_definition(failure),
            rolled_back=self._rolled_back,
            not_undone=journal.not_undone() if failure else [],
            images=journal.images.copy(),
            changes=self.changes,
            preview=self.preview,
            notes=list(dict.fromkeys(journal.notes)),
            films=journal.films.copy(),
            verdicts=journal.verdicts.copy(),
        )
        shown = outcome.preview or ("" if result.value is None else outcome.value_json.decode())
        if isinstance(result.value, str) and "\n" in result.value.strip():
            shown = result.value  # as JSON, a file's text would be harder to read and would take more tokens
        if run.language == "json":  # a direct call's text has no summary of its one call
            said = result.error.message if result.error else shown or "null"
            return replace(result, text=encodable("\n".join([said, *result.notes])))
        lines = [*self.output_and_error(result), "" if failure else cut(shown, SHOWN_CHARS)]
        failed = len(result.calls) - [call.status for call in result.calls].count("done")
        if result.calls:
            lines.append(_summary(result.calls, failed))
        if passed := sum(verdict.passed for verdict in result.verdicts):
            lines.append(f"{passed} of {len(result.verdicts)} required tests passed.")
        if result.error or run.dry_run:
            stale = outcome.unrestorable if self.leaves_nothing else ()
            lines += self._what_remains(result, all_variables=not stale)
            if stale:
                lines.append(
                    f"These variables could not be put back, and may have changed: {', '.join(stale)}."
                )
        if failed:  # after a success, a call that a transaction covers has been kept like all the others
            broken = [
                call
                for call in journal.broken_off()
                if failure or call.target.irreversible or call.reaches_beyond
            ]
            lines += dict.fromkeys(map(_broken_off, broken))
        if replay:
            lines += _resumed(result, replay)
        text = "\n".join(filter(None, [*lines, *result.notes]))
        return replace(result, text=encodable(text) or "Done, with no output and no tool calls.")

    def output_and_error(self, result: RunResult) -> list[str]:
        error = _error(result.error, self._run.code) if result.error else ()
        return list(filter(None, [cut(result.stdout.rstrip("\n"), SHOWN_CHARS), *error]))

    @property
    def _all_rolled_back(self) -> bool:
        return not self._transactions.count("committed", "failed")

    @property
    def _rolled_back(self) -> bool:
        """Whether every transaction rolled back, and that undid something or there was nothing to undo."""
        if not self.after_rollback or not self._all_rolled_back:
            return False
        acted = [call for call in self._journal.calls if call.acted]
        return self._journal.acts_directly or not acted or any(call.undone for call in acted)

    def _with_definition(self, failure: Failure) -> Failure:
        """A call of the wrong form is answered with the right one, which saves the model a look-up."""
        run = self._run
        tool = run.catalog.find(failure.tool) if failure.tool else None
        if tool is None:
            admitted = any(call.tool == failure.tool for call in self._journal.calls)
            return failure if admitted else replace(failure, tool=None)
        if failure.kind in ("tool", "denied") or run.language == "json":
            return replace(failure, tool=tool.name)
        if not self._permissions.offers(run.catalog, tool):
            names = "|".join(map(re.escape, run.catalog.spellings(tool)))
            message = re.sub(rf"\s*Did you mean\W+(?:{names})(?:Async)?\b[^?]*\?", "", failure.message)
            return replace(failure, tool=None, message=message)
        definition = definitions(run.catalog, [tool], run.language)
        return replace(failure, tool=tool.name, message=f"{failure.message}\n\n{definition}")

    def _what_remains(self, result: RunResult, all_variables: bool) -> Iterator[str]:
        run, journal = self._run, self._journal
        remains = bool(result.not_undone or journal.broken_off())
        undone = [call for call in result.calls if call.undone]
        if journal.acts_directly and result.rolled_back:
            state = "State was kept." if result.not_undone else "State went back too."
            yield f"{'Dry run. ' * run.dry_run}Rolled back what was recorded for undo. {state}"
            yield "Unrecorded changes that the snippet made directly may remain."
        elif journal.acts_directly:
            yield "Changes that the snippet made directly may remain, so check before repeating."
        elif result.rolled_back and not remains:
            whole = "Dry run: everything was rolled back." if run.dry_run else _ROLLED_BACK
            yield whole if all_variables else f"{'Dry run. ' * run.dry_run}Rolled back."
        elif undone:
            kept = " Variables and state were kept." if result.not_undone else ""
            yield f"Rolled back {'only ' * remains}these calls: {_tally(undone)}.{kept}"
        elif not remains and not run.overdue:
            yield "Nothing was changed."
        yield from self._advice_on(result.not_undone)

    def _advice_on(self, not_undone: Sequence[Call]) -> Iterator[str]:
        run, journal = self._run, self._journal
        lasting, mixed, on_undone, unknown = (list[Call]() for _ in range(4))
        remaining, undone_sources = {id(call) for call in not_undone}, set[int]()
        for call in journal.calls:
            if call.undone and call.target.source:
                undone_sources.add(id(call.target.source))
            elif id(call) not in remaining:
                continue
            elif call.reaches_beyond and call.rolled_back:
                mixed.append(call)
            elif not call.surely_lasts:
                unknown.append(call)
            else:
                (on_undone if id(call.target.source) in undone_sources else lasting).append(call)
        if lasting:
            yield f"Not undone, so do not repeat: {_listing(lasting)}"
        if on_undone:
            yield (
                "Not undone, but whatever they did to things that were rolled back has gone with those, "
                f"so check before repeating: {_listing(on_undone)}"
            )
        if mixed:
            yield (
                "These ran code, and only what undo covers was taken back. Any other effect remains, so "
                f"check before repeating; a resume makes them again: {_listing(mixed)}"
            )
        if unknown:
            yield f"Outcome unknown, so check before repeating: {_listing(unknown)}"
        if (lasting or on_undone) and not (run.dry_run or run.overdue or journal.acts_directly):
            yield "To go on, correct the script and run all of it with resume=true, which skips those calls."


def _broken_off(call: Call) -> str:
    if call.status == "crashed":
        return f"{call.target.name} crashed, and what it had done by then cannot be undone."
    return f"{call.target.name} failed, but what it had done by then remains, if anything."


def _resumed(result: RunResult, replay: Replay) -> Iterator[str]:
    count = sum(call.replayed for call in result.calls)
    yield f"Resumed: {count:,} call{' was' if count == 1 else 's were'} answered from the failed run."
    if left := replay.not_reached():
        yield f"This script did not reach these changes of the failed run, which remain: {_listing(left)}"


def cut(text: str, most: int) -> str:
    """`text`, or its two ends around a note."""
    if len(text) <= most:
        return text
    head, tail = text[: most // 2], text[-most // 4 :]
    left_out = len(text) - len(head) - len(tail)
    return f"{head}\n[... {left_out:,} characters cut; print less, or a summary ...]\n{tail}"


def _error(error: Failure, code: str) -> Iterator[str]:
    headline, _, definition = error.message.partition("\n\n") if error.tool else (error.message, "", "")
    place = f" at line {error.line}" if error.line else ""
    source = f" from {error.tool}" if error.kind == "tool" and error.tool else ""
    yield f"Error ({error.kind}){source}{place}: {cut(headline, _MESSAGE_CHARS)}"
    written = code.replace("\r\n", "\n").split("\n")
    numbers = list(dict.fromkeys([*error.trace, *([error.line] if error.line else [])]))
    for number in numbers if len(numbers) <= _MOST_LISTED else [*numbers[:2], *numbers[-3:]]:
        if number <= len(written):
            yield f"  line {number}: {written[number - 1].strip()[:160]}"
    yield cut(definition, 4 * _MESSAGE_CHARS) if error.kind != "tool" else cut(definition, _MESSAGE_CHARS)


def _summary(calls: Sequence[Call], failed: int) -> str:
    count = f"{len(calls):,} call{'s' * (len(calls) != 1)}" + f", {failed:,} failed" * bool(failed)
    return f"[{count}: {_tally(calls)}]"


def _tally(calls: Sequence[Call]) -> str:
    counts = Counter([call.target.tool for call in calls]).most_common()
    listed = [f"{tool} x{count:,}" if count > 1 else tool for tool, count in counts[: 2 * _MOST_LISTED]]
    return ", ".join(listed) + ", ..." * (len(counts) > len(listed))


def _listing(calls: Sequence[Call]) -> str:
    if len(calls) > _MOST_LISTED:
        return f"{_tally(calls)}; the last was {_listing(calls[-1:])}"
    texts = (call.arguments_json for call in calls)
    shown = (text[:200].decode(errors="ignore") + "..." * (len(text) > 200) for text in texts)
    return "; ".join(f"{call.tool}({arguments})" for call, arguments in zip(calls, shown, strict=True))
