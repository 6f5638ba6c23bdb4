import asyncio
import functools
import json
import sys
from pathlib import Path

import pytest

from hybrid import Limits, McpServers, Registry
from tests.world import WAIT

both_protocols = pytest.mark.parametrize("protocol", ["auto", "legacy"], ids=["current", "legacy"])


def asynchronous(test=None, seconds=6 * WAIT):
    if test is None:
        return functools.partial(asynchronous, seconds=seconds)

    @functools.wraps(test)
    def run(*arguments, **named):
        return asyncio.run(asyncio.wait_for(test(*arguments, **named), seconds))

    return run


class Unruly:
    def __init__(self, folder):
        self.journal = folder / "journal"

    def entry(self, *quirks, **more):
        script = Path(__file__).with_name("unruly_server.py")
        return {"command": sys.executable, "args": ["-IS", str(script), str(self.journal), *quirks], **more}

    def having(self, *quirks, entry=None, **given):
        """An entry for a server with these tools, resources and so on. A tool may be just a name."""
        if "tools" in given:
            anything = {"type": "object", "additionalProperties": True}
            given["tools"] = [
                {"name": tool, "inputSchema": anything} if isinstance(tool, str) else tool
                for tool in given["tools"]
            ]
        path = self.journal.with_name(f"given{len(list(self.journal.parent.glob('given*')))}.json")
        path.write_text(json.dumps(given), encoding="utf-8")
        return self.entry(*quirks, f"with:{path}", **entry or {})

    @property
    def calls(self):
        return self.journal.read_text(encoding="utf-8").split()


@pytest.fixture
def unruly(tmp_path):
    return Unruly(tmp_path)


@pytest.fixture
def connect(make_executor):
    """Makes an executor on the servers that the keywords name."""
    registries = []

    def connect(seconds=WAIT, options=None, **servers):
        registries.append(registry := Registry())
        registry.add_source(McpServers({"mcpServers": servers}, **options or {}))
        return make_executor(registry, limits=Limits(seconds=seconds))

    yield connect
    for registry in registries:
        registry.close()
