"""Hybrid as an MCP server, for any mode and any transport."""

import asyncio
import functools
import secrets
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any
from weakref import WeakKeyDictionary

from mcp import MCPError, types
from mcp.server import NotificationOptions, Server, ServerRequestContext
from mcp.server.context import CallNext, HandlerResult
from mcp.server.models import InitializationOptions
from mcp.server.session import ServerSession
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from starlette.requests import Request

from hybrid.dispatch.result import RunResult
from hybrid.dispatch.run import Run
from hybrid.executor import Executor
from hybrid.present.model_tools import Loaded
from hybrid.present.pool import Pool
from hybrid.present.presenter import Presenter
from hybrid.serve.replies import reply
from hybrid.serve.running import Running
from hybrid.sources.mcp.servers import McpServers

COOKIE = "hybrid-client"
_HANDLE = {
    "session": {"type": "string", "description": "From an earlier result, to keep variables and state."}
}
_WATCH_SECONDS = 1
_LIST_PATIENCE_SECONDS = 5
_CALL_PATIENCE_SECONDS = 13
_APPROVAL = "approval"
_STILL_WAITING = (
    "The script has not ended yet, because it had to wait for the user's answer. To wait on and get its "
    "result, call {tool} again. That call is not run, so a script can be just `0`."
)
_NOT_RUN = "This is the result of the earlier script that waited for the user. Your latest call was not run."
_ADDED = "Since you connected, this has been added to the instructions:"

Context = ServerRequestContext[Any]


