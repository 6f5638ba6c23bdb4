"""Bills requests in Anthropic's format by the rules of its prompt cache."""

import base64
import hashlib
import io
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from PIL import Image

from hybrid.agent.cost import Usage
from hybrid.bench.tokens import compact, estimate

Json = dict[str, Any]

TOOL_USE_PREAMBLE = 300
"""Tokens that a provider adds to explain tool use. Like FRAMING, an assumption, and the same in all modes."""
FRAMING = 10
"""Tokens around each call and each result."""
_LOOKBACK_BLOCKS = 20
_PIXELS_PER_TOKEN = 750


def prefix_tokens(prompt: str, tools: list[Json]) -> int:
    return TOOL_USE_PREAMBLE + sum(map(estimate, [prompt, *map(compact, tools)]))


class Meter:
    """The cache starts empty, and nothing in it expires."""

    def __init__(self, count: Callable[[str], int], min_cache_tokens: int) -> None:
        self._count = count
        self._min_cache_tokens = min_cache_tokens
        self._cached: set[bytes] = set()

    def bill(self, request: Json, reply: Iterable[Json]) -> Usage:
        tools = {tool["name"]: tool for tool in request["tools"]}
        blocks = [tool for tool in request["tools"] if not tool.get("defer_loading")] + request["system"]
        blocks += [block for message in request["messages"] for block in message["content"]]
        ends = [TOOL_USE_PREAMBLE + n for n in itertools.accumulate(self._tokens(b, tools) for b in blocks)]
        keys = list(_running_keys(blocks))
        marked = [index for index, block in enumerate(blocks) if "cache_control" in block]
        marked += [len(blocks) - 1] if "cache_control" in request else []
        breakpoints = [index for index in marked if ends[index] >= self._min_cache_tokens]
        searched = (i for last in breakpoints for i in range(last, max(last - _LOOKBACK_BLOCKS, -1), -1))
        read = max((ends[index] for index in searched if keys[index] in self._cached), default=0)
        stored = max((ends[index] for index in breakpoints), default=0)
        self._cached.update(keys[index] for index in breakpoints)
        return Usage(ends[-1] - stored, stored - read, read, sum(self._tokens(b, tools) for b in reply))

    def _tokens(self, block: Json, tools: dict[str, Json]) -> int:
        match block.get("type"):
            case "text":
                return self._count(block["text"])
            case "tool_use":
                return FRAMING + self._count(block["name"]) + self._count(compact(block["input"]))
            case "tool_result":
                return FRAMING + sum(self._tokens(part, tools) for part in block["content"])
            case "tool_reference":
                return self._tokens(tools[block["tool_name"]], tools)
            case "image":
                with Image.open(io.BytesIO(base64.b64decode(block["source"]["data"]))) as image:
                    return image.width * image.height // _PIXELS_PER_TOKEN
        return self._count(compact({key: block[key] for key in ("name", "description", "input_schema")}))


def _running_keys(blocks: list[Json]) -> Iterator[bytes]:
    """For each block, a key for all up to it. Moving a breakpoint does not change the content."""
    digest = hashlib.sha256()
    for block in blocks:
        digest.update(ascii({key: part for key, part in block.items() if key != "cache_control"}).encode())
        yield digest.digest()
