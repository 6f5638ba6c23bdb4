"""The wire format of Chat Completions, as OpenAI and the servers that are nearly compatible speak it."""

import json
import uuid
from collections.abc import Callable, Iterator
from typing import Any

from hybrid.agent.cost import Usage
from hybrid.agent.providers.answers import Answer, data_url
from hybrid.agent.providers.base import Json, ProviderError, arguments_text, join_arguments, parse_arguments
from hybrid.agent.transcript import AgentResult, Ending, Reply, ToolCall, Turn
from hybrid.dispatch.result import RunResult
from hybrid.present.presenter import Presenter

_FINISH_REASONS: dict[Ending, tuple[str, ...]] = {
    "complete": ("stop", "eos", "eos_token", "end", "end_turn", "stop_sequence", "complete"),
    "calls": ("tool_calls", "tool_call", "tool_use", "function_call"),
    "cut_off": ("length", "max_tokens", "model_length"),
    "malformed": ("malformed_function_call",),
    "refusal": ("content_filter",),
}
_ENDINGS = {reason: ending for ending, reasons in _FINISH_REASONS.items() for reason in reasons}


def request(
    presenter: Presenter, so_far: AgentResult, answer: Callable[[RunResult], Answer], max_tokens: int | None
) -> Json:
    first = [{"role": "system", "content": presenter.prompt}, {"role": "user", "content": so_far.task}]
    tools = presenter.tools("openai")
    return {
        **({"tools": tools} if tools else {}),
        "messages": first + [message for turn in so_far.turns for message in _messages(turn, answer)],
        "stream_options": {"include_usage": True},
        **({"max_completion_tokens": max_tokens} if max_tokens else {}),
    }


class Draft:
    """Collects a stream. Compatible servers leave out ids and indexes, or give every call the same index."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self.usage = Usage()
        self._on_text = on_text
        self._said = {"content": "", "refusal": "", "reasoning_content": ""}
        self._reasoning_details: list[Json] = []
        self._calls: list[Json] = []
        self._by_index: dict[int | None, Json] = {}
        self.finish_reason = ""

    def add(self, chunk: Json) -> None:
        if counts := chunk.get("usage"):
            details = counts.get("prompt_tokens_details") or {}
            written, read = details.get("cache_write_tokens") or 0, details.get("cached_tokens") or 0
            uncached = max((counts.get("prompt_tokens") or 0) - written - read, 0)
            self.usage = Usage(uncached, written, read, counts.get("completion_tokens") or 0)
        for choice in chunk.get("choices") or []:
            delta = choice.get("delta") or {}
            self.finish_reason = choice.get("finish_reason") or self.finish_reason
            said = {part: _text_of(delta.get(part)) for part in self._said}
            self._said = {part: self._said[part] + more for part, more in said.items()}
            if text := said["content"] + said["refusal"]:
                self._on_text(text)
            self._reasoning_details += delta.get("reasoning_details") or []
            for piece in delta.get("tool_calls") or []:
                self._extend(piece)

    def _extend(self, piece: Json) -> None:
        call, function = self._by_index.get(piece.get("index")), piece.get("function") or {}
        if call is None or (function.get("name") and _is_another(call, piece)):
            call = {"id": piece.get("id"), "name": "", "arguments": "", "extra": {}}
            self._by_index[piece.get("index")] = call
            self._calls.append(call)
        call["name"] = call["name"] or function.get("name") or ""
        more = function.get("arguments") or ""
        call["arguments"] = join_arguments(
            call["arguments"], more if isinstance(more, str) else json.dumps(more)
        )
        if piece.get("extra_content"):  # where Gemini keeps the signature of its thinking
            call["extra"] = {"extra_content": piece["extra_content"]}

    def reply(self) -> Reply:
        if not self.finish_reason or self.finish_reason == "error":
            raise ProviderError("the stream ended before the reply did", usage=self.usage)
        calls: dict[str, ToolCall] = {}
        for call in self._calls:
            id = call["id"] if call["id"] and call["id"] not in calls else f"call_{uuid.uuid4().hex[:24]}"
            calls[id] = ToolCall(id, call["name"], parse_arguments(call["arguments"]))
        said = self._said
        ending = "refusal" if said["refusal"] else _ENDINGS.get(self.finish_reason.lower(), "unknown")
        text, listed = said["content"] + said["refusal"], tuple(calls.values())
        message = _assistant(text, listed)
        for entry, call in zip(message.get("tool_calls", []), self._calls, strict=True):
            entry |= call["extra"]
        if said["reasoning_content"]:
            message["reasoning_content"] = said["reasoning_content"]
        if self._reasoning_details:
            message["reasoning_details"] = self._reasoning_details
        return Reply(text, listed, self.usage, ending, self.finish_reason, message)


def _text_of(content: Any) -> str:
    """Some servers stream a list of parts, of which only those of the type "text" are for the reader."""
    if isinstance(content, list):
        return "".join(map(_text_of, content))
    if isinstance(content, dict):
        return _text_of(content.get("text")) if content.get("type") == "text" else ""
    return content if isinstance(content, str) else ""


def _is_another(call: Json, piece: Json) -> bool:
    """Whether a piece that has a name starts a new call, or only repeats the name of the present one."""
    if piece.get("id"):
        return bool(piece["id"] != call["id"])
    return call["arguments"].endswith("}") and isinstance(parse_arguments(call["arguments"]), dict)


def _assistant(text: str, calls: tuple[ToolCall, ...]) -> Json:
    def entry(call: ToolCall) -> Json:
        function = {"name": call.name, "arguments": arguments_text(call)}
        return {"id": call.id, "type": "function", "function": function}

    listed = {"tool_calls": list(map(entry, calls))} if calls else {}
    return {"role": "assistant", "content": text or (None if calls else "..."), **listed}


def _messages(turn: Turn, answer: Callable[[RunResult], Answer]) -> Iterator[Json]:
    yield turn.reply.native or _assistant(turn.reply.text, turn.reply.calls)
    pictures: list[Json] = []
    for call, answered in zip(turn.reply.calls, map(answer, turn.results), strict=True):
        yield {"role": "tool", "tool_call_id": call.id, "content": answered.text}
        pictures += [
            {"type": "image_url", "image_url": {"url": data_url(image)}} for image in answered.images
        ]
    if pictures:  # a tool's message may hold only text
        yield {"role": "user", "content": [{"type": "text", "text": "The tools' pictures:"}, *pictures]}
    if turn.nudge:
        yield {"role": "user", "content": turn.nudge}
