import asyncio
import importlib.util
import itertools
import json

import openai
import pytest

from hybrid import Executor, Registry
from hybrid.frameworks import conversations
from hybrid.present import pool
from tests.agent.model_server import ModelServer, Say
from tests.support import require


class PydanticAi:
    package = "pydantic_ai"

    def __init__(self):
        import pydantic_ai

        from hybrid.frameworks import pydantic_ai as adapter

        self.own, self.adapter, self.tool = pydantic_ai, adapter, pydantic_ai.Tool

    def start(self, executor):
        hybrid = self.adapter.HybridToolset(executor)
        agent = self.own.Agent("openai-chat:scripted", toolsets=[hybrid])

        async def say(conversation):
            async with agent.run_stream("Go", conversation_id=conversation) as result:
                await result.get_output()

        return hybrid, say

    def tools_that_need_a_run(self):
        def whoami(context: self.own.RunContext[str]) -> str: ...

        return [self.tool(whoami), self.tool(halve, requires_approval=True)]


class LangChain:
    package = "langchain"

    def __init__(self):
        from langchain.tools import tool

        from hybrid.frameworks import langchain as adapter

        self.adapter = adapter
        self.tool = lambda function: tool(function).model_copy(update={"handle_tool_error": True})

    def start(self, executor):
        from langchain.agents import create_agent
        from langchain.chat_models import init_chat_model

        hybrid = self.adapter.HybridMiddleware(executor)
        model = init_chat_model("openai:scripted", streaming=True)
        agent = create_agent(model, middleware=[hybrid], system_prompt="Be brief.")
        return hybrid, lambda thread: agent.ainvoke(
            {"messages": ["Go"]}, {"configurable": {"thread_id": thread}}
        )

    def tools_that_need_a_run(self):
        from langchain.tools import ToolRuntime

        def whoami(runtime: ToolRuntime) -> str:
            """Who it is."""

        return [self.tool(whoami)]


class OpenAiAgents:
    package = "agents"

    def __init__(self):
        import agents

        from hybrid.frameworks import openai_agents as adapter

        self.own, self.adapter, self.tool = agents, adapter, agents.function_tool

    def start(self, executor):
        hybrid = self.adapter.HybridTools(executor)
        model = self.own.OpenAIChatCompletionsModel("scripted", openai.AsyncOpenAI())
        agent = self.own.Agent("a", instructions=hybrid.instructions, tools=hybrid.tools, model=model)

        async def say(group):
            config = self.own.RunConfig(group_id=group, tracing_disabled=True)
            async for _ in self.own.Runner.run_streamed(agent, "Go", run_config=config).stream_events():
                pass

        return hybrid, say

    def tools_that_need_a_run(self):
        def whoami(context: self.own.RunContextWrapper[str]) -> str: ...

        return [self.tool(whoami), self.tool(halve, needs_approval=True)]


async def halve(number: int, parts: int = 2) -> list[int]:
    """Split a number."""
    return [number // parts] * parts


@pytest.fixture(params=[PydanticAi, LangChain, OpenAiAgents])
def framework(request):
    require(importlib.util.find_spec(request.param.package), request.param.package)
    return request.param()


def test_each_conversation_has_its_own_state(framework, monkeypatch):
    code = 'state["n"] = state.get("n", 0) + 1\nprint("count", state["n"])'
    steps = itertools.cycle([Say(calls=[("run_python", {"code": code})]), Say("Done")])

    async def converse(executor):
        hybrid, say = framework.start(executor)
        for conversation in "aba":
            await say(conversation)
        hybrid.close()

    with ModelServer(steps) as server, Executor(Registry()) as executor:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url("openai"))
        asyncio.run(converse(executor))
    assert ["count 2" in json.dumps(body) for body in server.requests[1::2]] == [False, False, True]
    assert all("count " in json.dumps(body) for body in server.requests[1::2])


def test_a_frameworks_tool_is_typed_and_its_failure_is_a_failure(framework):
    registry = Registry()
    framework.adapter.add_tool(registry, framework.tool(halve), effect="read")
    assert "def halve(number: int, parts: int = 2) -> list[int]:" in registry.definitions()
    with Executor(registry) as executor:
        assert executor.run("halve(8)").value == [4, 4]
        assert executor.run("halve(8, 0)").error.tool == "halve"


def test_a_tool_that_needs_the_agents_run_is_refused(framework):
    for tool in framework.tools_that_need_a_run():
        with pytest.raises(ValueError, match="cannot be called from a script"):
            framework.adapter.add_tool(Registry(), tool)


def test_the_longest_idle_conversation_makes_room_and_is_told(monkeypatch):
    monkeypatch.setattr(pool, "_MOST_CLIENTS", 2)
    with Executor(Registry()) as executor:
        kept = conversations.Conversations(executor, "python", "")
        for key in "abac":
            kept.call(key, "run_python", {"code": f"x = {key!r}"})
        assert kept.call("a", "run_python", {"code": "x"}).value == "a"
        result = kept.call("b", "run_python", {"code": "x"})
        assert not result.ok and "variables and state are gone" in result.text
        kept.close()
