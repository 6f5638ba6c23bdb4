"""Calls of an MCP server: from a script behind `hybrid serve`, and from the official client itself.

Run as a program, this file is that server. Its tool does no work, which is the hardest case for Hybrid.
"""

import json
import sys
import tempfile
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.server import MCPServer

from benchmarks.timing import medians

CALLS = 200
SCRIPT = f'len([place("tree", [n, 0, 0]).id for n in range({CALLS})])'


def through_serve(rounds: int = 30) -> dict[str, float]:
    """Hybrid has its defaults, so it records history and learns shapes."""
    with tempfile.TemporaryDirectory() as project, start_blocking_portal() as portal:
        entry = {
            "command": sys.executable,
            "args": ["-m", __name__],
            "cwd": str(Path(__file__).parent.parent),
        }
        (config := Path(project, "servers.json")).write_text(json.dumps({"mcpServers": {"scene": entry}}))
        serve = ["-m", "hybrid", "serve", "--mode", "python", "--mcp", str(config), "--project", project]
        direct = Client(StdioServerParameters(**entry))
        hybrid = Client(StdioServerParameters(command=sys.executable, args=serve))

        async def directly() -> None:
            for n in range(CALLS):
                if (await direct.call_tool("place", {"prefab": "tree", "position": [n, 0, 0]})).is_error:
                    raise RuntimeError("the server failed a call")

        async def by_script() -> None:
            if (result := await hybrid.call_tool("run_python", {"code": SCRIPT})).is_error:
                raise RuntimeError(result.content)

        with portal.wrap_async_context_manager(direct), portal.wrap_async_context_manager(hybrid):
            contenders = {"hybrid": lambda: portal.call(by_script), "direct": lambda: portal.call(directly)}
            return medians(rounds, contenders)


if __name__ == "__main__":
    server = MCPServer("scene", log_level="WARNING")

    @server.tool()
    async def place(prefab: str, position: list[float]) -> dict[str, str]:
        return {"id": "o1", "name": prefab}

    server.run()
