"""Spans, as a real SDK collects them. Its provider is global, so each test has a process of its own."""

import json
import subprocess
import sys

from tests.support import ROOT

TRACED = """
import json
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from hybrid import Agent, Executor, Registry
from tests.agent.model_server import ModelServer, Say
from tests.world import World

provider, exporter = TracerProvider(), InMemorySpanExporter()
provider.add_span_processor(SimpleSpanProcessor(exporter))
executor = Executor(World().registry, deny="send_mail")
trace.set_tracer_provider(provider)
with trace.get_tracer("test").start_as_current_span("task"):
{}
spans = exporter.get_finished_spans()
names = {{span.context.span_id: span.name for span in spans}}
print(json.dumps([[s.name, s.parent and names[s.parent.span_id], dict(s.attributes)] for s in spans]))
"""


def output_of(code):
    ended = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")
    return json.loads(ended.stdout)


def test_a_run_and_its_calls_have_spans_up_to_the_cap():
    code = "try: send_mail('secret')\nexcept ToolError: pass\nfor i in range(600): place('secret')\n1 / 0"
    spans = output_of(TRACED.format(f"    executor.run({code!r})"))
    (denied, first, *calls), run = spans[:-2], spans[-2]
    assert (denied[0], denied[2]["error.type"], len(calls)) == ("execute_tool send_mail", "tool_error", 498)
    assert first[:2] == ["execute_tool place", "run python"] and "error.type" not in first[2]
    assert (first[2]["gen_ai.tool.name"], first[2]["code.line.number"]) == ("place", 3)
    assert (run[1], run[2]["error.type"], run[2]["hybrid.calls_without_span"]) == ("task", "runtime", 101)
    assert "secret" not in json.dumps(spans)


def test_a_models_requests_have_spans_with_their_tokens(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    code = """    with ModelServer([Say(calls=[("run_python", {"code": "find()"})]), Say("Done")]) as server:
        Agent(executor, "openai:gpt-4.1", "python", base_url=server.base_url("openai")).run("Look.")"""
    spans = [span for span in output_of(TRACED.format(code)) if span[1] == "task"]
    assert [span[0] for span in spans] == ["chat gpt-4.1", "run python", "chat gpt-4.1"]
    first = spans[0][2]
    assert (first["gen_ai.provider.name"], first["gen_ai.response.finish_reasons"]) == (
        "openai",
        ["tool_calls"],
    )
    assert first["gen_ai.usage.input_tokens"] > first["gen_ai.usage.output_tokens"] > 0


def test_without_an_sdk_nothing_is_imported():
    code = """import sys, hybrid
hybrid.Executor(hybrid.Registry()).run("1")
print([name for name in sys.modules if "opentelemetry" in name])"""
    assert output_of(code) == []
