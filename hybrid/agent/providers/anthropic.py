"""Anthropic's Messages API."""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import anthropic
import httpx2

from hybrid.agent.cost import Usage
from hybrid.agent.providers.answers import Answers, in_base64
from hybrid.agent.providers.base import (
    Json,
    Provider,
    ProviderError,
    explain,
    join_arguments,
    key_in,
    parse_arguments,
    refusal,
    require_stream,
)
from hybrid.agent.transcript import AgentResult, Ending, Reply, ToolCall
from hybrid.dispatch.result import RunResult
from hybrid.present.model_tools import Loaded
from hybrid.present.presenter import Presenter, definition

_MAX_TOKENS = 32_000
_CACHED = {"cache_control": {"type": "ephemeral"}}
_LOOKBACK_BLOCKS = 20
_ENDINGS: dict[str, Ending] = {
    "end_turn": "complete",
    "stop_sequence": "complete",
    "tool_use": "calls",
    "pause_turn": "paused",
    "max_tokens": "cut_off",
    "schema_enforcement_failed": "malformed",
    "refusal": "refusal",
    "model_context_window_exceeded": "context_full",
}


class Anthropic(Provider):
    def check(self) -> None:
        advice = f"{self.model} needs a key: set ANTHROPIC_API_KEY."
        key_in("ANTHROPIC_API_KEY")
        try:
            client = self._new_client()
        except anthropic.AnthropicError as error:
            raise ValueError(f"{advice} The SDK's profile cannot be used: {error}") from error
        if not (client.api_key or client.auth_token or client.credentials):
            raise ValueError(advice)

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        async with self._new_client() as self._client:
            yield

    def _new_client(self) -> anthropic.AsyncAnthropic:
        return anthropic.AsyncAnthropic(base_url=self._base_url, max_retries=0)

    def request(self, presenter: Presenter, so_far: AgentResult) -> Json:
        # Deferred tools are sent from the start, unseen and unbilled, so that loading one keeps the cache.
        tools = [
            definition(tool, "anthropic") | ({"defer_loading": True} if tool.deferred else {})
            for tool in presenter.model_tools.values()
        ]
        return {
            "model": self._name,
            "max_tokens": self._max_tokens or _MAX_TOKENS,
            "tools": tools,
            "system": [_text(presenter.prompt) | _CACHED],
            "messages": _messages(so_far, self._answers),
            **_CACHED,
        }

    async def send(self, request: Json, on_text: Callable[[str], None]) -> Reply:
        draft = _Draft(on_text)
        try:
            async with await self._client.messages.create(**request, stream=True) as stream:
                async for event in stream:
                    draft.add(event.to_dict(warnings=False))
        except anthropic.APIStatusError as error:
            raise refusal(error, error.response, draft.usage) from error
        except (anthropic.APIError, httpx2.HTTPError, ValueError, LookupError) as error:
            raise ProviderError(explain(error), usage=draft.usage) from error
        except anthropic.AnthropicError as error:  # a profile's credentials could not be had
            raise ProviderError(explain(error), 401) from error
        if not draft.whole:
            require_stream(stream.response)
        return draft.reply()


class _Draft:
    """Collects a stream. The SDK's own collector would pass a half-written call off as a whole one."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._blocks: dict[int, Json] = {}
        self._inputs: defaultdict[int, str] = defaultdict(str)
        self._counts: Json = {}
        self._stop_reason = ""
        self.whole = False

    @property
    def usage(self) -> Usage:
        kinds = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
        return Usage(*(self._counts.get(kind, 0) for kind in kinds))

    def add(self, event: Json) -> None:
        counts = event.get("message", event).get("usage") or {}
        self._counts |= {kind: count for kind, count in counts.items() if count is not None}
        match event["type"]:
            case "content_block_start":
                self._blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                self._extend(event["index"], event["delta"])
            case "message_delta":
                self._stop_reason = event["delta"].get("stop_reason") or self._stop_reason
            case "message_stop":
                self.whole = bool(self._stop_reason)

    def _extend(self, index: int, delta: Json) -> None:
        block, part = self._blocks[index], delta["type"].removesuffix("_delta")
        if part == "input_json":
            self._inputs[index] = join_arguments(self._inputs[index], delta["partial_json"])
        elif part in ("text", "thinking", "signature"):
            block[part] = (block.get(part) or "") + delta[part]
        if part == "text":
            self._on_text(delta["text"])

    def reply(self) -> Reply:
        if not self.whole:
            raise ProviderError("the stream ended before the reply did", usage=self.usage)
        calls = []
        for index, block in self._blocks.items():
            arguments = (
                parse_arguments(self._inputs[index]) if self._inputs[index] else block.get("input", {})
            )
            if isinstance(arguments, dict) and self._inputs[index]:
                block["input"] = arguments
            if block["type"] == "tool_use":
                calls.append(ToolCall(block["id"], block["name"], arguments))
        blocks = list(filter(_can_go_back, self._blocks.values()))
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        ending = _ENDINGS.get(self._stop_reason, "unknown")
        return Reply(text, tuple(calls), self.usage, ending, self._stop_reason, blocks)


def _can_go_back(block: Json) -> bool:
    """The API refuses blank text, and thinking that was cut off before its signature."""
    needed = {"text": "text", "thinking": "signature"}.get(block["type"])
    return not needed or bool((block.get(needed) or "").strip())


def _messages(so_far: AgentResult, answers: Answers) -> list[Json]:
    messages: list[Json] = [{"role": "user", "content": [_text(so_far.task)]}]

    def say(role: str, blocks: list[Json]) -> None:
        if messages[-1]["role"] == role:
            messages[-1]["content"] += blocks
        elif blocks:
            messages.append({"role": role, "content": blocks.copy()})

    for turn in so_far.turns:
        reply = turn.reply
        say("assistant", _blocks(reply) if reply.native is None else reply.native)
        pairs = zip(reply.calls, turn.results, strict=True)
        say("user", [_result(call, result, answers) for call, result in pairs])
        say("user", [_text(turn.nudge)] if turn.nudge else [])
    # The cache is searched only so many blocks back. After a wide fan-out, mark where the last request ended.
    if len(messages) > 2 and sum(len(message["content"]) for message in messages[-2:]) >= _LOOKBACK_BLOCKS:
        messages[-3]["content"][-1] = messages[-3]["content"][-1] | _CACHED
    return messages


def _blocks(reply: Reply) -> list[Json]:
    calls = [{"type": "tool_use", "id": c.id, "name": c.name, "input": c.arguments} for c in reply.calls]
    return [_text(reply.text), *calls] if reply.text else calls


def _result(call: ToolCall, result: RunResult, answers: Answers) -> Json:
    answer = answers.to(result)
    content = [_text(answer.text)]
    for image in answer.images:
        source = {"type": "base64", "media_type": image.mime_type, "data": in_base64(image)}
        content.append({"type": "image", "source": source})
    if isinstance(result, Loaded):
        content = [{"type": "tool_reference", "tool_name": name} for name in result.names]
    failed = {} if result.ok else {"is_error": True}
    return {"type": "tool_result", "tool_use_id": call.id, "content": content, **failed}


def _text(text: str) -> Json:
    return {"type": "text", "text": text}
