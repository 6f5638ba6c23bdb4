"""A transaction that is made of calls of a server's own tools, and so uses the editor's own undo."""

import json
import re
import secrets
from concurrent.futures import CancelledError, Future, wait
from typing import Any

from mcp import MCPError

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import CallsInFlightError, OutcomeUnknownError, ToolError
from hybrid.catalog.prose import one_line
from hybrid.catalog.source import Transaction
from hybrid.catalog.tool import Tool
from hybrid.dispatch.errors import HostError
from hybrid.sources.mcp.connection import UpstreamConnection
from hybrid.sources.mcp.knowledge import HookCall, Hooks
from hybrid.sources.mcp.link import UpstreamLink
from hybrid.sources.mcp.results import unpack

_HOOK_SECONDS = 25
_SETTLE_SECONDS = 3
_PLACEHOLDER = re.compile(r"\{\{(id|begin(?:\.\w+)*)\}\}")


class HookTransaction(Transaction):
    """One run's. Its hooks all go over one connection: after a restart, an undo would hit other edits."""

    _hooks: Hooks
    _connection: UpstreamConnection | None = None

    def __init__(self, link: UpstreamLink, run: RunContext) -> None:
        self._link, self._run, self._server = link, run, link.upstream
        self._values: dict[str, Any] = {"id": secrets.token_hex(8), "begin": None}
        self.abandoned: list[Future[Any]] = []
        """The calls that were under way when the run was stopped."""
        self.unanswered = False
        """Whether some call was given up, so that the editor may still be at work on it."""

    @property
    def has_begun(self) -> bool:
        return self._connection is not None

    def covers(self, tool: Tool) -> bool:
        return tool.group == self._server.name and self._server.entry.hooks is not None

    def begin(self) -> None:
        try:
            connection = self._link.connection(self._run)
        except ToolError as error:
            raise HostError(str(error)) from None
        if (hooks := self._server.entry.hooks) is None:
            raise HostError(f"{self._server.label} has come back as another server, which has no hooks.")
        self._hooks = hooks
        self._values["begin"] = self._call(hooks.begin, connection)
        self._connection = connection

    def commit(self) -> None:
        self._call(self._hooks.commit, self._connection)

    def rollback(self) -> None:
        self._settle()
        self._call(self._hooks.rollback, self._connection)
        if self._hooks.not_covered:
            self._run.note(f"The undo of {self._server.name!r} does not cover {self._hooks.not_covered}.")
        if self.unanswered:
            raise CallsInFlightError(
                f"{self._server.label} may still carry out a call that it never answered."
            )

    def _settle(self) -> None:
        """A call that ended after the undo would stay, so those under way get a moment to finish."""
        for call in wait(self.abandoned, _SETTLE_SECONDS).not_done:
            call.cancel()
        self.unanswered |= any(
            call.cancelled() or isinstance(call.exception(), OutcomeUnknownError) for call in self.abandoned
        )

    def _call(self, hook: HookCall | None, connection: UpstreamConnection | None) -> Any:
        if hook is None:
            return None
        label = self._server.label
        if connection is None or connection.lost:
            raise HostError(f"{label} has restarted, or was out of reach, since the script began.")
        try:
            coming = self._link.submit(connection.client.call_tool(hook.tool, self._filled(hook.arguments)))
            try:
                result = self._run.wait(coming, _HOOK_SECONDS)
            finally:
                coming.cancel()
            value = unpack(result, changing=True, failures=self._server.entry.failures).value
        except (TimeoutError, CancelledError):
            raise HostError(f"{label} did not answer the hook {hook.tool} in {_HOOK_SECONDS} s.") from None
        except (ToolError, MCPError, ValueError, RuntimeError) as error:
            raise HostError(f"{label} failed the hook {hook.tool}: {_brief(error)}") from None
        plain = value["result"] if isinstance(value, dict) and value.keys() == {"result"} else value
        if hook.expect not in _as_text(plain):
            raise HostError(f"{label} answered the hook {hook.tool} with: {_brief(_as_text(plain))}")
        return plain

    def _filled(self, given: Any) -> Any:
        """A string that is only a placeholder becomes the value itself, whatever its type."""
        if isinstance(given, dict):
            return {key: self._filled(part) for key, part in given.items()}
        if isinstance(given, list):
            return list(map(self._filled, given))
        if not isinstance(given, str):
            return given
        if whole := _PLACEHOLDER.fullmatch(given):
            return self._look_up(whole[1])
        return _PLACEHOLDER.sub(lambda found: _as_text(self._look_up(found[1])), given)

    def _look_up(self, path: str) -> Any:
        value: Any = self._values
        for step in path.split("."):
            if not isinstance(value, dict) or step not in value:
                raise ValueError(f"{{{{{path}}}}} is not in the result of begin")
            value = value[step]
        return value


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _brief(said: object) -> str:
    return one_line(str(said))[:400]
