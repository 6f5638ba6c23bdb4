"""An MCP client for a model that has only a shell, as in the attempts that docs/benchmark.md reports.

`python benchmarks/client.py URL` prints what a client would give its model: the instructions and the tools.
`python benchmarks/client.py URL -` makes the calls of one reply, which it reads from standard input. Each
begins with a line `=== TOOL`, and has its arguments as a JSON object. A line `--- NAME` then begins the plain
text of one more argument. Pictures are saved as PNG, and their paths printed.
"""

import asyncio
import base64
import io
import json
import re
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

import PIL.Image
from mcp import Client, types


def calls_in(reply: str) -> Iterator[tuple[str, dict[str, Any]]]:
    _, *parts = re.split(r"^=== *(\S+) *\n?", reply, flags=re.MULTILINE)
    for tool, body in zip(parts[::2], parts[1::2], strict=True):
        head, *texts = re.split(r"^--- (\w+)\n", body, flags=re.MULTILINE)
        plain = {name: text.removesuffix("\n") for name, text in zip(texts[::2], texts[1::2], strict=True)}
        yield tool, json.loads(head.strip() or "{}") | plain


async def converse(url: str, reply: str | None) -> None:
    calls = list(calls_in(reply or ""))
    async with Client(url) as client:
        if reply is None:
            print(client.instructions)
            for tool in (await client.list_tools()).tools:
                print(f"\n## {tool.name}\n{tool.description}\n{json.dumps(tool.input_schema)}")
        for name, arguments in calls:
            result = await client.call_tool(name, arguments, read_timeout_seconds=600)
            print(f"=== {name}{' (error)' * bool(result.is_error)}")
            for part in result.content:
                print(_saved(part) if isinstance(part, types.ImageContent) else getattr(part, "text", ""))


def _saved(picture: types.ImageContent) -> str:
    with tempfile.NamedTemporaryFile(suffix=".png", delete=False) as file:
        PIL.Image.open(io.BytesIO(base64.b64decode(picture.data))).save(file, "PNG")
    return f"[picture: {file.name}]"


if __name__ == "__main__":
    if not sys.argv[1:]:
        raise SystemExit(__doc__)
    asyncio.run(converse(sys.argv[1], sys.stdin.read() if sys.argv[2:] else None))
