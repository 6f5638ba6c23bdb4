"""Hybrid as an MCP server, driven over real HTTP by the official client."""

import asyncio
import base64
import contextlib
import io
import random
import re
import socket
from concurrent.futures import Future
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx2
import PIL.Image
import pytest
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client

from hybrid import Image, Limits, Listener, McpServers, Registry, Source
from hybrid.catalog.rules import Rule
from hybrid.dispatch.questions import Answer, Supervision
from hybrid.present import pool
from hybrid.serve.gateway import Gateway
from hybrid.serve.http import serving
from tests.mcp.conftest import asynchronous, both_protocols
from tests.world import WAIT


@contextlib.asynccontextmanager
async def served(executor, mode="python", token=None, **options):
    async with serving(Gateway(executor, mode, **options), 0, token=token) as (url, _):
        yield url


async def run(client, code, **more):
    result = await client.call_tool("run_python", {"code": code, **more})
    return result.content[0].text


def asking(executor, glob, **more):
    executor._session.permissions.supervision = Supervision(Rule(glob, wide=True), **more)
    return executor


class Hearing(Listener):
    def __init__(self, heard):
        self.heard = heard

    def use_ended(self, *use):
        self.heard.append(use)


async def cancel_at(words, client, code):
    """Start a script, and cancel it once a progress report holds `words`."""
    seen = asyncio.Event()

    async def on_progress(progress, total, message):
        if words in message:
            seen.set()

    call = asyncio.create_task(client.call_tool("run_python", {"code": code}, progress_callback=on_progress))
    await asyncio.wait_for(seen.wait(), WAIT)
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call


@both_protocols
@asynchronous
async def test_results_errors_and_pictures_reach_the_client(make_executor, protocol):
    heard = []
    async with (
        served(make_executor(listeners=[Hearing(heard)]), instructions="Be brief.") as url,
        Client(url, mode=protocol) as client,
    ):
        assert client.instructions.endswith("Be brief.")
        assert [tool.name for tool in (await client.list_tools()).tools] == ["read_tools", "run_python"]
        assert "def place(" in (await client.call_tool("read_tools", {"names": ["place"]})).content[0].text
        picture = (await client.call_tool("run_python", {"code": "picture()"})).content[1]
        assert (picture.mime_type, base64.b64decode(picture.data)) == ("image/png", b"\x89PNG fake")
        for name, arguments in [("run_python", {"code": "1/0"}), ("run_python", None), ("nope", {})]:
            assert (await client.call_tool(name, arguments)).is_error
    assert [result.ok for _, _, result in heard] == [True, True, False, False, False]


@both_protocols
@pytest.mark.parametrize("shared", [False, True])
@asynchronous
async def test_clients_share_the_scene_but_not_their_variables(make_executor, protocol, shared):
    async with (
        served(make_executor(), shared=shared) as url,
        Client(url, mode=protocol) as first,
        Client(url, mode=protocol) as second,
    ):
        await run(first, 'mine = 41; state["k"] = 1; place(prefab="a")')
        assert (await run(second, "[len(find()), len(state)]")).startswith("[1,1]" if shared else "[1,0]")
        assert ("NameError" in await run(second, "mine")) != shared
        assert await run(first, "mine + 1") == "42"


@asynchronous
async def test_a_client_without_sessions_or_cookies_gets_a_handle(make_executor, monkeypatch):
    monkeypatch.setattr(pool, "_MOST_CLIENTS", 2)
    no_cookies = httpx2.AsyncClient(cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])))
    async with served(make_executor()) as url, no_cookies:
        async with Client(streamable_http_client(url, http_client=no_cookies)) as client:
            assert "session" in (await client.list_tools()).tools[1].input_schema["properties"]
            handle = re.search(r'session="(\w+)"', await run(client, "mine = 41"))[1]
            assert "NameError" in await run(client, "mine")
            assert await run(client, "mine + 1", session=handle) == "42"
            await run(client, "1"), await run(client, "2")
            assert "New session" in await run(client, "mine", session=handle)
        async with Client(streamable_http_client(f"{url}?client=me", http_client=no_cookies)) as client:
            await run(client, "mine = 41")
            assert await run(client, "mine + 1") == "42"


