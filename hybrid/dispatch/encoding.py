"""Turns what tools return into JSON."""

import json
import re
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from hybrid.catalog.errors import ToolError
from hybrid.catalog.image import Image
from hybrid.catalog.tool import Tool

_MAYBE_NOT_FINITE = re.compile(rb"NaN|Infinity")


class ResultEncoder:
    """Encodes the results of one run, and sets their pictures aside."""

    def __init__(self, images: list[Image], note: Callable[[str], None]) -> None:
        self.images = images
        self._note = note

    def for_tool(self, tool: Tool) -> Callable[[Any], bytes]:
        encode = self._typed(tool) if tool.typed and tool.output_schema else partial(self._untyped, tool)
        return (lambda result: _unwrapped(encode(result))) if tool.wraps_result else encode

    def _typed(self, tool: Tool) -> Callable[[Any], bytes]:
        assert tool.typed
        serialize, images = tool.typed.result.serializer.to_json, self.images
        collect, unusual = self._collect, self._unusual

        def encode(result: Any) -> bytes:
            known = len(images)
            try:  # with the warnings off, a result that is not of its declared type is encoded as what it is
                return serialize(result, by_alias=True, warnings=False, fallback=unusual, context=collect)
            except PydanticSerializationError:
                del images[known:]
                return self._untyped(tool, result)

        return encode

    def _untyped(self, tool: Tool, result: Any) -> bytes:
        try:
            reply = to_json(result, bytes_mode="base64", fallback=self._unusual, context=self._collect)
        except PydanticSerializationError as error:
            raise ToolError(f"The tool ran, but its result is not JSON data: {error}") from error
        if _MAYBE_NOT_FINITE.search(reply):
            odd: list[str] = []
            reply = to_json(json.loads(reply, parse_constant=odd.append))
            if odd:
                self._note(f"The result of {tool.name} held {odd[0]}, which JSON lacks, so it became null.")
        return reply

    def _unusual(self, value: Any) -> Any:
        if isinstance(value, Image):
            return self._collect(value)
        if hasattr(value, "tolist"):  # NumPy's arrays and numbers
            return value.tolist()
        if hasattr(value, "__len__") and hasattr(value, "__getitem__"):  # engines' vectors
            return dict(value) if hasattr(value, "keys") else list(value)
        raise TypeError(f"it holds a {type(value).__name__}")

    def _collect(self, image: Image) -> str:
        self.images.append(image)
        return f"[picture {len(self.images)}: {image.mime_type}, {len(image.data):,} bytes]"


def _unwrapped(reply: bytes) -> bytes:
    value = json.loads(reply)
    wrapped = isinstance(value, dict) and value.keys() <= {"result"}
    return to_json(value.get("result")) if wrapped else reply


def nests_deeper(raw: bytes, levels: int) -> bool:
    if raw.count(b"[") + raw.count(b"{") <= levels:
        return False
    brackets = re.sub(rb'"[^"\\]*(?:\\.[^"\\]*)*"|[^][{}"]+', b"", raw)
    return max(accumulate(1 if bracket in b"[{" else -1 for bracket in brackets), default=0) > levels
