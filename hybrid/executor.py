"""Joins a registry, the gate and the two languages."""

import contextlib
import json
import threading
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, Self

from hybrid.catalog.registry import Registry
from hybrid.catalog.tool import Tool
from hybrid.dispatch.direct import DirectCall
from hybrid.dispatch.engine import Engine, HostError
from hybrid.dispatch.job import CANCELLED, Job, current_job
from hybrid.dispatch.limits import Limits
from hybrid.dispatch.permissions import Approve, Permissions
from hybrid.dispatch.result import RunResult, error_of
from hybrid.dispatch.session import Session

_LANGUAGES = ("python", "csharp")
_PUMP_SECONDS = 0.01


class Executor:
    """Runs scripts against a registry's tools. Variables and `state` last from one run to the next.

    Args:
        limits: What one run may use.
        isolation: Where Python runs: "inprocess", or in a confined worker "process".
        allow: Globs of the only tools that may be called.
        deny: Globs of tools that may not be called.
        approve: Asked before each call, with the tool's name and arguments; sync or async.
        csharp_allow: Namespaces or types that C# may use beyond the default allowlist.
    """

    def __init__(
        self,
        registry: Registry,
        *,
        limits: Limits | None = None,
        isolation: Literal["inprocess", "process"] = "inprocess",
        allow: Iterable[str] | None = None,
        deny: Iterable[str] | None = None,
        approve: Approve | None = None,
        csharp_allow: Iterable[str] = (),
    ) -> None:
        if not isinstance(registry, Registry):
            raise TypeError(f"Executor takes a Registry, not {type(registry).__name__}")
        if isolation not in ("inprocess", "process"):
            raise ValueError(f"isolation must be 'inprocess' or 'process', not {isolation!r}")
        self._session = Session(registry, limits or Limits(), Permissions(allow, deny, approve))
        self._isolation = isolation
        self._csharp_allow = (csharp_allow,) if isinstance(csharp_allow, str) else tuple(csharp_allow)
        self._engines: dict[str, Engine] = {}
        self._jobs: set[Job] = set()
        self._lock = threading.Lock()
        self._closed = False

    @property
    def registry(self) -> Registry:
        return self._session.registry

    @property
    def state(self) -> dict[str, Any]:
        """The JSON store that scripts see as `state` and `State`. Change it only between runs."""
        return self._session.state

    def run(self, code: str, language: str = "python", *, dry_run: bool = False) -> RunResult:
        """Run a script as one transaction. Its failure is a result, not an exception."""
        return self._perform(self._script_job(code, language, dry_run))

    async def arun(self, code: str, language: str = "python", *, dry_run: bool = False) -> RunResult:
        """`run`, without blocking the event loop. Async tools run on that loop."""
        return await self._aperform(self._script_job(code, language, dry_run))

    def call(self, name: str, arguments: Mapping[str, Any] | None = None) -> Any:
        """Call one tool, through the same gate, and return its result as JSON data. Raises ToolError."""
        direct = DirectCall(name, arguments)
        if outer := self._enclosing_job():
            return json.loads(outer.run.gate.call_from_tool(name, direct.arguments_json()))
        result = self._perform(self._call_job(direct))
        if result.error:
            raise error_of(result.error)
        return result.value

    def cancel(self) -> None:
        """Stop and roll back the runs under way. Any thread may call it, and it does not wait."""
        for job in self._jobs.copy():
            job.run.stop(CANCELLED)

    def reset(self) -> None:
        """Forget the variables and `state`."""
        self.state.clear()
        for engine in list(self._engines.values()):
            engine.reset()

    def pump(self) -> None:
        """Run the `main_thread` tools that are waiting, for 10 ms at most. Call it from the main loop."""
        main_thread = self._session.shared.main_thread
        main_thread.claim()
        main_thread.pump(_PUMP_SECONDS)

    def close(self) -> None:
        """Cancel what is running, and release the threads and processes."""
        self._closed = True
        self.cancel()
        self._session.threads.close()
        while self._engines:
            self._engines.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # The rest is for the package's own use.

    def _permitted_tools(self) -> list[Tool]:
        catalog = self.registry._catalog()
        return [tool for tool in catalog if not self._session.permissions.refusal(catalog, tool)]

    def _warm_up(self, language: str) -> None:
        """Get a language ready in the background. If that fails, its first run says why."""

        def warm_up() -> None:
            with contextlib.suppress(HostError):
                engine.warm_up(self.registry._catalog(), self._session.limits)

        engine = self._engine(language)
        threading.Thread(target=warm_up, name="hybrid-warm-up", daemon=True).start()

    def _sibling(self) -> "Executor":
        """An executor with the same tools and rules, but its own variables and `state`."""
        sibling = Executor(
            self.registry,
            limits=self._session.limits,
            isolation=self._isolation,
            csharp_allow=self._csharp_allow,
        )
        sibling._session.permissions = self._session.permissions
        return sibling

    def _call_job(self, direct: DirectCall) -> Job:
        return Job(self._session, direct, "", "json", dry_run=False)

    def _script_job(self, code: str, language: str, dry_run: bool) -> Job:
        if not isinstance(code, str):
            raise TypeError(f"code must be a str, not {type(code).__name__}")
        if self._enclosing_job():
            raise RuntimeError("a tool cannot run a script on its own registry; use executor.call")
        return Job(self._session, self._engine(language), code, language, dry_run)

    def _enclosing_job(self) -> Job | None:
        """The run, if this is called from inside one of its tools."""
        job = current_job.get()
        return job if job and job.session.registry is self.registry and not job.run.finished_at else None

    def _engine(self, language: str) -> Engine:
        if language not in _LANGUAGES:
            raise ValueError(f"language must be 'python' or 'csharp', not {language!r}")
        # C# runs inside an attached editor if there is one, and that may be added after the first run.
        editors = (source for source in self.registry._sources if hasattr(source, "_csharp_engine"))
        editor = next(editors, None) if language == "csharp" else None
        place = "editor" if editor else language
        with self._lock:
            if place not in self._engines:
                self._engines[place] = (
                    editor._csharp_engine(self._csharp_allow) if editor else self._new_engine(language)
                )
            return self._engines[place]

    def _new_engine(self, language: str) -> Engine:
        if language == "csharp":
            from hybrid.csharp.client.engine import CSharpEngine

            return CSharpEngine(self._csharp_allow)
        if self._isolation == "process":
            from hybrid.python.worker.engine import WorkerEngine

            return WorkerEngine()
        from hybrid.python.engine import InProcessEngine

        return InProcessEngine()

    @contextlib.contextmanager
    def _tracking(self, job: Job) -> Iterator[None]:
        if self._closed:
            raise RuntimeError("the executor is closed")
        self._jobs.add(job)
        try:
            yield
        finally:
            self._jobs.discard(job)

    def _perform(self, job: Job) -> RunResult:
        with self._tracking(job):
            return job.perform()

    async def _aperform(self, job: Job) -> RunResult:
        from hybrid.dispatch.awaiting import perform_async

        with self._tracking(job):
            return await perform_async(job)