@both_protocols
@asynchronous
async def test_cancelling_rolls_back_and_the_next_result_says_what_stands(make_executor, world, protocol):
    async with served(make_executor()) as url, Client(url, mode=protocol) as client:
        await cancel_at("at call 2 (place)", client, 'send_mail(to="a"); place(prefab="a")\nwhile True: pass')
        text = await run(client, "len(find())")
    assert text.startswith("0\n") and "cancelled" in text and "do not repeat: send_mail" in text
    assert world.hooks[:2] == ["begin", "rollback"]


@both_protocols
@asynchronous
async def test_progress_and_cancellation_pass_through_to_a_server(connect, unruly, protocol):
    async with served(connect(editor=unruly.entry())) as url, Client(url, mode=protocol) as client:
        await cancel_at("stall: 1 baking", client, "stall()")
        assert "Outcome unknown" in await run(client, "peek()")
    assert sorted(unruly.calls) == ["cancelled", "peek", "stall"]


@both_protocols
@asynchronous
async def test_the_user_is_asked_in_mid_script_and_nothing_runs_twice(make_executor, world, protocol):
    questions, answers = [], iter([("accept", {}), ("accept", {"all": True}), ("decline", None)])

    async def ask(context, params):
        questions.append(params.message)
        action, content = next(answers)
        return types.ElicitResult(action=action, content=content)

    async with served(asking(make_executor(), "send_*")) as url:
        async with Client(url, mode=protocol, elicitation_callback=ask) as client:
            await run(client, 'place(prefab="a")\nfor to in "abcd": send_mail(to=to)')
            assert "not approved" in await run(client, 'place(prefab="b"); send_mail(to="e")')
        async with Client(url, mode=protocol) as client:
            assert "cannot put questions" in await run(client, 'send_mail(to="f")')
    assert questions == [f'Allow the call send_mail(to="{to}")?' for to in "abe"]
    assert world.mail == list("abcd") and len(world.objects) == 1


@both_protocols
@asynchronous
async def test_a_review_and_the_user_s_reason_go_through_the_client(make_executor, world, protocol):
    answers = iter([{"allow": False, "reason": "Use oaks."}, {}])

    async def ask(context, params):
        assert params.message.startswith("Keep this script's changes?")
        assert list(params.requested_schema["properties"]) == ["allow", "reason"]
        return types.ElicitResult(action="accept", content=next(answers))

    async with (
        served(asking(make_executor(), (), review=True)) as url,
        Client(url, mode=protocol, elicitation_callback=ask) as client,
    ):
        assert "The user said: Use oaks." in await run(client, 'place(prefab="elm")')
        await run(client, 'place(prefab="oak")')
    assert len(world.objects) == 1 and "oak" in str(world.objects)


@both_protocols
@asynchronous
async def test_if_the_client_cannot_ask_the_session_s_asker_does_while_progress_goes_on(
    make_executor, world, protocol
):
    answer, askers, reports = Future(), [], []

    def page(question):
        askers.append(question.run.client)
        return answer

    async def on_progress(*report):
        reports.extend([report] * len(askers))
        if len(reports) == 2:
            answer.set_result(Answer(True))

    desktop = types.Implementation(name="desktop", version="1")
    async with (
        served(asking(make_executor(), "send_*", asker=page)) as url,
        Client(url, mode=protocol, client_info=desktop) as client,
    ):
        await client.call_tool("run_python", {"code": 'send_mail(to="a")'}, progress_callback=on_progress)
    assert askers == ["desktop"] and world.mail == ["a"]


