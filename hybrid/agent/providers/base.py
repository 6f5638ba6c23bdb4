"""What the loop needs from a model API."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any

import httpx2
from pydantic_core import from_json

from hybrid.agent.cost import Usage
from hybrid.agent.providers.answers import Answers
from hybrid.agent.transcript import AgentResult, Reply, ToolCall
from hybrid.catalog.prose import one_line
from hybrid.present.presenter import Presenter

Json = dict[str, Any]

_CONTEXT_ERRORS = ("prompt is too long", "context_length_exceeded", "context length", "context size")


class Provider(ABC):
    """Serves one task. It builds and sends a request in two steps, so that a replay can answer real ones."""

    def __init__(self, model: str, base_url: str | None, max_tokens: int | None) -> None:
        self.model = model
        self._name = model.partition(":")[2]
        self._base_url = base_url
        self._max_tokens = max_tokens
        self._answers = Answers()

    @abstractmethod
    def check(self) -> None:
        """Raise ValueError, with one line, if there is no key."""

    @abstractmethod
    def connected(self) -> AbstractAsyncContextManager[object]:
        """Holds the connection for `send`."""

    @abstractmethod
    def request(self, presenter: Presenter, so_far: AgentResult) -> Json:
        """The body of the next request."""

    @abstractmethod
    async def send(self, request: Json, on_text: Callable[[str], None]) -> Reply:
        """Stream one reply to its end, without retrying. Raises ProviderError."""


class ProviderError(Exception):
    """A request gave no whole reply. `status` is None if the connection or the stream broke."""

    def __init__(
        self,
        message: str,
        status: int | None = None,
        headers: Mapping[str, str] | None = None,
        usage: Usage | None = None,
    ) -> None:
        super().__init__(one_line(f"HTTP {status}: {message}" if status else message)[:500])
        self.usage = usage or Usage()
        self.context_full = status in (400, 413) and any(sign in message for sign in _CONTEXT_ERRORS)
        self.transient = status is None or status in (408, 409, 429) or status >= 500
        self.retry_after: float | None = None
        for header, unit in (("retry-after", 1), ("retry-after-ms", 0.001)):
            with suppress(KeyError, ValueError):
                self.retry_after = max(0.0, float((headers or {})[header]) * unit)


def key_in(variable: str) -> str | None:
    """Checked here, because the HTTP client's own error would show the key, and transcripts would keep it."""
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ValueError(f"{variable} holds a character that no key has, such as a line break.")
    return key or None


def explain(error: Exception) -> str:
    """The API's own message for an SDK's exception, or else the cause of a broken connection."""
    body = getattr(error, "body", None)
    detail = body.get("error", body) if isinstance(body, dict) else None
    if isinstance(detail, dict) and detail.get("message"):
        return f"{detail['message']} ({detail['code']})" if detail.get("code") else str(detail["message"])
    message, cause = str(error) or type(error).__name__, str(error.__cause__ or "")
    return message if cause in message else f"{message} ({cause})"


def refusal(error: Exception, response: httpx2.Response, usage: Usage) -> ProviderError:
    """For an SDK's exception that has a response. With a status under 300 it came in mid-stream."""
    status = response.status_code
    advice = f"Check the model's name and the base URL; asked {_address(response)}. " * (status == 404)
    return ProviderError(advice + explain(error), status if status >= 300 else None, response.headers, usage)


def require_stream(response: httpx2.Response) -> None:
    """Where no reply came: a web page, say, is no broken stream, and asking again will not help."""
    kind = response.headers.get("content-type", "").partition(";")[0]
    if kind in ("text/html", "application/json"):
        message = f"{_address(response)} answered with {kind}, not with a stream. Check the base URL."
        raise ProviderError(message, response.status_code)


def _address(response: httpx2.Response) -> str:
    """Without the parts that may hold a secret."""
    return f"{response.url.scheme}://{response.url.netloc.decode()}{response.url.path}"


def parse_arguments(text: str) -> Json | str:
    """Strictly: they go back in each later request, which NaN or half a surrogate pair would break."""
    with suppress(ValueError, TypeError):
        if isinstance(arguments := from_json(text.strip() or "{}", allow_inf_nan=False), dict):
            return arguments
    return text


def join_arguments(so_far: str, more: str) -> str:
    """Adds a streamed piece. Some proxies send `{}` as a placeholder, before or after the real arguments."""
    if so_far.strip() == "{}" and more.strip():
        return more
    if more.strip() == "{}" and so_far.strip() and isinstance(parse_arguments(so_far), dict):
        return so_far
    return so_far + more


def arguments_text(call: ToolCall) -> str:
    """Servers parse the arguments of earlier calls, and would refuse every later request for broken ones."""
    return json.dumps(call.arguments, ensure_ascii=False) if isinstance(call.arguments, dict) else "{}"
