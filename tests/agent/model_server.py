"""A model on loopback, for the real Anthropic and OpenAI SDKs.

It plays scripted steps, refuses malformed conversations as the real APIs do, and injects faults.
Its token counts are a quarter of the characters, and its cache is the longest prefix seen before.

    with ModelServer([Say(calls=[("run_python", {"code": "1"})]), Fault("drop"), Say("Done")]) as server:
        Agent(executor, "anthropic:claude-sonnet-4-5", base_url=server.base_url("anthropic")).run("...")
"""

import hashlib
import itertools
import json
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.agent.model_rules import Malformed, check_anthropic, check_openai, check_responses, prompt_parts


@dataclass
class Say:
    """A reply. A call is a name and its arguments, which as a string are streamed just as they stand."""

    text: str = ""
    calls: Sequence[tuple] = ()
    stop: str | None = None
    thinking: str = ""


@dataclass
class Fault:
    """A key of STATUSES; "web_page"; or `reply` with "drop", "eof", "error" or "garbage" for its ending."""

    kind: str
    reply: Say | None = None


STATUSES = {
    "rate_limit": (429, "rate_limit_error", "Too many requests"),
    "overloaded": (529, "overloaded_error", "Overloaded"),
    "server_error": (500, "api_error", "Internal server error"),
    "bad_key": (401, "authentication_error", "invalid x-api-key"),
    "no_pictures": (400, "invalid_request_error", "qwen3-coder is not a multimodal model"),
    "use_responses": (
        400,
        "invalid_request_error",
        "Function tools are not supported here. Use /v1/responses.",
    ),
    "too_long": (400, "invalid_request_error", "prompt is too long: 300000 tokens > 200000 maximum"),
}


