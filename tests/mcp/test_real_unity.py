"""The real `mcpforunityserver`, with no Unity, behind `hybrid serve`."""

import asyncio
import json
import os
import sys
from fnmatch import fnmatchcase

import pytest
from mcp import Client, StdioServerParameters

from hybrid import McpServers
from hybrid.sources.mcp.profiles import profiles
from tests.mcp.conftest import asynchronous
from tests.mcp.real_servers import START_SECONDS, Island


@pytest.fixture
def entry(tmp_path):
    island = Island(tmp_path)
    yield island.entry("mcpforunityserver", "mcp-for-unity")
    island.close()


@asynchronous(seconds=2 * START_SECONDS)
async def test_its_resources_and_all_of_its_instructions_reach_a_client(entry, tmp_path):
    with McpServers({"unity": entry}, startup_seconds=START_SECONDS) as servers:
        instructions, tools = servers.instructions, servers.list_tools()
    names = [f"{tool.name}:{action}" for tool in tools for action in tool.actions]
    names += [tool.name for tool in tools] + [f"{t.name}:" for t in tools if t.switch and not t.actions]
    names.append("execute_custom_tool")  # the server has it only for a project with tools of its own
    profile = profiles()["mcpforunityserver"]
    for rule in [*profile.effects, *profile.runs_code]:  # a misspelt rule would do nothing, in silence
        assert any(
            fnmatchcase(name, rule) or fnmatchcase(name, rule.split(":")[0] + ":") for name in names
        ), rule

    (config := tmp_path / "mcp.json").write_text(json.dumps({"unity": entry}), encoding="utf-8")
    flags = ["-m", "hybrid", "serve", "--mcp", str(config), "--mode", "python", "--project", str(tmp_path)]
    async with Client(
        StdioServerParameters(command=sys.executable, args=flags, env=dict(os.environ))
    ) as client:

        async def use(tool, **arguments):
            return (await client.call_tool(tool, arguments)).content[0].text

        while "manage_scene" not in await use("read_tools"):
            await asyncio.sleep(0.5)
        listed = await use("run_python", code="[resource.uri for resource in list_resources()]")
        assert "mcpforunity://editor/selection" in listed and "gameobject/{instance_id}/components" in listed
        api = await use(
            "run_python", code='read_resource("mcpforunity://scene/gameobject-api").data.workflow'
        )
        assert "find_gameobjects" in api and "Error" not in api
        assert "def read_resource(" in await use("read_tools", query="which objects are selected")
        assert len(instructions) > 5000 and instructions in await use("read_tools", names=["instructions"])
