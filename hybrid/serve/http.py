"""Serves a gateway over streamable HTTP."""

import asyncio
import contextlib
import ipaddress
import secrets
import socket
from collections.abc import AsyncIterator, Callable
from types import FrameType

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hybrid.serve.gateway import COOKIE, Gateway, new_handle
from hybrid.serve.running import GONE

_LOCAL_NAMES = ("127.0.0.1", "localhost", "[::1]")


def check_exposure(host: str, token: str | None) -> None:
    with contextlib.suppress(ValueError):
        if host == "localhost" or ipaddress.ip_address(host).is_loopback:
            return
    if not token:
        raise ValueError(f"{host!r} is not a loopback address, so serving on it needs a token")


async def serve_http(
    gateway: Gateway,
    port: int,
    *,
    host: str = "127.0.0.1",
    token: str | None = None,
    on_ready: Callable[[str], object] = lambda url: None,
) -> None:
    """Serve until interrupted. `on_ready` gets the URL; port 0 picks a free one."""
    async with serving(gateway, port, host=host, token=token) as (url, ended):
        on_ready(url)
        await asyncio.shield(ended)


@contextlib.asynccontextmanager
async def serving(
    gateway: Gateway, port: int, *, host: str = "127.0.0.1", token: str | None = None
) -> AsyncIterator[tuple[str, asyncio.Task[None]]]:
    """Gives the URL, and a task that ends on Ctrl-C. Raises OSError if the port is taken."""
    check_exposure(host, token)
    family, name = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    config = uvicorn.Config(
        _app(gateway, name, token), log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=1
    )
    server = _Server(config, gateway)
    with socket.create_server((host, port), family=family) as listener:
        # asyncio leaves Nagle's algorithm on for a socket made this way, which costs each reply 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        ended = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://{name}:{listener.getsockname()[1]}/mcp", ended
        finally:
            server.should_exit = True
            await ended


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, gateway: Gateway) -> None:
        super().__init__(config)
        self._gateway = gateway

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn's own, this lets `serve` return, so that the caller can close its servers."""
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._gateway.subscriptions.close()
        await self._gateway.aclose()
        await super().shutdown(sockets)


def _app(gateway: Gateway, name: str, token: str | None) -> ASGIApp:
    hosts = [host + port for host in (*_LOCAL_NAMES, name) for port in ("", ":*")]
    security = TransportSecuritySettings(
        allowed_hosts=hosts,
        allowed_origins=[f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts],
        validate_host=not token,  # with one, clients may know this machine by any name
    )
    inner = gateway.server.streamable_http_app(transport_security=security)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await inner(scope, receive, send)
        request = HTTPConnection(scope)
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if token and not (
            scheme.lower() == "bearer" and secrets.compare_digest(given.encode(), token.encode())
        ):
            refusal = PlainTextResponse(
                "Send Authorization: Bearer TOKEN", 401, {"WWW-Authenticate": "Bearer"}
            )
            return await refusal(scope, receive, send)

        if COOKIE not in request.cookies:
            scope[COOKIE] = new_handle()  # so that the cookie names the session that this request may start

        scope[GONE] = gone = asyncio.get_running_loop().create_future()

        async def listen() -> Message:
            message = await receive()
            if message["type"] == "http.disconnect" and not gone.done():
                gone.set_result(None)
            return message

        async def respond(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] < 400:
                if scope["method"] == "DELETE":
                    gateway.clients.forget(request.headers.get("mcp-session-id", ""))
                elif COOKIE in scope:
                    cookie = f"{COOKIE}={scope[COOKIE]}; HttpOnly; SameSite=Strict"
                    MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        return await inner(scope, listen, respond)

    return app
