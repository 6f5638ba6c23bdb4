"""Reads the almost-JSON that hand-written servers send, and the JSON-RPC messages in it."""

import json
import re
from contextlib import suppress
from typing import Any

from mcp import types

DEEPEST = 190
"""The SDK's parser stops at 200 levels."""
TOO_DEEP = "[too deeply nested for Hybrid]"
"""Stands in for each part of a message that lies deeper."""

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]|-?\b(?:inf|nan)\b', re.DOTALL)
_NUMBERS = {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN", "-nan": "NaN"}
_SURROGATE = re.compile("[\ud800-\udfff]")
_START = re.compile(r'\{\s*"(?:jsonrpc|id|result)"\s*:')


def loose_json(text: str) -> Any:
    """Like `json.loads`, but it takes `inf`, `nan`, raw control characters and half an emoji."""
    kept, depth, position = [], 0, 0
    for token in _TOKEN.finditer(text):
        word = token[0]
        if word in "[{" and (depth := depth + 1) == DEEPEST + 1:
            kept.append(f'{text[position : token.start()]}"{TOO_DEEP}"')
        elif word in "]}" and (depth := depth - 1) == DEEPEST:
            position = token.end()
        elif word in _NUMBERS and depth <= DEEPEST:
            kept.append(text[position : token.start()] + _NUMBERS[word])
            position = token.end()
    if depth > DEEPEST:
        raise ValueError("its brackets are not closed")
    value = json.loads("".join(kept) + text[position:], strict=False)
    return json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))


def is_too_deep(value: Any) -> bool:
    return TOO_DEEP in json.dumps(value)


def read_message(text: str) -> types.JSONRPCMessage | None:
    """None for what is no message, such as a line of a log. A reply that cannot be read becomes an error."""
    with suppress(ValueError):
        return types.jsonrpc_message_adapter.validate_json(text, by_name=False)
    text = text.strip().removeprefix("\ufeff")
    if not (start := _START.search(text)):
        return None
    whole = text.startswith("{")  # or else it follows output that lacked its line break
    try:
        given = loose_json(text if whole else text[start.start() :])
        is_reply = "method" not in given and (
            "jsonrpc" in given or given.keys() - {"result", "error"} == {"id"}
        )
        if is_reply:
            return _reply(given)
        if whole and "jsonrpc" in given:
            return types.jsonrpc_message_adapter.validate_python(given | {"jsonrpc": "2.0"}, by_name=False)
    except ValueError as error:
        if whole and (start.start() == 0 or '"jsonrpc"' in text) and '"method"' not in text[:80]:
            return _error(None, f"its reply cannot be read: {str(error).splitlines()[0]}")
    return None


def whole_number(value: Any) -> Any:
    """GDScript reads every JSON number as a float, and so echoes the id 2 as 2.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _reply(given: dict[str, Any]) -> types.JSONRPCMessage:
    request = whole_number(given.get("id"))
    if error := given.get("error"):
        details = error if isinstance(error, dict) else {"message": error}
        code = whole_number(details.get("code"))
        message = str(details.get("message") or error)
        return _error(request, message, code if type(code) is int else types.INTERNAL_ERROR)
    if "result" not in given:
        return _error(request, "its reply has neither a result nor an error")
    result = given["result"]
    if not isinstance(result, dict):
        result = (
            {} if result is None else {"content": result if isinstance(result, str) else json.dumps(result)}
        )
    if "tools" not in result and is_too_deep(result):  # of a list of tools, only the deep ones are lost
        return _error(request, f"its reply is nested more than {DEEPEST} levels deep")
    return types.JSONRPCResponse(jsonrpc="2.0", id=request, result=result)


def _error(request: Any, message: str, code: int = types.PARSE_ERROR) -> types.JSONRPCError:
    return types.JSONRPCError(jsonrpc="2.0", id=request, error=types.ErrorData(code=code, message=message))
