"""Runs C# snippets in a host process."""

import functools
import threading
import time
from collections.abc import Sequence

from hybrid.catalog.catalog import Catalog
from hybrid.csharp.client.compilation import Compilation
from hybrid.csharp.client.connection import COMPILE_SECONDS, Host, RunStream
from hybrid.csharp.client.pool import hosts
from hybrid.dispatch.errors import HostError, Stopped
from hybrid.dispatch.limits import Limits
from hybrid.dispatch.outcome import Outcome
from hybrid.dispatch.result import Failure
from hybrid.dispatch.run import Run
from hybrid.remote.messages import start_message
from hybrid.remote.relay import relay


class CSharpEngine:
    """`allow` has the owner's additions to the allowlist. Snippets share nothing but `State`."""

    def __init__(self, allow: Sequence[str] = ()) -> None:
        self._allow = tuple(allow)
        self._latest: tuple[Catalog, Compilation] | None = None
        # A run that comes during the warm-up waits for that host rather than start another.
        self._turn = threading.Lock()

    def warm_up(self, catalog: Catalog, limits: Limits) -> None:
        with self._turn, hosts.borrow(limits.memory_mb) as host:
            host.bind(self._compilation(catalog))

    def execute(self, code: str, run: Run) -> Outcome:
        with self._turn:
            with hosts.borrow(run.limits.memory_mb) as host:
                used = host.used
                try:
                    return self._execute(host, code, run)
                except HostError:
                    # A host may have died while it lay idle. Nothing has run yet, so another may try.
                    if not used or host.process.alive or run.started or run.stopped:
                        raise
            with hosts.borrow(run.limits.memory_mb) as host:
                return self._execute(host, code, run)

    def restore(self) -> None:
        """No variable outlives a snippet."""

    def reset(self) -> None:
        """No variable outlives a snippet."""

    def close(self) -> None:
        """The host stays warm for the next executor, and ends with this process."""

    def _execute(self, host: Host, code: str, run: Run) -> Outcome:
        compilation = self._compilation(run.catalog)
        host.bind(compilation)
        if run.stopped:
            raise Stopped
        run.probe = functools.partial(_watch_compiler, run, time.monotonic())
        start = start_message(code, None, run.limits, run.args_json)
        return relay(RunStream(host, compilation), start, run)

    def _compilation(self, catalog: Catalog) -> Compilation:
        if self._latest is None or self._latest[0] is not catalog:
            self._latest = catalog, Compilation.of(catalog, self._allow)
        return self._latest[1]


def _watch_compiler(run: Run, since: float) -> None:
    """The run's own clock starts only once the snippet has compiled."""
    if not run.started and time.monotonic() - since > COMPILE_SECONDS:
        run.stop(Failure("limit", f"The snippet took more than {COMPILE_SECONDS} s to compile. Simplify it."))