class ModelServer:
    """`steps` is a list with one step a request, or a function from a request's body to a step.

    `requests` has each body that came, and `rejections` the reason for each that was malformed.
    """

    def __init__(self, steps):
        self.requests, self.rejections = [], []
        script = None if callable(steps) else iter(steps)
        self._next_step = steps if script is None else lambda body: next(script, None)
        self._cache = set()
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.model = self

    def base_url(self, provider):
        return f"http://127.0.0.1:{self._http.server_port}" + ("" if provider == "anthropic" else "/v1")

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._http.shutdown()
        self._http.server_close()

    def _step_for(self, body, check):
        with self._lock:
            self.requests.append(body)
        check(body)
        if (step := self._next_step(body)) is None:
            raise Malformed("the script has no more steps")
        return step

    def _count(self, body, say):
        """Tokens: read from the cache, not read from it, and written by the model."""
        digest, read, total = hashlib.sha256(), 0, 0
        with self._lock:
            for part in prompt_parts(body):
                digest.update(part.encode())
                total += len(part) // 4
                read = total if digest.digest() in self._cache else read
                self._cache.add(digest.digest())
        return read, total - read, 1 + len(say.text + json.dumps(say.calls)) // 4

    def _calls(self, say):
        for name, arguments in say.calls:
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            yield f"call_{next(self._numbers)}", name, text

    def _anthropic_events(self, body, say):
        """The events up to the ending, and those of the ending."""
        read, fresh, output = self._count(body, say)
        cached = "cache_control" in json.dumps(body)
        usage = {
            "input_tokens": 1 if cached else read + fresh,
            "cache_creation_input_tokens": fresh if cached else None,
            "cache_read_input_tokens": read if cached else None,
            "output_tokens": 1,
        }
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"]}
        blocks = []
        if say.thinking:
            deltas = [{"type": "thinking_delta", "thinking": piece} for piece in _pieces(say.thinking)]
            signature = {"type": "signature_delta", "signature": f"signed:{say.thinking}"}
            blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, [*deltas, signature]))
        if say.text:
            deltas = [{"type": "text_delta", "text": piece} for piece in _pieces(say.text)]
            blocks.append(({"type": "text", "text": ""}, deltas))
        for id, name, text in self._calls(say):
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in _pieces(text)]
            blocks.append(({"type": "tool_use", "id": id, "name": name, "input": {}}, deltas))
        events = [{"type": "message_start", "message": {**message, "content": [], "usage": usage}}]
        for index, (block, deltas) in enumerate(blocks):
            events.append({"type": "content_block_start", "index": index, "content_block": block})
            events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
            events += [{"type": "ping"}, {"type": "content_block_stop", "index": index}]
        delta = {"stop_reason": say.stop or ("tool_use" if say.calls else "end_turn"), "stop_sequence": None}
        ending = [
            {"type": "message_delta", "delta": delta, "usage": {"output_tokens": output}},
            {"type": "message_stop"},
        ]
        return [[_event(event, event["type"]) for event in part] for part in (events, ending)]

    def _openai_events(self, body, say):
        def chunk(delta, finish=None):
            choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
            return {"id": "chat_1", "object": "chat.completion.chunk", "created": 1, "choices": choices}

        read, fresh, output = self._count(body, say)
        chunks = [chunk({"role": "assistant"}), *(chunk({"content": piece}) for piece in _pieces(say.text))]
        for index, (id, name, text) in enumerate(self._calls(say)):
            start = {"id": id, "type": "function", "function": {"name": name, "arguments": ""}}
            parts = [start, *({"function": {"arguments": piece}} for piece in _pieces(text))]
            chunks += [chunk({"tool_calls": [{"index": index, **part}]}) for part in parts]
        ending = [chunk({}, say.stop or ("tool_calls" if say.calls else "stop"))]
        if body.get("stream_options", {}).get("include_usage"):
            usage = {"prompt_tokens": read + fresh, "completion_tokens": output}
            usage["prompt_tokens_details"] = {"cached_tokens": read}
            ending.append(chunk({}) | {"choices": [], "usage": usage})
        return list(map(_event, chunks)), [*map(_event, ending), "data: [DONE]\n\n"]

    def _responses_events(self, body, say):
        read, fresh, output = self._count(body, say)
        items, events = [], []
        if say.thinking:
            secret = "reasoning.encrypted_content" in body.get("include", []) and f"signed:{say.thinking}"
            items.append(
                {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": secret or None}
            )
        if say.text:
            events += [{"type": "response.output_text.delta", "delta": piece} for piece in _pieces(say.text)]
            content = [{"type": "output_text", "text": say.text, "annotations": []}]
            message = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
            items.append(message | {"content": content})
        for id, name, text in self._calls(say):
            items.append(
                {"type": "function_call", "id": f"fc_{id}", "call_id": id, "name": name, "arguments": text}
            )
        events += [{"type": "response.output_item.done", "item": item} for item in items]
        usage = {"input_tokens": read + fresh, "output_tokens": output}
        response = {"output": items, "usage": usage | {"input_tokens_details": {"cached_tokens": read}}}
        response["incomplete_details"] = say.stop and {"reason": say.stop}
        ending = [{"type": "response.incomplete" if say.stop else "response.completed", "response": response}]
        return [[_event(event, event["type"]) for event in part] for part in (events, ending)]


_APIS = {
    "/v1/messages": (check_anthropic, ModelServer._anthropic_events),
    "/v1/chat/completions": (check_openai, ModelServer._openai_events),
    "/v1/responses": (check_responses, ModelServer._responses_events),
}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        model, anthropic = self.server.model, self.path == "/v1/messages"
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path not in _APIS:
            return self._refuse(404, "not_found_error", f"no such path: {self.path}")
        check, stream_of = _APIS[self.path]
        try:
            step = model._step_for(body, check)
        except Malformed as error:
            model.rejections.append(str(error))
            return self._refuse(400, "invalid_request_error", str(error))
        if isinstance(step, Fault) and step.kind in STATUSES:
            return self._refuse(*STATUSES[step.kind])
        if step == Fault("web_page"):
            return self._send(200, "text/html", b"<html>Welcome</html>")
        fault, say = (step.kind, step.reply or Say("Let me")) if isinstance(step, Fault) else (None, step)
        events, ending = stream_of(model, body, say)
        name = "error" if anthropic else None
        broken = {
            "error": [_event(_error(*STATUSES["overloaded"][1:]), name)],
            "garbage": ["event: message_delta\ndata: {not json\n\n"],
        }
        stream = "".join(events + (broken.get(fault, []) if fault else ending)).encode()
        self.close_connection = fault == "drop"
        return self._send(200, "text/event-stream", stream, missing=100 * self.close_connection)

    def _refuse(self, status, kind, message):
        self._send(status, "application/json", json.dumps(_error(kind, message)).encode())

    def _send(self, status, content_type, content, missing=0):
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(content) + missing))
        if status >= 429:
            self.send_header("retry-after", "0")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


def _pieces(text):
    size = max(8, len(text) // 4)
    return [text[start : start + size] for start in range(0, len(text), size)]


def _event(data, name=None):
    return f"event: {name}\n" * bool(name) + f"data: {json.dumps(data)}\n\n"


def _error(kind, message):
    return {"type": "error", "error": {"type": kind, "message": message}}