@asynchronous
async def test_a_client_is_told_when_its_variables_are_gone(make_executor, monkeypatch):
    monkeypatch.setattr(pool, "_MOST_CLIENTS", 1)
    async with served(make_executor()) as url:
        async with Client(f"{url}?client=me") as me, Client(f"{url}?client=other") as other:
            await run(me, "mine = 41"), await run(other, "1")
            assert "variables and state are gone" in await run(me, "2")
            assert await run(me, "3") == "3"
        for code, is_told in [("mine = 41", False), ("mine", True), ('state.get("k")', True)]:
            async with Client(url, mode="legacy") as anew:
                assert ("state of any earlier one are gone" in await run(anew, code)) == is_told
                assert "gone" not in await run(anew, "unknown_name")


@asynchronous
async def test_many_large_pictures_are_scaled_into_one_bounded_reply(make_executor):
    noise, encoded = random.Random(1).randbytes(2400 * 300 * 3), io.BytesIO()
    PIL.Image.frombytes("RGB", (2400, 300), noise).save(encoded, "PNG", compress_level=0)
    registry = Registry()
    registry.tool(lambda: Image(encoded.getvalue()), name="screenshot", effect="read")
    registry.tool(lambda size: Image(bytes(size)), name="junk", effect="read")
    async with served(make_executor(registry)) as url, Client(url, mode="legacy") as client:
        reply = await client.call_tool("run_python", {"code": "for _ in range(12): screenshot()"})
        text, *pictures = reply.content
        sizes = {PIL.Image.open(io.BytesIO(base64.b64decode(picture.data))).size for picture in pictures}
        assert len(pictures) == 12 and max(max(sizes)) <= 2000 and len(reply.model_dump_json()) < 5_000_000
        assert "12 of the pictures had to be scaled down" in text.text
        text = await run(client, "for _ in range(24): junk(1)\njunk(5_000_000)")
        assert "last 20 of the 25" in text and "1 of the pictures could not be made small" in text


@asynchronous
async def test_a_client_that_cuts_each_text_can_still_find_300_tools_and_all_instructions(connect, unruly):
    names = [f"adjust_the_setting_{number}_of_a_scene" for number in range(300)]
    instructions = " ".join(f"Rule {number}." for number in range(540))
    executor = connect(editor=unruly.having(tools=names, instructions=instructions))
    async with served(executor) as url, Client(url) as client:
        texts = [client.instructions, *(tool.description for tool in (await client.list_tools()).tools)]
        seen = " ".join(text[:2048] for text in texts)
        assert set(re.findall(r"adjust\w*", seen)) <= set(names) and '"instructions"' in seen
        listed = (await client.call_tool("read_tools", {})).content[0].text
        assert re.findall(r"adjust\w*", listed) == names
        assert (
            instructions
            in (await client.call_tool("read_tools", {"names": ["instructions"]})).content[0].text
        )


@asynchronous
async def test_calls_that_are_answered_may_go_on_long_after_the_script_s_own_time(
    connect, unruly, make_executor
):
    registry = connect(editor=unruly.having(tools=["scene_add", "stall"])).registry
    limits, reports = Limits(seconds=600, script_seconds=1, call_seconds=1.5), []

    async def on_progress(progress, total, message):
        reports.append(message)

    async with served(make_executor(registry, limits=limits)) as url, Client(url) as client:
        code = {"code": "for n in range(10): scene_add(name='a', seconds=0.3)"}
        assert not (await client.call_tool("run_python", code, progress_callback=on_progress)).is_error
        assert any("at call" in report for report in reports)
        assert "outside its tool calls" in await run(client, "while True: pass")
        assert "stall gave no answer" in await run(client, "stall()")


@asynchronous
async def test_a_dropped_question_does_not_hold_up_the_next_script(make_executor, world):
    async def never_asked(context, params):
        raise AssertionError

    async with (
        served(asking(make_executor(), "send_*")) as url,
        Client(url, elicitation_callback=never_asked) as client,
    ):
        code = {"code": 'place(prefab="a"); send_mail(to="a")'}
        question = await client.session.call_tool("run_python", code, allow_input_required=True)
        assert (await run(client, "len(find())")).startswith("0\n")
        with pytest.raises(MCPError, match="expired"):
            await client.session.call_tool("run_python", code, request_state=question.request_state)
    assert world.mail == []


