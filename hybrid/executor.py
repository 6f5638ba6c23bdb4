"""The public face of a session, which joins a registry, the gate and the two languages."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from hybrid.catalog.registry import Registry, contents_of
from hybrid.dispatch.direct import DirectCall
from hybrid.dispatch.limits import Limits
from hybrid.dispatch.listener import Listener, Listeners
from hybrid.dispatch.permissions import Approve, Permissions, Review
from hybrid.dispatch.result import RunResult
from hybrid.session import Isolation, Session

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
    ) -> None:
        if not isinstance(registry, Registry):
            raise TypeError(f"Executor takes a Registry, not {type(registry).__name__}")
        if isolation not in ("inprocess", "process"):
            raise ValueError(f"isolation must be 'inprocess' or 'process', not {isolation!r}")
        self._registry = registry
        self._session = Session(
            contents_of(registry),
            limits or Limits(),
            Permissions(allow, deny, approve, review),
            Listeners(listeners),
            isolation,
            (csharp_allow,) if isinstance(csharp_allow, str) else tuple(csharp_allow),
        )

    @property
    def registry(self) -> Registry:
        return self._registry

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
        job = self._session.script_job(code, language, dry_run=dry_run, resume=resume, args=args)
        return self._session.perform(job)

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
        job = self._session.script_job(code, language, dry_run=dry_run, resume=resume, args=args)
        return await self._session.aperform(job)

    def call(self, name: str, arguments: Mapping[str, Any] | None = None) -> Any:
        """Call one tool, through the same gate, and return its result as JSON data. Raises ToolError."""
        return self._session.call(DirectCall(name, arguments))

    def run_tool(self, name: str, arguments: Mapping[str, Any] | None = None) -> RunResult:
        """`call`, but with the whole result, which has the tool's pictures. A failure is a result too."""
        return self._session.perform(self._session.call_job(DirectCall(name, arguments)))

    def cancel(self) -> None:
        """Stop and roll back the runs under way. Any thread may call it, and it does not wait."""
        self._session.cancel()

    def reset(self) -> None:
        """Forget the variables and `state`."""
        self._session.reset()

    def pump(self) -> None:
        """Run the `main_thread` tools that are waiting, for 10 ms at most. Call it from the main loop."""
        main_thread = self._session.shared.main_thread
        main_thread.claim()
        main_thread.pump(_PUMP_SECONDS)

    def close(self) -> None:
        """Cancel what is running, and release the threads and processes."""
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def session_of(executor: Executor) -> Session:
    """The inside of an executor, for the rest of this package."""
    return executor._session  # noqa: SLF001
