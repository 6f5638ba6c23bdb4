"""A question on the page outlasts the client's patience, but not the client."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor

import httpx2
import pytest
from mcp import Client
from playwright.sync_api import expect

from hybrid import Changes, Executor, Registry
from hybrid.dispatch.questions import Answer, Supervision
from hybrid.serve import running
from hybrid.serve.gateway import Gateway
from hybrid.serve.http import serving
from tests.history.conftest import eventually
from tests.history.desk import Stage
from tests.mcp.conftest import asynchronous
from tests.world import WAIT


@pytest.fixture
def reviewed(desk):
    """An executor under review, and the questions that it has asked, each with its answer's future."""
    registry, asked = Registry(), []
    registry.add_source(Stage(Changes(["Box"])))

    def asker(question):
        asked.append((question, Future()))
        return asked[-1][1]

    supervision = Supervision(review=True, asker=asker)
    with Executor(registry, supervision=supervision, listeners=[desk.runs.history]) as executor:
        yield executor, asked


async def run(client, code):
    return (await client.call_tool("run_python", {"code": code})).content[0].text


@asynchronous
async def test_a_slow_answer_reaches_the_model_with_its_next_call(reviewed, monkeypatch):
    monkeypatch.setattr(running, "REQUEST_SECONDS", 0.1)
    executor, asked = reviewed
    async with Client(Gateway(executor, "python").server) as client:
        for _ in range(2):
            assert "call run_python again" in await run(client, 'change(); "the value"')
        ((_, answer),) = asked
        answer.set_result(Answer(True))
        while "again" in (text := await run(client, 'change(); "the value"')):
            pass
        assert "the value" in text and "latest call was not run" in text and len(asked) == 1
        assert (await run(client, "6 * 7")).startswith("42")


@asynchronous
async def test_a_question_is_withdrawn_when_a_client_of_the_older_protocol_dies(reviewed):
    executor, asked = reviewed
    headers = {"Accept": "application/json, text/event-stream"}
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "old", "version": "1"},
    }
    script = {"name": "run_python", "arguments": {"code": "change()"}}
    async with serving(Gateway(executor, "python"), 0) as (url, _):
        async with httpx2.AsyncClient(headers=headers, trust_env=False) as http:
            reply = await http.post(
                url, json={"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
            )
            http.headers["mcp-session-id"] = reply.headers["mcp-session-id"]
            await http.post(url, json={"jsonrpc": "2.0", "method": "notifications/initialized"})
            call = {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": script}
            async with http.stream("POST", url, json=call):
                ((question, answer),) = await asyncio.to_thread(eventually, lambda: asked)
        await asyncio.to_thread(eventually, answer.cancelled)
        assert "has disconnected" in question.run.stopped.message


def test_a_script_that_waits_for_its_turn_is_on_the_page(reviewed, desk, page):
    executor, asked = reviewed
    with ThreadPoolExecutor() as threads:
        threads.submit(executor.run, "# First\nchange()")
        ((_, answer),) = eventually(lambda: asked)
        second = threads.submit(executor.run, "# Second\n1")
        page.goto(desk.link)
        try:
            expect(page.locator(".item", has_text="Second")).to_contain_text("Waiting for an earlier script")
        finally:
            answer.set_result(Answer(True))
        assert second.result(WAIT).ok
    assert [(each.status, each.progress) for each in desk.runs.store.entries(9)] == [("done", "")] * 2
