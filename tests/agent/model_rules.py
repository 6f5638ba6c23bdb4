"""What the real model APIs refuse, and how to read a request in either format."""

import base64
import functools
import io
import json
import re

import PIL.Image
from openai.types.responses import FunctionToolParam, ResponseInputItemParam
from pydantic import TypeAdapter, ValidationError


class Malformed(Exception):
    pass


def check_anthropic(body):
    _need(body.get("stream") is True and body.get("max_tokens", 0) > 0, "stream and max_tokens are required")
    _need(not body.keys() & {"temperature", "top_p", "top_k", "tool_choice"}, "unsupported parameter")
    _need(json.dumps(body).count('"cache_control": {') <= 4, "more than four cache breakpoints")
    tools = body.get("tools", [])
    _check_tools([(tool["name"], tool["input_schema"]) for tool in tools])
    _need(not tools or not all(tool.get("defer_loading") for tool in tools), "every tool is deferred")
    roles = [message["role"] for message in body["messages"]]
    _need(roles == (["user", "assistant"] * len(roles))[: len(roles) or 1], "roles must alternate")
    asked, seen = [], set()
    for message in body["messages"]:
        blocks = _blocks(message["content"])
        _need(blocks, "a message is empty")
        answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        _need(sorted(answered) == sorted(asked), "each tool_use needs one tool_result in the next message")
        _need(all(b["type"] == "tool_result" for b in blocks[: len(answered)]), "results must come first")
        asked = [block["id"] for block in blocks if block["type"] == "tool_use"]
        _need(len(set(asked) - seen) == len(asked), "tool_use ids must be unique")
        seen.update(asked)
        for block in blocks:
            _check_block(block, {tool["name"] for tool in tools})
    _need(not asked, "the last tool_use has no result")
    _need(len(json.dumps(body)) <= 32_000_000, "the request is too large")
    pictures = re.findall(r'"data": "([^"]*)"', json.dumps(body))
    _need(len(pictures) <= 100, "too many pictures")
    for data in pictures if len(pictures) > 20 else ():
        _need(max(PIL.Image.open(io.BytesIO(base64.b64decode(data))).size) <= 2000, "too large among many")


def _check_block(block, tool_names):
    match block["type"]:
        case "text":
            _need(block["text"].strip(), "text blocks must not be blank")
        case "thinking":
            _need(block["signature"] == f"signed:{block['thinking']}", "thinking must come back unchanged")
        case "tool_use":
            _need(isinstance(block["input"], dict), "a tool's input must be an object")
        case "image":
            _need(re.fullmatch("image/(png|jpeg|gif|webp)", block["source"]["media_type"]), "image type")
            _need(0 < len(base64.b64decode(block["source"]["data"])) * 4 / 3 <= 5 * 2**20, "image size")
        case "tool_reference":
            _need(block["tool_name"] in tool_names, "a reference to an unknown tool")
        case "tool_result":
            inner = _blocks(block["content"])
            _need(len({b["type"] == "tool_reference" for b in inner}) <= 1, "references must stand alone")
            for part in inner:
                _check_block(part, tool_names)
        case other:
            raise Malformed(f"unknown block {other}")


def check_openai(body):
    _need(body.get("stream") is True and body.get("tools") != [], "stream is required, and tools not empty")
    functions = [tool["function"] for tool in body.get("tools", [])]
    _check_tools([(function["name"], function["parameters"]) for function in functions])
    _need(len(functions) <= 128, "Invalid 'tools': array too long.")
    asked = set()
    for message in body["messages"]:
        if message["role"] == "tool":
            _need(message["tool_call_id"] in asked, "a tool message answers no call")
            _need(isinstance(message["content"], str), "a tool message holds only text")
            asked.remove(message["tool_call_id"])
            continue
        _need(not asked, "each tool call needs a tool message")
        _need(message["content"] or message.get("tool_calls"), "a message is empty")
        _need(message.get("tool_calls") != [], "tool_calls must not be empty")
        for call in message.get("tool_calls", []):
            _need(call["id"] and call["id"] not in asked, "call ids must be unique")
            _need(_is_object(call["function"]["arguments"]), "a call's arguments must be a JSON object")
            asked.add(call["id"])
    _need(not asked and body["messages"][-1]["role"] in ("user", "tool"), "nothing to reply to")


def check_responses(body):
    _need(
        body.get("stream") is True and body.get("store") is False, "this server streams, and stores nothing"
    )
    tools, items = body.get("tools", []), body["input"]
    _check_tools([(tool["name"], tool["parameters"]) for tool in tools])
    _need(all(tool.get("strict") is False for tool in tools), "these schemas do not fit strict mode")
    try:
        _sdk_types().validate_python((tools, items))
    except ValidationError as error:
        raise Malformed(str(error)) from error
    asked = set()
    for item, following in zip(items, [*items[1:], {}], strict=True):
        match item.get("type"):
            case "reasoning":
                _need(
                    item.get("encrypted_content"), "reasoning is not stored, so it must come back encrypted"
                )
                _need(following.get("type") in ("message", "function_call"), "reasoning lacks its next item")
            case "function_call":
                _need(_is_object(item["arguments"]), "a call's arguments must be a JSON object")
                asked.add(item["call_id"])
            case "function_call_output":
                _need(item["call_id"] in asked, "an output answers no call")
                asked.remove(item["call_id"])
    _need(not asked, "each function call needs an output")


@functools.cache
def _sdk_types():
    return TypeAdapter(tuple[list[FunctionToolParam], list[ResponseInputItemParam]])


def _check_tools(tools):
    _need(len({name for name, _ in tools}) == len(tools), "tool names must be unique")
    for name, schema in tools:
        _need(re.fullmatch("[a-zA-Z0-9_-]{1,64}", name), f"bad tool name {name!r}")
        _need(schema.get("type") == "object", f"{name}: the schema must be of an object")
        _need(not schema.keys() & {"anyOf", "oneOf", "allOf"}, f"{name}: a combination at the top level")


def prompt_parts(body):
    """A request as the cache sees it: tools, system and messages in order, without the breakpoints."""

    def plain(part):
        return {key: value for key, value in part.items() if key != "cache_control"}

    parts = [plain(tool) for tool in body.get("tools", []) if not tool.get("defer_loading")]
    parts += map(plain, _blocks(body.get("system", [])))
    if "input" in body:
        return [json.dumps(part) for part in [*parts, body["instructions"], *body["input"]]]
    for message in body["messages"]:
        parts += [message | {"content": None}, *map(plain, _blocks(message["content"] or []))]
    return [json.dumps(part) for part in parts]


def tool_results(body):
    """The text of each tool result in a request, oldest first."""
    texts = [item["output"] for item in body.get("input", []) if "output" in item]
    for message in body.get("messages", []):
        if message["role"] == "tool":
            texts.append(message["content"])
        for block in _blocks(message["content"] or []):
            if block["type"] == "tool_result":
                texts.append("".join(part.get("text", "") for part in _blocks(block["content"])))
    return texts


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _is_object(text):
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


def _need(condition, message):
    if not condition:
        raise Malformed(message)
