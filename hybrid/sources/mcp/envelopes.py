"""Puts a sloppy result into the form that the SDK insists on, which would refuse all of it for one flaw."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from mcp import types

from hybrid.sources.mcp.decoding import DEEPEST, is_too_deep, loose_json

REFUSED = "hybrid/refused"
"""The key, in a tool's `_meta`, of the reason why it cannot be offered."""

Json = dict[str, Any]


def normalise(method: str, result: Json) -> None:
    """Changes `result`, the reply to a request of `method`, in place."""
    match method:
        case "initialize":
            _handshake(result)
        case "tools/list":
            _items(result, "tools", "name", _tool)
        case "resources/list":
            _items(result, "resources", "uri", lambda item: _resource(item, "uri"))
        case "resources/templates/list":
            _items(result, "resourceTemplates", "uriTemplate", lambda item: _resource(item, "uriTemplate"))
        case "resources/read" if "contents" in result:
            result["contents"] = [{"uri": "", **_object(part)} for part in _list(result["contents"])]
        case "tools/call" if result.get("resultType", "complete") == "complete":
            _call(result)


def _handshake(result: Json) -> None:
    info = _object(result.get("serverInfo"))
    result["serverInfo"] = _texts(info, "description") | {
        k: str(info.get(k, "")) for k in ("name", "version")
    }
    offered = _object(result.get("capabilities"))
    result["capabilities"] = {
        kind: {"listChanged": _is_true(_object(offered[kind]).get("listChanged"))}
        for kind in ("tools", "resources")
        if offered.get(kind) not in (None, False)
    }
    if not isinstance(result.get("instructions"), str):
        result.pop("instructions", None)


def _items(result: Json, key: str, identity: str, form: Callable[[Json], Json]) -> None:
    named = (item for item in map(_object, _list(result.get(key))) if isinstance(item.get(identity), str))
    result[key] = [form(item) for item in named if item[identity].strip()]
    if not isinstance(result.get("nextCursor"), str):
        result.pop("nextCursor", None)


def _tool(given: Json) -> Json:
    if is_too_deep(given):
        reason = f"its definition is nested more than {DEEPEST} levels deep"
        return {"name": given["name"], "inputSchema": {"type": "object"}, "_meta": {REFUSED: reason}}
    tool = _texts(given, "name", "description") | {
        "inputSchema": _schema(given.get("inputSchema", given.get("input_schema"))),
        "annotations": {"readOnlyHint": _is_true(_object(given.get("annotations")).get("readOnlyHint"))},
        "_meta": _object(given.get("_meta")),
    }
    if _object(given.get("outputSchema")).get("type") == "object":
        tool["outputSchema"] = _schema(given["outputSchema"])
    return tool


def _schema(given: Any) -> Json:
    schema = {key: value for key, value in _object(given).items() if value is not None} | {"type": "object"}
    if "properties" in schema:  # PHP and Lua write an empty object as []
        parts = _object(schema["properties"])
        schema["properties"] = {name: _object(part) for name, part in parts.items() if part is not False}
    if "required" in schema:
        schema["required"] = [name for name in _list(schema["required"]) if isinstance(name, str)]
    if not isinstance(schema.get("$schema", ""), str):
        del schema["$schema"]
    return schema


def _resource(given: Json, identity: str) -> Json:
    return {"name": given[identity]} | _texts(given, identity, "name", "description", "mimeType")


def _call(result: Json) -> None:
    flag = _is_true(result.pop("isError", None)) or _is_true(result.pop("is_error", None))
    data = result.pop("structuredContent", None)
    if not isinstance(result.get("_meta"), dict):
        result.pop("_meta", None)
    if "content" not in result and data is None:  # there is no envelope at all
        data = {key: result.pop(key) for key in list(result) if key not in ("_meta", "resultType")} or None
    blocks = [_block(block) for block in _list(result.get("content"))]
    if isinstance(data, dict) or (data is not None and "resultType" in result):
        result["structuredContent"] = data
    elif data is not None and not blocks:  # only the current protocol has structured lists and numbers
        blocks = [_text_block(data)]
    result |= {"content": blocks, "isError": flag}


def _block(given: Any) -> Json:
    if not isinstance(given, dict):
        return _text_block(given)
    if "text" in given and given.get("type") in (None, "text"):
        return _text_block(given["text"])
    kind = given.get("mimeType") or given.get("mime_type") or "image/png" * (given.get("type") == "image")
    if isinstance(given.get("data"), str) and str(kind).startswith("image/"):
        return {"type": "image", "data": given["data"], "mimeType": kind}
    if given.get("type") == "resource":
        with suppress(ValueError):
            return types.EmbeddedResource.model_validate(given).model_dump(by_alias=True, exclude_none=True)
    return _text_block(given)


def _text_block(value: Any) -> Json:
    return {
        "type": "text",
        "text": value if isinstance(value, str) else json.dumps(value, ensure_ascii=False),
    }


def _object(value: Any) -> Json:
    if isinstance(value, str):
        with suppress(ValueError):
            value = loose_json(value)
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value in (None, {}) else [value]


def _texts(given: Json, *keys: str) -> Json:
    return {key: given[key] for key in keys if isinstance(given.get(key), str)}


def _is_true(value: Any) -> bool:
    return value in (True, "true")