@asynchronous
async def test_a_client_whose_first_request_is_a_script_keeps_its_variables(make_executor):
    async with (
        served(make_executor()) as url,
        Client(url, mode="2026-07-28", validate_tool_results=False) as client,
    ):
        await run(client, "mine = 41")
        assert await run(client, "mine + 1") == "42"


@both_protocols
@asynchronous
async def test_a_change_of_tools_is_announced(connect, unruly, protocol):
    changed = asyncio.Event()

    async def notice(message):
        if isinstance(message, types.ToolListChangedNotification):
            changed.set()

    async with (
        served(connect(editor=unruly.entry())) as url,
        Client(url, mode=protocol, message_handler=notice) as client,
        client.listen(tools_list_changed=True) if protocol == "auto" else contextlib.nullcontext(),
    ):
        assert client.server_capabilities.tools.list_changed
        await run(client, "grow()")
        await asyncio.wait_for(changed.wait(), WAIT)
        assert " grown" in (await client.list_tools()).tools[0].description


@asynchronous
async def test_a_search_adds_to_the_list(make_executor):
    async with served(make_executor(), "json-search") as url, Client(url) as client:
        await client.call_tool("load_tools", {"names": ["find"]})
        assert [tool.name for tool in (await client.list_tools()).tools] == ["load_tools", "find"]


@asynchronous
async def test_a_gateway_does_not_take_its_own_tools(make_executor, world):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    config = {"mcpServers": {"self": {"url": f"http://127.0.0.1:{port}/mcp"}}}
    with McpServers(config) as servers:
        world.registry.add_source(servers)
        async with serving(Gateway(make_executor(), "json"), port):
            (upstream,) = servers._upstreams
            await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(upstream.connected(), servers._loop))
            assert servers.list_tools() == []


@pytest.mark.parametrize(
    ("token", "headers", "status"),
    [
        (None, {}, 200),
        (None, {"Origin": "http://localhost:5173"}, 200),
        (None, {"Origin": "http://localhost.example"}, 403),
        (None, {"Host": "rebound.example"}, 421),
        ("sesame", {}, 401),
        ("sesame", {"Authorization": "Bearer wrong"}, 401),
        ("sesame", {"Authorization": "Bearer sesame", "Host": "studio.example"}, 200),
        ("sesame", {"Authorization": "Bearer sesame", "Origin": "https://other.example"}, 403),
    ],
)
@asynchronous
async def test_who_is_let_in(make_executor, token, headers, status):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    async with served(make_executor(), token=token) as url, httpx2.AsyncClient(trust_env=False) as http:
        accept = {"Accept": "application/json, text/event-stream"}
        assert (await http.post(url, json=request, headers=accept | headers)).status_code == status


@both_protocols
@pytest.mark.parametrize("joins_first", [True, False])
@asynchronous
async def test_the_instructions_of_a_late_editor_are_given_once(make_executor, protocol, joins_first):
    class Late(Source):
        instructions = "Metres are the unit."

        def list_tools(self):
            return list(tools)

    def measure() -> None: ...

    (tools := Registry()).tool(measure)
    executor = make_executor()
    gateway = Gateway(executor, "python", shared=True)
    async with serving(gateway, 0) as (url, _):
        if joins_first:
            executor.registry.add_source(Late())
            await gateway._refresh(gateway.clients.first)
        async with Client(url, mode=protocol) as client:
            if not joins_first:
                executor.registry.add_source(Late())
            heard = [client.instructions, await run(client, "1"), await run(client, "2")]
    assert [Late.instructions in text for text in heard] == [joins_first, not joins_first, False]
