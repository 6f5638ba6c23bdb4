"""Joins a registry, the owner's rules and the two languages, and makes runs of them."""

import contextlib
import json
import threading
from collections.abc import Iterable, Mapping
from typing import Any, Self

from pydantic_core import PydanticSerializationError, to_json

from hybrid.catalog.registry import Registry
from hybrid.catalog.tool import Tool
from hybrid.dispatch.control import CANCELLED
from hybrid.dispatch.direct import Direct, Work, arguments_json
from hybrid.dispatch.errors import HostError
from hybrid.dispatch.inner import InnerScripts
from hybrid.dispatch.limits import Limits
from hybrid.dispatch.listener import Listener, Listeners
from hybrid.dispatch.permissions import Approve, Permissions, Review
from hybrid.dispatch.questions import Supervision
from hybrid.dispatch.result import RunResult, error_of
from hybrid.dispatch.run import Run, current_run
from hybrid.dispatch.session import Session
from hybrid.engines import Engines, Isolation
from hybrid.tracing import Tracing, is_tracing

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
        review: Asked before a script's changes are kept, with its pending result; sync or async.
        listeners: They hear of each run and each call.
        supervision: What a person is asked about, and how they are reached. The commands use it.
    """

    def __init__(
        self,
        registry: Registry,
        *,
        limits: Limits | None = None,
        isolation: Isolation = "inprocess",
        allow: Iterable[str] | None = None,
        deny: Iterable[str] | None = None,
        approve: Approve | None = None,
        csharp_allow: Iterable[str] = (),
        review: Review | None = None,
        listeners: Iterable[Listener] = (),
        supervision: Supervision | None = None,
    ) -> None:
        if not isinstance(registry, Registry):
            raise TypeError(f"Executor takes a Registry, not {type(registry).__name__}")
        if isolation not in ("inprocess", "process"):
            raise ValueError(f"isolation must be 'inprocess' or 'process', not {isolation!r}")
        permissions = Permissions(allow, deny, approve, review, supervision)
        allowed = (csharp_allow,) if isinstance(csharp_allow, str) else tuple(csharp_allow)
        self._session = Session(registry, limits or Limits(), permissions)
        self._engines = Engines(registry, isolation, allowed)
        self._inner = InnerScripts(self._engines.lend)
        self._listeners = Listeners(listeners)

    @property
    def registry(self) -> Registry:
        return self._session.registry

    @property
    def state(self) -> dict[str, Any]:
        """The JSON store that scripts see as `state` and `State`. Change it only between runs."""
        return self._session.state.entries

    def run(
        self,
        code: str,
        language: str = "python",
        *,
        dry_run: bool = False,
        resume: bool = False,
        args: Mapping[str, Any] | None = None,
    ) -> RunResult:
        """Run a script as one transaction. Its failure is a result, not an exception.

        Args:
            dry_run: Roll back at the end, and refuse the calls that could not be rolled back.
            resume: Answer the calls that the last failed script left behind, and do not make them again.
            args: JSON data that the script sees as `args`, or as `Args` in C#.
        """
        return self.plan(code, language, dry_run=dry_run, resume=resume, args=args).perform()

    async def arun(
        self,
        code: str,
        language: str = "python",
        *,
        dry_run: bool = False,
        resume: bool = False,
        args: Mapping[str, Any] | None = None,
    ) -> RunResult:
        """`run`, without blocking the event loop. Async tools run on that loop."""
        return await self.plan(code, language, dry_run=dry_run, resume=resume, args=args).aperform()

    def call(self, name: str, arguments: Mapping[str, Any] | None = None) -> Any:
        """Call one tool, through the same gate, and return its result as JSON data. Raises ToolError."""
        if outer := self._enclosing_run():
            raw, permissions = arguments_json(name, arguments), self._session.permissions
            return json.loads(outer.gate.call_within(name, raw, None, permissions, by_tool=True))
        result = self.run_tool(name, arguments)
        if result.error:
            raise error_of(result.error)
        return result.value

    def run_tool(self, name: str, arguments: Mapping[str, Any] | None = None) -> RunResult:
        """`call`, but with the whole result, which has the tool's pictures. A failure is a result too."""
        return self.plan_call(name, arguments).perform()

    def cancel(self) -> None:
        """Stop and roll back the runs under way. Any thread may call it, and it does not wait."""
        for run in self._session.runs.copy():
            run.stop(CANCELLED)

    def reset(self) -> None:
        """Forget the variables and `state`."""
        self._session.state.entries.clear()
        self._session.last_failed = None
        self._engines.reset()

    def pump(self) -> None:
        """Run the `main_thread` tools that are waiting, for 10 ms at most. Call it from the main loop."""
        main_thread = self._session.shared.main_thread
        main_thread.claim()
        main_thread.pump(_PUMP_SECONDS)

    def close(self) -> None:
        """Cancel what is running, and release the threads and processes."""
        self._session.closed = True
        self.cancel()
        self._engines.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # For those who serve an executor to a model: a Toolkit, an Agent, the MCP server and the history.

    def plan(
        self,
        code: str,
        language: str = "python",
        *,
        dry_run: bool = False,
        resume: bool = False,
        args: Mapping[str, Any] | None = None,
    ) -> Run:
        """The run that `run` would perform."""
        if not isinstance(code, str):
            raise TypeError(f"code must be a str, not {type(code).__name__}")
        if self._enclosing_run():
            raise RuntimeError("a tool cannot run a script on its own registry; use executor.call")
        self._session.state.check_newest()
        try:
            args_json = to_json(dict(args), inf_nan_mode="null") if args else b""
        except PydanticSerializationError as error:
            raise TypeError(f"args must hold only JSON data: {error}") from error
        parts = self._session, self._engines[language], self._inner
        return Run(
            *parts, code, language, self.listeners, dry_run=dry_run, resume=resume, args_json=args_json
        )

    def plan_call(self, name: str, arguments: object) -> Run:
        return self.plan_work(lambda run: run.call(name, arguments_json(name, arguments), None))

    def plan_work(self, work: Work, language: str = "json") -> Run:
        """A run in which a function takes the script's place."""
        return Run(self._session, Direct(work), self._inner, "", language, self.listeners)

    def sibling(self) -> "Executor":
        """An executor with the same tools, rules and listeners, but its own variables and `state`."""
        session, rules = self._session, self._session.permissions
        return Executor(
            session.registry,
            limits=session.limits,
            isolation=self._engines.isolation,
            allow=None if rules.allow is None else rules.allow.globs,
            deny=rules.deny.globs,
            approve=rules.approve,
            csharp_allow=self._engines.csharp_allow,
            review=rules.review,
            listeners=self._listeners.members,
            supervision=rules.supervision,
        )

    def offered_tools(self) -> list[Tool]:
        """Those that the rules leave, so that a model should know of them."""
        return self._session.permissions.offered(self.registry.catalog())

    def warm_up(self, language: str) -> None:
        """Get a language ready in the background. If that fails, its first run says why."""

        def warm_up() -> None:
            with contextlib.suppress(HostError):
                engine.warm_up(self.registry.catalog(), self._session.limits)

        engine = self._engines[language]
        threading.Thread(target=warm_up, name="hybrid-warm-up", daemon=True).start()

    @property
    def listeners(self) -> Listeners:
        """An application may set up its tracing at any time."""
        return self._listeners.plus(Tracing()) if is_tracing() else self._listeners

    @property
    def supervision(self) -> Supervision:
        return self._session.permissions.supervision

    @property
    def is_busy(self) -> bool:
        return bool(self._session.runs)

    @property
    def is_on_main_thread(self) -> bool:
        """Whether the present thread is the one that must `pump`."""
        return self._session.shared.main_thread.is_current

    def _enclosing_run(self) -> Run | None:
        run = current_run.get()
        return run if run and run.registry is self.registry and not run.finished_at else None
