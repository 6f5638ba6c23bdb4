"""Serves the page on loopback, to those who have its link."""

import secrets
import socket
import threading
import time

import uvicorn
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import Message, Receive, Scope, Send

from hybrid.history.page.routes import Routes

_TICKET_SECONDS = 120
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class PageServer:
    """Serves from a thread of its own until it is closed. Raises OSError if the port is taken.

    The secret is the first part of every path, and exists only in this process's memory. It is not a cookie,
    because a browser sends a cookie to every other port of the same host too.
    """

    def __init__(self, routes: Routes, port: int = 0) -> None:
        self._routes = routes
        self._secret = secrets.token_urlsafe(24)
        self._tickets: dict[str, float] = {}
        listener = socket.create_server(("127.0.0.1", port))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._server = uvicorn.Server(
            uvicorn.Config(
                self._serve,
                interface="asgi3",
                log_config=None,
                access_log=False,  # it would hold the secret
                ws="none",
                lifespan="off",
                proxy_headers=False,
            )
        )
        self._thread = threading.Thread(
            target=self._server.run, args=([listener],), name="hybrid-page", daemon=True
        )
        self._thread.start()

    @property
    def link(self) -> str:
        return f"{self._origin}/{self._secret}/"

    @property
    def is_open(self) -> bool:
        return self._routes.is_open

    def one_time_link(self) -> str:
        """For starting a browser, whose command line other programs can read."""
        ticket = secrets.token_urlsafe(24)
        self._tickets[ticket] = time.monotonic() + _TICKET_SECONDS
        return f"{self._origin}/{ticket}/"

    def close(self) -> None:
        self._routes.close()
        self._server.should_exit = True
        self._thread.join(5)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._turned_away(Request(scope)) or self._routes.app
        await app({**scope, "root_path": f"/{self._secret}"}, receive, send_with_headers)

    def _turned_away(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if host.rsplit(":", 1)[0] not in ("127.0.0.1", "localhost"):  # any port, for the sake of SSH tunnels
            return PlainTextResponse("This page is served only as 127.0.0.1 or localhost.", 403)
        if origin != f"http://{host}" and (origin or request.method != "GET"):
            return PlainTextResponse("This request did not come from the page.", 403)
        key, slash, _ = request.scope["path"][1:].partition("/")
        is_secret = secrets.compare_digest(key.encode(), self._secret.encode())
        if is_secret and slash:
            return None
        if is_secret or self._tickets.pop(key, 0) > time.monotonic():
            return RedirectResponse(f"/{self._secret}/", 303)
        return PlainTextResponse("This link is incomplete, or no longer valid.", 403)
