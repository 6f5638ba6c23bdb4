"""What the caller's thread does during a run: watch the clock, and serve as the main thread if it is that."""

import queue
import time
from collections.abc import Callable
from dataclasses import replace

from hybrid.dispatch.control import Control
from hybrid.dispatch.result import Failure
from hybrid.dispatch.threads import MainThread

_POLL_SECONDS = 0.02  # also how soon Ctrl-C is seen on Windows, where it cannot interrupt a wait
_TICK_SECONDS = 0.1
_TOOL_GRACE_SECONDS = 0.5
_ENGINE_GRACE_SECONDS = 5.0
_SETTLE_SECONDS = 60.0


def watch(
    run: Control, has_ended: Callable[[], bool], wake: "queue.SimpleQueue[None]", main: MainThread
) -> Failure | None:
    """Wait until the run has ended. If it is stuck instead, return why."""
    limits = run.limits
    split = _SplitClock(run) if min(limits.script_seconds, limits.call_seconds) < limits.seconds else None
    while not has_ended():
        if split:
            split.tick()
        left = run.seconds_left
        if left <= 0:
            run.stop(Failure("limit", f"The script ran for more than {run.limits.seconds:g} s."))
        if _is_stuck(run):
            return _give_up(run)
        try:
            wake.get(timeout=left if 0 < left < _POLL_SECONDS else _POLL_SECONDS)
        except queue.Empty:
            for each in (run, *run.children.copy()):
                if probe := each.probe:
                    probe()
        if main.is_current:
            main.pump()
    return None


class _SplitClock:
    """Tells the script's own time from its tools' by looking now and then, which costs a call nothing."""

    def __init__(self, run: Control) -> None:
        self._run = run
        self._own_seconds = 0.0
        self._looked_at = time.perf_counter()
        self._first_seen: dict[int, float] = {}
        """For each call that is running, by its `id`."""

    def tick(self) -> None:
        run, limits, now = self._run, self._run.limits, time.perf_counter()
        if (passed := now - self._looked_at) < _TICK_SECONDS:
            return
        self._looked_at = now
        if not run.is_timed:
            return
        running = run.journal.running()
        self._first_seen = {id(call): self._first_seen.get(id(call), now) for call in running}
        if not running:
            self._own_seconds += passed
            if self._own_seconds > limits.script_seconds:
                message = f"The script ran for more than {limits.script_seconds:g} s outside its tool calls."
                run.stop(Failure("limit", message))
        elif now - max(self._first_seen[id(running[0])], run.renewed_at) > limits.call_seconds:
            message = f"{running[0].tool} gave no answer for more than {limits.call_seconds:g} s."
            run.stop(Failure("limit", message, running[0].line))


def _is_stuck(run: Control) -> bool:
    now = time.perf_counter()
    if run.finished_at:
        return now - run.finished_at > max(_SETTLE_SECONDS, min(run.limits.seconds, run.limits.call_seconds))
    if not run.stopped or now - run.stopped_at < _TOOL_GRACE_SECONDS:
        return False
    return not run.started or bool(run.journal.running()) or now - run.stopped_at > _ENGINE_GRACE_SECONDS


def _give_up(run: Control) -> Failure:
    """The run's thread keeps its turn, and rolls back when it can."""
    failure = run.stopped or Failure("host", "The transaction did not end in time.")
    if not run.started:
        return failure
    if hung := run.journal.running():
        failure = replace(failure, line=hung[0].line)
        run.overdue = f"{hung[0].tool} has not returned."
    else:
        run.overdue = "its transaction has not ended." if run.finished_at else "it has not stopped."
    run.note(f"The run is stuck: {run.overdue} It is not rolled back yet; until it is, runs are refused.")
    return failure
