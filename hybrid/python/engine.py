"""Runs Python scripts in this process."""

import time

from hybrid.catalog.catalog import Catalog
from hybrid.dispatch.limits import Limits
from hybrid.dispatch.outcome import Outcome
from hybrid.dispatch.run import Run
from hybrid.python.interrupts import interrupt
from hybrid.python.memory import MemoryWatch, ScriptsShare, own_size
from hybrid.python.sandbox import Sandbox
from hybrid.python.signatures import Signatures

_PATIENCE_SECONDS = 0.05


class InProcessEngine:
    def __init__(self) -> None:
        self._sandbox: tuple[Sandbox, Catalog | None] = Sandbox(), None
        own_size()  # the first look imports modules, which is slow beside a busy script

    def warm_up(self, catalog: Catalog, limits: Limits) -> None:
        Signatures.of(catalog)

    def execute(self, code: str, run: Run) -> Outcome:
        sandbox, offered = self._sandbox
        if offered is not run.catalog:
            sandbox.offer(Signatures.of(run.catalog))
            self._sandbox = sandbox, run.catalog
        run.probe = _Probe(run, sandbox)
        return sandbox.execute(code, run)

    def restore(self) -> None:
        self._sandbox[0].restore()

    def reset(self) -> None:
        self._sandbox = Sandbox(), None

    close = reset


class _Probe:
    """Watches the script's memory, and interrupts the script if it does not heed a stop."""

    def __init__(self, run: Run, sandbox: Sandbox) -> None:
        self._run = run
        self._sandbox = sandbox
        self._watch_memory: MemoryWatch | None = None

    def __call__(self) -> None:
        run, activity = self._run, self._sandbox.activity
        if activity and not run.stopped:
            self._watch_memory = self._watch_memory or MemoryWatch(run, ScriptsShare(run, activity))
            self._watch_memory()
        elif activity and time.perf_counter() - run.stopped_at > _PATIENCE_SECONDS:
            interrupt(activity)
