"""Hand-written servers: take what is unambiguous, isolate what is broken, and never wait for a lost reply."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import types

from hybrid import Executor, Limits, McpServers, Registry
from hybrid.sources.mcp.decoding import loose_json, read_message
from hybrid.sources.mcp.envelopes import normalise
from tests.mcp.conftest import Unruly
from tests.world import WAIT

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8),
    lambda parts: st.lists(parts, max_size=3) | st.dictionaries(st.text(max_size=4), parts, max_size=3),
    max_leaves=8,
)


def reply(result, id="ID"):
    return f'{{"jsonrpc":"2.0","id":{id},"result":{result}}}'


def structured(data):
    return reply(f'{{"content":[],"structuredContent":{data}}}')


READABLE = {
    "a float id": (reply('{"content":[{"type":"text","text":"hi"}]}', "ID.0"), "hi"),
    "inf and nan": (structured('{"a":[inf,-inf,nan],"b":"inf"}'), {"a": [None] * 3, "b": "inf"}),
    "no type": (reply('{"content":[{"text":"hi"}]}'), "hi"),
    "half an emoji": (
        reply(r'{"content":[{"type":"text","text":"\ud83c\udf32 hi \ud83c"}]}'),
        "🌲 hi \ufffd",
    ),
    "a raw tab": (reply('{"content":[{"type":"text","text":"a\tb"}]}'), "a\tb"),
    "content as text": (reply('{"content":"hi","isError":null}'), "hi"),
    "text as data": (reply('{"content":{"type":"text","text":{"a":1}}}'), {"a": 1}),
    "no envelope": (reply('{"a":1}'), {"a": 1}),
    "a bare list": (reply("[1,2]"), [1, 2]),
    "a structured list": (structured("[1,2]"), [1, 2]),
    "no version": ('{"id":ID,"result":{"content":[]},"error":null}', None),
    "after other output": ("Loading..." + reply('{"a":1}'), {"a": 1}),
    "indented": ('{\n  "id": ID,\n  "jsonrpc": "2.0",\n  "result": {\n    "a": 1\n  }\n}', {"a": 1}),
}
UNREADABLE = {
    "too deep": (structured('{"a":' + "[" * 210 + "]" * 210 + "}"), "nested more than 190 levels"),
    "far too deep": (structured('{"a":' + "[" * 9000 + "]" * 9000 + "}"), "nested more than 190 levels"),
    "cut off": ('{"jsonrpc":"2.0","id":ID,"result":{"content":[{"te', "cannot be read"),
    "a vector": (structured('{"a":(1, 2)}'), "cannot be read"),
    "no result": ('{"jsonrpc":"2.0","id":ID}', "neither a result nor an error"),
    "no id": ('{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Parse error"}}', "Parse error"),
}


class Web(BaseHTTPRequestHandler):
    """Answers a call with the text that the call holds, as JSON or as an event."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        results = {
            "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": []}},
            "tools/list": {"tools": [{"name": "raw"}]},
        }
        if request["method"] == "tools/call":
            body = request["params"]["arguments"]["line"].replace("ID", str(request["id"]))
        elif request["method"] in results:
            body = reply(json.dumps(results[request["method"]]), request["id"])
        else:
            self.send_response(400 if "id" in request else 202)
            return self.end_headers()
        events = self.path == "/events"
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if events else "application/json")
        self.end_headers()
        event = "".join(f"data: {line}\r\n" for line in body.split("\n"))
        return self.wfile.write((f": hello\r\n\r\n{event}\r\n" if events else body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module", params=["stdio", "json", "events"])
def echoing(request, tmp_path_factory):
    with ThreadingHTTPServer(("127.0.0.1", 0), Web) as web:
        threading.Thread(target=web.serve_forever, args=[0.05], daemon=True).start()
        entry = {"url": f"http://127.0.0.1:{web.server_port}/{request.param}"}
        if request.param == "stdio":
            entry = Unruly(tmp_path_factory.mktemp("server")).having(tools=[{"name": "raw"}])
        registry = Registry()
        with McpServers({"editor": entry}) as servers:
            registry.add_source(servers)
            with Executor(registry, limits=Limits(seconds=WAIT)) as executor:
                yield executor
        web.shutdown()


@pytest.mark.parametrize("flaw", READABLE)
def test_a_flawed_reply_gives_its_value(echoing, flaw):
    line, value = READABLE[flaw]
    result = echoing.run(f"raw(line={line!r})")
    assert result.ok and result.value == value, result.text


@pytest.mark.parametrize("flaw", UNREADABLE)
def test_an_unreadable_reply_fails_its_call_at_once_and_only_that(echoing, flaw):
    line, words = UNREADABLE[flaw]
    result = echoing.run(f"raw(line={line!r})")
    assert result.error.kind == "tool" and words in result.error.message
    assert [call.tool for call in result.not_undone] == ["raw"]
    assert echoing.run(f"raw(line={reply(7)!r})").value == 7


def test_an_error_that_is_only_text_is_the_tool_s_error(echoing):
    result = echoing.run("""raw(line='{"id":ID,"error":"no such node"}')""")
    assert result.error.kind == "tool" and "no such node" in result.error.message


@pytest.mark.parametrize(
    "line",
    [
        '{"level":"info","id":3,"error":"none"}',
        'Received: {"jsonrpc":"2.0","id":1,"method":"tools/call"}',
        'Sending: {"jsonrpc":"2.0","id":1,"result":{"con',
        "{ name: 'Player' }",
    ],
)
def test_a_line_of_a_log_is_no_message(line):
    assert read_message(line) is None


def test_a_server_that_echoes_ids_as_floats_works(connect, unruly):
    assert connect(editor=unruly.entry("floats")).run("peek().tool").value == "peek"


def test_sloppy_definitions_are_offered_as_they_were_meant(connect, unruly):
    tools = [
        {"name": "empty", "inputSchema": {"type": "object", "properties": []}},
        {"name": "odd", "description": 7, "annotations": [], "inputSchema": {"properties": {"a": True}}},
        {"name": "quoted", "inputSchema": json.dumps({"properties": {"a": {}}, "required": "a"})},
        {"name": 4},
    ]
    executor = connect(editor=unruly.having(tools=tools))
    assert executor.run("[empty().tool, odd(a=1).tool, quoted(2).arguments.a]").value == ["empty", "odd", 2]
    assert len(executor.registry) == 3


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(JSON)
def test_json_reads_as_it_does_strictly(value):
    assert loose_json(json.dumps(value)) == loose_json(json.dumps(value, ensure_ascii=False)) == value


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.data())
def test_the_sdk_accepts_any_result_once_it_is_normalised(data):
    def sloppy(*keys, **known):
        return st.fixed_dictionaries({}, optional=dict.fromkeys(keys, JSON) | known)

    blocks = st.lists(JSON | sloppy("text", "data", "mimeType", "resource", type=st.just("resource") | JSON))
    result = data.draw(sloppy("isError", "structuredContent", "_meta", content=blocks | JSON))
    normalise("tools/call", result)
    assert isinstance(types.CallToolResult.model_validate(result).is_error, bool)
    schema = sloppy("type", "properties", "required") | JSON
    tool = sloppy("description", "annotations", "_meta", name=st.just("a") | JSON, inputSchema=schema)
    result = data.draw(sloppy("nextCursor", tools=st.lists(tool, max_size=3) | JSON))
    normalise("tools/list", result)
    assert all(tool.name.strip() for tool in types.ListToolsResult.model_validate(result).tools)


def test_only_variables_of_exactly_the_listed_names_reach_a_server(connect, unruly, monkeypatch):
    secret = ("LANGSMITH_API_KEY", "DISPLAY_TOKEN", "TMP_PASSWORD", "LC_SECRET", "XDG_KEY")
    for name in (*secret, "LC_TIME"):
        monkeypatch.setenv(name, "C")
    seen = connect(editor=unruly.entry()).call("environment")
    assert seen["LC_TIME"] == "C" and seen.keys().isdisjoint(secret)


def test_a_server_that_ignores_the_end_of_its_input_does_not_outlive_a_killed_hybrid(unruly):
    program = "import hybrid, json, sys; s = hybrid.McpServers(json.loads(sys.argv[1])); print(); input()"
    command = [sys.executable, "-u", "-c", program, json.dumps({"editor": unruly.entry("stubborn")})]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hybrid:
        hybrid.stdout.readline()
        servers = psutil.Process(hybrid.pid).children(recursive=True)
        hybrid.kill()
    assert servers and psutil.wait_procs(servers, WAIT)[1] == []


def test_closing_ends_such_a_server_and_whatever_watched_it(unruly):
    before = set(psutil.Process().children())
    with McpServers({"editor": unruly.entry("stubborn")}):
        (server,) = set(psutil.Process().children()) - before
        watching = [
            p for p in psutil.process_iter(["cmdline"]) if str(server.pid) in (p.info["cmdline"] or ())
        ]
    assert not server.is_running() and (watching or os.name == "nt")
    assert psutil.wait_procs(watching, WAIT)[1] == []