class Gateway:
    """Serves one mode. Over HTTP each client has its own variables and `state`, unless `shared`."""

    def __init__(
        self,
        executor: Executor,
        mode: str = "hybrid",
        *,
        instructions: str = "",
        pins: Sequence[str] = (),
        shared: bool = False,
    ) -> None:
        self._registry = executor.registry
        self._servers = [source for source in executor.registry.sources if isinstance(source, McpServers)]
        self._made_at = time.monotonic()
        self.clients = Pool(
            executor, functools.partial(Presenter, mode=mode, instructions=instructions, pins=pins)
        )
        self._shared = shared
        self._listeners = executor.listeners
        self._running: set[Running] = set()
        self._asking: dict[str, Running] = {}
        self._left: dict[Presenter, Running] = {}
        """The runs that went on waiting for the user when their requests had to end."""
        self._listening: WeakKeyDictionary[Presenter, ServerSession] = WeakKeyDictionary()
        """Where to announce a change of tools, in the protocols that have sessions."""
        self._added: WeakKeyDictionary[Presenter, list[str]] = WeakKeyDictionary()
        """Lines of the instructions that a client has not been given, since it reads them only once."""
        self._bus = InMemorySubscriptionBus()
        self.subscriptions = ListenHandler(self._bus)
        self.server: Server[Any] = _Server(
            "hybrid",
            version=version("hybrid-executor"),
            description=" ".join(servers.mark for servers in self._servers) or None,
            instructions=self.clients.first.mcp_instructions,
            lifespan=self._lifespan,
            get_tool_input_schema=lambda name: None,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_subscriptions_listen=self.subscriptions,
        )
        self.server.middleware.append(self._note_handshake)

    async def _note_handshake(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        """An editor may have joined before the client did, and then its instructions are no news."""
        answer = await call_next(ctx)
        if ctx.method in ("initialize", "server/discover") and (added := self._added.get(self.clients.first)):
            given = str(dict(answer or {}).get("instructions")).splitlines()
            added[:] = [line for line in added if line not in given]
        return answer

    @asynccontextmanager
    async def _lifespan(self, _: object) -> AsyncIterator[None]:
        self.clients.first.warm_up()
        watching = asyncio.create_task(self._watch_tools())
        try:
            yield
        finally:
            watching.cancel()

    async def aclose(self) -> None:
        """Cancel the scripts that are running, and wait for their rollback."""
        for running in self._running:
            running.abandon()
        await asyncio.gather(*(running.task for running in self._running), return_exceptions=True)
        self.clients.close()

    async def _watch_tools(self) -> None:
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            for client in self.clients.all():
                await self._refresh(client)

    async def _refresh(self, client: Presenter) -> None:
        earlier = set(client.prompt.splitlines())
        if await asyncio.to_thread(client.refresh):
            said = "\n".join(self._registry.instructions).splitlines()
            self._added.setdefault(client, []).extend(line for line in said if line not in earlier)
            self.server.instructions = client.mcp_instructions
            await self._announce(client)

    async def _first_tools(self, seconds: float) -> None:
        """Some clients list the tools only once, so while there are none, a starting server is waited for."""
        while time.monotonic() - self._made_at < seconds and any(s.starting for s in self._servers):
            if len(await asyncio.to_thread(self._registry.catalog)):
                return
            await asyncio.sleep(0.05)

    async def _announce(self, client: Presenter) -> None:
        await self._bus.publish(ToolsListChanged())
        if listener := self._listening.get(client):
            await listener.send_tool_list_changed()

    def _key(self, context: Context) -> str | None:
        """None if there is one client only, and empty if the request does not say whose it is.

        The current protocol has no sessions. A cookie stands in, or a name in the URL.
        """
        request: Request | None = context.request
        if request is None or self._shared:
            return None
        marks = request.query_params.get("client"), request.headers.get("mcp-session-id")
        return next(filter(None, marks), request.cookies.get(COOKIE, ""))

    def _client(self, key: str | None, context: Context) -> Presenter:
        client = self.clients[key]
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            self._listening[client] = context.session
        return client

    async def _list_tools(self, context: Context, _: object) -> types.ListToolsResult:
        key = self._key(context)
        client = self._client(key or None, context)
        await self._first_tools(_LIST_PATIENCE_SECONDS)
        await self._refresh(client)
        tools = [types.Tool.model_validate(tool) for tool in client.tools("mcp")]
        for tool in tools:
            if key == "" and client.runs_scripts(tool.name):
                tool.input_schema = tool.input_schema | {
                    "properties": tool.input_schema["properties"] | _HANDLE
                }
        return types.ListToolsResult(tools=tools)

    async def _call_tool(
        self, context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if call.request_state is not None:
            if not (running := self._asking.pop(call.request_state, None)):
                raise MCPError(
                    types.INVALID_PARAMS, "The question has expired, and its script was cancelled."
                )
            running.answer((call.input_responses or {}).get(_APPROVAL))
            return await self._follow(running, context, call.name)
        arguments = dict(call.arguments or {})
        client = self._caller(context, call.name, arguments)
        await self._first_tools(_CALL_PATIENCE_SECONDS)
        await self._refresh(client)
        self._listeners.use_started(call.name, arguments)
        plan = await asyncio.to_thread(client.plan, call.name, arguments)
        if isinstance(plan, Run) and (left := self._left.pop(client, None)):
            # It may be the same script sent again, which must not be done twice.
            self._listeners.use_ended(call.name, arguments, RunResult(ok=True, text=_NOT_RUN))
            return await self._follow(left, context, call.name, _NOT_RUN)
        if isinstance(plan, Run):
            return await self._follow(
                self._start(plan, client, context, call.name, arguments), context, call.name
            )
        if isinstance(plan, Loaded):
            await self._announce(client)
        self._listeners.use_ended(call.name, arguments, plan)
        return await self._reply(plan, client, context)

    def _caller(self, context: Context, name: str, arguments: dict[str, Any]) -> Presenter:
        """A client that nothing else identifies is given a handle, for the model to pass back."""
        key = self._key(context)
        if self.clients.first.runs_scripts(name):
            handle = str(arguments.pop("session", None) or "")
            key = handle if key == "" or handle in self.clients else key
            if key is not None and key == handle and handle not in self.clients:
                key = (context.request.scope.get(COOKIE) if context.request else None) or new_handle()
                self.clients[key].unheard.append(
                    f'New session. To keep variables and state, pass session="{key}".'
                )
        return self._client(key or None, context)

    def _start(
        self, run: Run, client: Presenter, context: Context, name: str, arguments: dict[str, Any]
    ) -> Running:
        def ended(task: asyncio.Task[RunResult]) -> None:
            self._running.discard(running)
            self._asking = {token: other for token, other in self._asking.items() if other is not running}
            if not task.cancelled() and not task.exception():
                self._listeners.use_ended(name, arguments, task.result())

        for waiting in self._asking.values():
            if waiting.client is client:  # it has dropped the question, which would hold up this script
                waiting.abandon()
        running = Running(run, client, context)
        running.task.add_done_callback(ended)
        self._running.add(running)
        return running

    async def _follow(
        self, running: Running, context: Context, tool: str, remark: str = ""
    ) -> types.CallToolResult | types.InputRequiredResult:
        outcome = await running.follow(context)
        if outcome is None:
            self._left[running.client] = running
            return await self._reply(
                RunResult(ok=True, text=_STILL_WAITING.format(tool=tool)), running.client, context
            )
        if isinstance(outcome, RunResult):
            running.client.unheard += [remark] * bool(remark)
            return await self._reply(outcome, running.client, context)
        token = secrets.token_urlsafe()
        self._asking[token] = running
        return types.InputRequiredResult(input_requests={_APPROVAL: outcome}, request_state=token)

    async def _reply(self, result: RunResult, client: Presenter, context: Context) -> types.CallToolResult:
        news = client.take_news()
        if added := self._added.pop(client, None):
            news.append("\n".join([_ADDED, *added]))
        make = functools.partial(reply, result, news, over_http=context.request is not None)
        return await asyncio.to_thread(make) if result.images else make()


def new_handle() -> str:
    return secrets.token_hex(8)


class _Server(Server[Any]):
    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        """The HTTP transport offers no other way to declare that the tools may change."""
        return super().create_initialization_options(NotificationOptions(tools_changed=True))
