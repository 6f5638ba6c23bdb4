"""OpenTelemetry spans for runs, calls and model requests. No script, argument or result goes into one."""

import contextvars
import sys
import threading
from collections.abc import Mapping
from typing import Any

from hybrid.catalog.context import RunContext
from hybrid.dispatch.journal import Call
from hybrid.dispatch.listener import Listener
from hybrid.dispatch.result import RunResult

MOST_CALL_SPANS = 500
"""For one run. Later calls are only counted, on the run's span."""


def is_tracing() -> bool:
    """Whether the application has set up an SDK. If it has not, nothing is imported."""
    trace = sys.modules.get("opentelemetry.trace")
    idle = (trace.ProxyTracerProvider, trace.NoOpTracerProvider) if trace else ()
    return trace is not None and not isinstance(trace.get_tracer_provider(), idle)


class _Open:
    """A span that is the current one until it ends, so that a tool's own spans, and MCP's, nest in it."""

    def __init__(self, name: str, attributes: Mapping[str, Any], *, client: bool = False) -> None:
        from opentelemetry import context, trace

        kind = trace.SpanKind.CLIENT if client else trace.SpanKind.INTERNAL
        self._span = trace.get_tracer("hybrid").start_span(name, kind=kind, attributes=attributes)
        self._token = context.attach(trace.set_span_in_context(self._span))

    def end(self, attributes: Mapping[str, Any], error_type: str = "") -> None:
        from opentelemetry import context, trace

        context.detach(self._token)
        self._span.set_attributes(attributes)
        if error_type:
            self._span.set_attribute("error.type", error_type)
            self._span.set_status(trace.StatusCode.ERROR)
        self._span.end()


class _RunSpans:
    def __init__(self, span: _Open) -> None:
        self.run = span
        self.calls: dict[int, _Open] = {}
        self.room = threading.Semaphore(MOST_CALL_SPANS)
        self.untraced = 0


_request: contextvars.ContextVar[_Open | None] = contextvars.ContextVar("request_span", default=None)


class Tracing(Listener):
    def run_started(self, run: RunContext) -> None:
        attributes = {"hybrid.language": run.language, "hybrid.dry_run": run.dry_run}
        run.data[self] = _RunSpans(_Open(f"run {run.language}", attributes))

    def call_started(self, run: RunContext, call: Call) -> None:
        spans: _RunSpans = run.data[self]
        if not spans.room.acquire(blocking=False):
            return
        attributes = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": call.tool,
            "gen_ai.tool.type": "function",
            "hybrid.effect": call.target.effect,
            **({"hybrid.action": call.target.action} if call.target.action else {}),
            **({"code.line.number": call.line} if call.line else {}),
        }
        spans.calls[id(call)] = _Open(f"execute_tool {call.tool}", attributes)

    def call_ended(self, run: RunContext, call: Call) -> None:
        spans: _RunSpans = run.data[self]
        if id(call) not in spans.calls:
            self.call_started(run, call)  # a call that was refused, or answered from a journal, never started
        if span := spans.calls.pop(id(call), None):
            span.end({"hybrid.status": call.status}, "tool_error" if call.error else "")
        else:
            spans.untraced += 1

    def run_ended(self, run: RunContext, result: RunResult) -> None:
        spans: _RunSpans = run.data[self]
        attributes = {
            "hybrid.calls": len(result.calls),
            "hybrid.calls_without_span": spans.untraced,
            "hybrid.rolled_back": result.rolled_back,
            "hybrid.not_undone": len(result.not_undone),
        }
        spans.run.end(attributes, result.error.kind if result.error else "")

    def request_started(self, model: str) -> None:
        provider, _, name = model.partition(":")
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": provider,
            "gen_ai.request.model": name,
        }
        _request.set(_Open(f"chat {name}", attributes, client=True))

    def request_ended(self, model: str, usage: Mapping[str, int], stop_reason: str, error: str) -> None:
        if (span := _request.get()) is None:
            return
        _request.set(None)
        attributes = {
            "gen_ai.usage.input_tokens": usage["uncached"] + usage["cache_read"] + usage["cache_write"],
            "gen_ai.usage.cache_read.input_tokens": usage["cache_read"],
            "gen_ai.usage.cache_creation.input_tokens": usage["cache_write"],
            "gen_ai.usage.output_tokens": usage["output"],
            **({"gen_ai.response.finish_reasons": [stop_reason]} if stop_reason else {}),
        }
        span.end(attributes, "provider_error" if error else "")
