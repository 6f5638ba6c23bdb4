"""Lets a corrected script run from the top without making a failed run's lasting calls again."""

import copy
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

from hybrid.catalog.errors import OutcomeUnknownError, ToolError
from hybrid.dispatch.journal import Call, Journal


@dataclass(frozen=True)
class FailedRun:
    calls: list[Call]
    """Those that reached a tool, in order."""
    doubtful: list[Call]
    """Calls of unknown outcome from runs before it, which must still not be sent again."""


class Replay:
    """Follows a resumed run along the journal of the failed one."""

    def __init__(self, failed: FailedRun, journal: Journal) -> None:
        self._journal = journal
        self._ahead = failed.calls[::-1]  # the next is last
        self._doubtful = failed.doubtful.copy()
        self._in_step = True
        self._remade: list[tuple[Call, Call]] = []
        self._reads_hold = True
        self._lock = threading.Lock()

    def answer(self, call: Call) -> bytes | None:
        """The earlier result, or None if the call is to be made. Raises the earlier ToolError."""
        with self._lock:
            earlier = self._take(call)
            if earlier is None or not self._stands_for(call, earlier):
                return None
            call.target, call.status, call.replayed = earlier.target, earlier.status, True
            call.result_json, call.reaches_beyond = earlier.result_json, earlier.reaches_beyond
            while self._in_step and self._ahead and self._ahead[-1].nested and not earlier.nested:
                self._journal.calls.append(_replayed(self._ahead.pop()))  # what that tool had called
        if earlier.status == "unknown":
            raise OutcomeUnknownError(
                f"{call.tool} was not sent again, because the failed run's call of it may have taken effect. "
                "Check whether it did. Then resume without this call, and make it by itself if need be."
            )
        if not earlier.ok:
            raise ToolError(earlier.error)
        if earlier.result_json is None:
            raise ToolError(f"{call.tool} was made by the failed run, but its result was too large to keep.")
        return earlier.result_json

    def not_reached(self) -> list[Call]:
        """The failed run's changes that remain, and that this run has not repeated.

        A call that reported its own failure is what the script was corrected for, so it is not among them.
        """
        return [call for call in reversed(self._ahead) if call.lasts and call.status in ("done", "unknown")]

    def failed_again(self) -> FailedRun:
        """What a further resume follows. If this run ended early, the rest of the old one still counts."""
        made = reached_a_tool(self._journal.calls)
        if self._in_step:
            return FailedRun(made + self._ahead[::-1], self._doubtful)
        return FailedRun(made, self._doubtful + [call for call in self._ahead if _is_doubtful(call)])

    def _take(self, call: Call) -> Call | None:
        if self._in_step:
            # Calls that overlap are recorded in any order.
            overlapping = takewhile(lambda earlier: earlier.target.concurrent, reversed(self._ahead))
            if found := _remove(call, [*self._ahead[-1:], *overlapping], self._ahead):
                return found
            self._in_step = False
        doubtful = [earlier for earlier in self._ahead if _is_doubtful(earlier)]
        return _remove(call, doubtful, self._ahead) or _remove(call, self._doubtful, self._doubtful)

    def _stands_for(self, call: Call, earlier: Call) -> bool:
        """Whether the earlier call's outcome is this one's too."""
        if call.target.sets_state or earlier.undone or (earlier.reaches_beyond and earlier.rolled_back):
            self._remade.append((call, earlier))
            return False
        if _is_doubtful(earlier):
            return True
        if not earlier.ok:  # the script had caught that error, unless it was the end of the run
            return bool(self._ahead) and earlier.status != "unknown"
        if earlier.target.changes:
            return True
        # What was read after calls that have been rolled back holds only if they went the same way again.
        while self._remade:
            new, old = self._remade.pop()
            self._reads_hold &= new.result_json == old.result_json
        return self._reads_hold and earlier.result_json is not None


def reached_a_tool(calls: Iterable[Call]) -> list[Call]:
    return [call for call in calls if call.status != "refused" and not call.target.delegates]


def _is_doubtful(call: Call) -> bool:
    return call.status == "unknown" and call.lasts


def _remove(call: Call, candidates: Iterable[Call], among: list[Call]) -> Call | None:
    """Take the first of `candidates` that is the same call out of `among`."""
    for earlier in candidates:
        if earlier.tool == call.tool and (
            earlier.arguments_json == call.arguments_json or earlier.arguments == call.arguments
        ):
            return among.pop(next(i for i in reversed(range(len(among))) if among[i] is earlier))
    return None


def _replayed(earlier: Call) -> Call:
    call = copy.copy(earlier)
    call.replayed = True
    return call
