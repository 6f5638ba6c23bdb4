"""The inside of an executor: its engines, and the jobs that it makes and performs."""

import contextlib
import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from pydantic_core import PydanticSerializationError, to_json

from hybrid.catalog.contents import Contents
from hybrid.catalog.tool import Tool
from hybrid.dispatch.direct import DirectCall
from hybrid.dispatch.engine import Engine, Runner
from hybrid.dispatch.environment import Environment
from hybrid.dispatch.errors import HostError
from hybrid.dispatch.job import Job, current_job
from hybrid.dispatch.limits import Limits
from hybrid.dispatch.listener import Listeners
from hybrid.dispatch.permissions import Permissions
from hybrid.dispatch.result import RunResult, error_of
from hybrid.dispatch.run import CANCELLED
from hybrid.tracing import Tracing, is_tracing

Isolation = Literal["inprocess", "process"]
_LANGUAGES = ("python", "csharp")


class Session(Environment):
    def __init__(
        self,
        contents: Contents,
        limits: Limits,
        permissions: Permissions,
        listeners: Listeners,
        isolation: Isolation,
        csharp_allow: Sequence[str],
    ) -> None:
        super().__init__(contents, limits, permissions, listeners)
        self.jobs: set[Job] = set()
        """Those that are being performed."""
        self._isolation = isolation
        self._csharp_allow = csharp_allow
        self._engines: dict[object, Engine | None] = {}  # by language, or by the source that runs C#
        self._spare_engines: dict[str, list[Engine]] = {language: [] for language in _LANGUAGES}
        self._lock = threading.Lock()
        self._closed = False

    @property
    def listeners(self) -> Listeners:
        """An application may set up its tracing at any time."""
        return self.own_listeners.plus(Tracing()) if is_tracing() else self.own_listeners

    def sibling(self) -> "Session":
        """A session with the same tools, rules and listeners, but its own variables and `state`."""
        return Session(
            self.contents,
            self.limits,
            self.permissions,
            self.own_listeners,
            self._isolation,
            self._csharp_allow,
        )

    def permitted_tools(self) -> list[Tool]:
        return self.permissions.offered(self.contents.catalog())

    # Jobs

    def script_job(
        self,
        code: str,
        language: str,
        *,
        dry_run: bool = False,
        resume: bool = False,
        args: Mapping[str, Any] | None = None,
    ) -> Job:
        if not isinstance(code, str):
            raise TypeError(f"code must be a str, not {type(code).__name__}")
        if self._enclosing_job():
            raise RuntimeError("a tool cannot run a script on its own registry; use executor.call")
        self.state.check_newest()
        job = Job(self, self._engine(language), code, language)
        job.run.dry_run, job.resume = dry_run, resume
        try:
            job.run.args_json = to_json(dict(args), inf_nan_mode="null") if args else b""
        except PydanticSerializationError as error:
            raise TypeError(f"args must hold only JSON data: {error}") from error
        return job

    def call_job(self, direct: DirectCall) -> Job:
        return Job(self, direct, "", "json")

    def perform(self, job: Job) -> RunResult:
        with self._tracking(job):
            return job.perform()

    async def aperform(self, job: Job) -> RunResult:
        from hybrid.dispatch.awaiting import perform_async

        with self._tracking(job):
            return await perform_async(job)

    def call(self, direct: DirectCall) -> Any:
        """One call's result as JSON data. From inside a tool, it joins the run that is under way."""
        if outer := self._enclosing_job():
            return json.loads(
                outer.gate.call_from_tool(direct.name, direct.arguments_json(), self.permissions)
            )
        result = self.perform(self.call_job(direct))
        if result.error:
            raise error_of(result.error)
        return result.value

    def cancel(self) -> None:
        for job in self.jobs.copy():
            job.run.stop(CANCELLED)

    def _enclosing_job(self) -> Job | None:
        job = current_job.get()
        return job if job and job.environment.contents is self.contents and not job.run.finished_at else None

    @contextlib.contextmanager
    def _tracking(self, job: Job) -> Iterator[None]:
        if self._closed:
            raise RuntimeError("the executor is closed")
        self.jobs.add(job)
        try:
            yield
        finally:
            self.jobs.discard(job)

    # Engines

    def warm_up(self, language: str) -> None:
        """Get a language ready in the background. If that fails, its first run says why."""

        def warm_up() -> None:
            with contextlib.suppress(HostError):
                engine.warm_up(self.contents.catalog(), self.limits)

        engine = self._engine(language)
        threading.Thread(target=warm_up, name="hybrid-warm-up", daemon=True).start()

    def reset(self) -> None:
        self.state.entries.clear()
        self.last_failed = None
        for engine in filter(None, list(self._engines.values())):
            engine.reset()

    def close(self) -> None:
        self._closed = True
        self.cancel()
        self.threads.close()
        with self._lock:
            engines = [
                *self._engines.values(),
                *self._spare_engines["python"],
                *self._spare_engines["csharp"],
            ]
            self._engines.clear()
        for engine in filter(None, engines):
            engine.close()

    @contextlib.contextmanager
    def spare_engine(self, language: str) -> Iterator[Runner]:
        _check(language)
        with self._lock:
            spare = self._spare_engines[language]
            engine = spare.pop() if spare else self._new_engine(language)
        try:
            yield engine
        finally:
            (engine.close if self._closed else engine.reset)()
            spare.append(engine)

    def _engine(self, language: str) -> Engine:
        """C# runs inside an application if a source offers that, which it may begin to do at any time."""
        _check(language)
        with self._lock:
            for source in self.contents.sources if language == "csharp" else ():
                engine = self._engines.get(id(source)) or source.csharp_engine(self._csharp_allow)
                self._engines[id(source)] = engine
                if engine:
                    return engine
            engine = self._engines[language] = self._engines.get(language) or self._new_engine(language)
            return engine

    def _new_engine(self, language: str) -> Engine:
        if language == "csharp":
            from hybrid.csharp.client.engine import CSharpEngine

            return CSharpEngine(self._csharp_allow)
        if self._isolation == "process":
            from hybrid.python.worker.engine import WorkerEngine

            return WorkerEngine()
        from hybrid.python.engine import InProcessEngine

        return InProcessEngine()


def _check(language: str) -> None:
    if language not in _LANGUAGES:
        raise ValueError(f"language must be 'python' or 'csharp', not {language!r}")
