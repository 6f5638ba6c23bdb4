"""Takes an MCP result out of its envelope."""

import base64
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from mcp import types
from pydantic_core import from_json

from hybrid.catalog.errors import ToolError
from hybrid.catalog.image import Image
from hybrid.sources.mcp.decoding import is_too_deep, loose_json

_REASONS = ("error", "message", "error_message", "errors", "reason", "detail")
_ERROR_SENTENCE = re.compile(r"Error( [\w']+){0,6}: \S")


class Unpacked(NamedTuple):
    value: Any
    """What the script gets."""
    images: list[Image]
    unshown: str = ""
    """Text that came beside structured content, and says something else."""


def unpack(
    result: types.CallToolResult, *, changing: bool, failures: Sequence[re.Pattern[str]] = ()
) -> Unpacked:
    """Raises ToolError if the result reports a failure, as it does if its text matches one of `failures`."""
    texts, images = _parts(map(_content, result.content))
    text, structured = "\n".join(texts), result.structured_content
    value = _value(texts) if structured is None else structured
    if failure := _failure(value, changing):
        raise ToolError(failure)
    if result.is_error or any(pattern.search(text) for pattern in failures):
        raise ToolError(text or (_as_text(value) if value else "The tool failed, and gave no reason."))
    unshown = [] if structured is None else [text for text in texts if not _repeats(text, structured)]
    return Unpacked(value, images, "\n".join(unshown))


def unpack_resource(result: types.ReadResourceResult) -> Unpacked:
    """A file may hold anything, so only the plainest report of a failure raises ToolError."""
    texts, images = _parts(_content(types.EmbeddedResource(resource=part)) for part in result.contents)
    value = _value(texts)
    if isinstance(value, dict) and value.get("success") is False:
        raise ToolError(_failure(value, changing=False))
    return Unpacked(value, images)


def _parts(contents: Iterable[str | Image]) -> tuple[list[str], list[Image]]:
    parts = list(contents)
    return [part for part in parts if isinstance(part, str)], [p for p in parts if isinstance(p, Image)]


def _value(texts: list[str]) -> Any:
    values = list(map(_parsed, texts))
    if len(values) < 2:
        return values[0] if values else None
    return "\n".join(texts) if any(isinstance(value, str) for value in values) else values


def _repeats(text: str, structured: Any) -> bool:
    """Most servers send their data twice: the text is the structured content, or a part of it."""
    parsed = _parsed(text)
    if parsed == structured or not text.strip():
        return True
    parts = [structured, *structured.values()] if isinstance(structured, dict) else [structured]
    parts += [item for part in parts if isinstance(part, list) for item in part]
    return any(
        parsed == part
        or (isinstance(part, str) and text in part)
        or (isinstance(part, dict) and isinstance(parsed, dict) and parsed.keys() == part.keys())
        for part in parts
    )


def _content(block: types.ContentBlock) -> str | Image:
    match block:
        case (
            types.TextContent(text=text)
            | types.EmbeddedResource(resource=types.TextResourceContents(text=text))
        ):
            return text
        case (
            types.ImageContent(data=data, mime_type=kind)
            | types.EmbeddedResource(resource=types.BlobResourceContents(blob=data, mime_type=kind))
        ) if kind and kind.startswith("image/"):
            with suppress(ValueError):
                return Image(base64.b64decode(data.rpartition(",")[2]), kind)
    return block.model_dump_json(by_alias=True, exclude_none=True)


def _parsed(text: str) -> Any:
    """JSON in text is data. A bare number is one only if nothing is lost, so "1.10" and "007" stay text."""
    with suppress(ValueError):
        value = _loaded(text)
        if isinstance(value, dict | list):
            return value
        if not isinstance(value, str) and json.dumps(value, allow_nan=False) == text:
            return value
    return text


def _loaded(text: str) -> Any:
    try:
        return from_json(text)
    except ValueError:
        if not text.lstrip().startswith(("{", "[")) or is_too_deep(value := loose_json(text)):
            raise
        return value


def _failure(body: Any, changing: bool) -> str | None:
    """Editors' servers report many failures in the body, with the error flag off."""
    if isinstance(body, dict) and body.keys() == {"result"}:
        body = body["result"]
    if isinstance(body, str) and changing:  # the text that a read returns may be anyone's, such as a log
        body = _parsed(body)
        if isinstance(body, str) and _ERROR_SENTENCE.match(body) and "\n" not in body.strip():
            return body
    if not isinstance(body, dict):
        return None
    fields = {key.lower(): value for key, value in body.items() if value not in (None, "", [], {})}
    reasons = [_as_text(fields.pop(key)) for key in _REASONS if key in fields]
    failed = fields.pop("success", None) is False or fields.pop("iserror", None) is True
    failed = failed or ("rolled_back" in fields and _has_an_error(body))  # a batch that stopped halfway
    # These are data as often as verdicts, so they count only beside nothing but a reason.
    bare = fields in ({"ok": False}, {"status": "error"}) or (not fields and _has_an_error(body))
    if not failed and not (bare and reasons):
        return None
    rest = [_as_text(fields)] if fields and not bare else []
    return " ".join([*dict.fromkeys(reasons), *rest]) or "The tool reported a failure, and gave no reason."


def _has_an_error(body: dict[str, Any]) -> bool:
    return (
        isinstance(body.get("error"), str | dict) and bool(body["error"]) and body.get("success") is not True
    )


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
