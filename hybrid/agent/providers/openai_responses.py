"""The wire format of OpenAI's Responses API. Nothing is stored there, so each request has the whole task."""

from collections.abc import Callable, Iterator

from hybrid.agent.cost import Usage
from hybrid.agent.providers.answers import Answer, data_url
from hybrid.agent.providers.base import Json, ProviderError, arguments_text, parse_arguments
from hybrid.agent.transcript import AgentResult, Ending, Reply, ToolCall, Turn
from hybrid.dispatch.result import RunResult
from hybrid.present.presenter import Presenter

_ENDINGS: dict[str, Ending] = {
    "completed": "complete",
    "max_output_tokens": "cut_off",
    "reasoning_deadline_exceeded": "cut_off",
    "content_filter": "refusal",
}
_PASSING_FAULTS = (None, "server_error", "rate_limit_exceeded", "server_is_overloaded", "slow_down")


def request(
    presenter: Presenter, so_far: AgentResult, answer: Callable[[RunResult], Answer], max_tokens: int | None
) -> Json:
    # Strict mode, the default here, would make the model fill in every optional parameter.
    tools = [{"type": "function", **tool["function"], "strict": False} for tool in presenter.tools("openai")]
    later = [item for turn in so_far.turns for item in _items(turn, answer)]
    return {
        **({"tools": tools} if tools else {}),
        "instructions": presenter.prompt,
        "input": [{"role": "user", "content": so_far.task}, *later],
        "store": False,
        "include": ["reasoning.encrypted_content"],
        **({"max_output_tokens": max_tokens} if max_tokens else {}),
    }


def _items(turn: Turn, answer: Callable[[RunResult], Answer]) -> Iterator[Json]:
    reply = turn.reply
    if isinstance(reply.native, list):
        yield from reply.native
    else:  # the task began on Chat Completions
        yield from [{"role": "assistant", "content": reply.text}] if reply.text else []
        yield from map(_call_item, reply.calls)
    for call, answered in zip(reply.calls, map(answer, turn.results), strict=True):
        pictures = [{"type": "input_image", "image_url": data_url(image)} for image in answered.images]
        output = [{"type": "input_text", "text": answered.text}, *pictures] if pictures else answered.text
        yield {"type": "function_call_output", "call_id": call.id, "output": output}
    if turn.nudge:
        yield {"role": "user", "content": turn.nudge}


def _call_item(call: ToolCall) -> Json:
    return {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments_text(call)}


class Draft:
    """Collects a stream."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self.usage = Usage()
        self.finish_reason = ""
        self._on_text = on_text
        self._output: list[Json] = []

    def add(self, event: Json) -> None:
        match event.get("type"):
            case "response.output_text.delta" | "response.refusal.delta":
                self._on_text(event["delta"])
            case "response.output_item.done":
                self._output.append(event["item"])
            case "response.completed" | "response.incomplete" | "response.failed":
                self._end(event["type"].removeprefix("response."), event["response"])
            case "error":
                raise self._fault(event)

    def _end(self, status: str, response: Json) -> None:
        counts = response.get("usage") or {}
        details = counts.get("input_tokens_details") or {}
        written, read = details.get("cache_write_tokens") or 0, details.get("cached_tokens") or 0
        uncached = max((counts.get("input_tokens") or 0) - written - read, 0)
        self.usage = Usage(uncached, written, read, counts.get("output_tokens") or 0)
        if status == "failed":
            raise self._fault(response.get("error") or {})
        self._output = response.get("output") or self._output
        self.finish_reason = (response.get("incomplete_details") or {}).get("reason") or status

    def _fault(self, error: Json) -> ProviderError:
        """This API reports in the stream some faults that others report with the status 400."""
        code, message = error.get("code"), error.get("message") or "the response failed"
        status = None if code in _PASSING_FAULTS else 400
        return ProviderError(f"{message} ({code})" if code else message, status, usage=self.usage)

    def reply(self) -> Reply:
        if not self.finish_reason:
            raise ProviderError("the stream ended before the reply did", usage=self.usage)
        items, calls = list(self._output), []
        while items and items[-1]["type"] == "reasoning":  # refused unless what it led to follows it
            items.pop()
        for item in items:
            if item["type"] == "function_call":
                calls.append(ToolCall(item["call_id"], item["name"], parse_arguments(item["arguments"])))
                if isinstance(calls[-1].arguments, str):
                    item["arguments"] = arguments_text(calls[-1])
        parts = [part for item in items if item["type"] == "message" for part in item["content"]]
        text = "".join(part.get("text") or part.get("refusal") or "" for part in parts)
        refused = any(part["type"] == "refusal" for part in parts)
        ending = "refusal" if refused else _ENDINGS.get(self.finish_reason, "unknown")
        return Reply(text, tuple(calls), self.usage, ending, self.finish_reason, items)
