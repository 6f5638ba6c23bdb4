"""A tool that switches on a parameter has actions: each has its own effect, and can be shown alone."""

import glob
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from hybrid.catalog.rules import Rule
from hybrid.catalog.schema import resolve
from hybrid.catalog.tool import Effect, Tool

_ITEM = re.compile(r"(?P<indent>\s*)(?:[-*•]|\d+\.)?\s*[`'\"*]*(?P<name>[\w.-]+)[`'\"*]*\s*(?:[(:—]|- )")


def with_effects(tool: Tool, names: Sequence[str], rules: Iterable[tuple[str, Effect]]) -> Tool:
    """`tool`, where it and each of its actions has the effect of the first rule that matches."""
    matchers = [(Rule(pattern, wide=True), effect) for pattern, effect in rules]

    def effect_of(action: str) -> Effect:
        return next((effect for rule, effect in matchers if rule.matches(names, action)), tool.effect)

    effects = {glob.escape(action): effect_of(action) for action in tool.actions}
    if tool.switch and not tool.actions:  # any text may come, so the rules themselves must be kept
        for rule, effect in matchers:
            head, colon, tail = (pattern := rule.globs[0]).rpartition(":")
            if rule.matches(names):
                effects.setdefault("*", effect)
            elif any(fnmatchcase(name, head) for name in names) if colon else pattern.startswith("*"):
                effects.setdefault(tail, effect)
    same = set(effects.values())
    effect = next(iter(same)) if tool.actions and len(same) == 1 else effect_of("")
    return replace(tool, effect=effect, action_effects=effects, concurrent={effect, *same} == {"read"})


def narrowed(tool: Tool, action: str) -> Tool | None:
    """`tool` as if it had only this action, as far as its schema and description tell. None if it has not."""
    switch, schema = tool.switch, tool.input_schema
    passage = _passage(tool, action)
    if switch is None or not (action in tool.actions or (passage and not tool.actions)):
        return None
    properties, required = dict(schema.get("properties", {})), list(schema.get("required", ()))
    for part in _parts_for(schema, switch.name, action):
        properties |= part.get("properties", {})
        required += part.get("required", ())
    shared = {key: value for key, value in schema.items() if key not in ("oneOf", "anyOf", "allOf")}
    own = {"properties": properties | {switch.name: {"const": action}}, "required": [switch.name, *required]}
    return replace(tool, input_schema=shared | own, description=passage or tool.description)


def _parts_for(schema: dict[str, Any], switch: str, action: str) -> Iterable[dict[str, Any]]:
    """The alternatives, and the `then` of the conditions, that hold for this action."""
    for key in ("oneOf", "anyOf", "allOf"):
        for part in schema[key] if isinstance(schema.get(key), list) else ():
            if isinstance(part, dict) and isinstance(part.get("$ref"), str):
                part = resolve(schema, part["$ref"])
            if isinstance(part, dict):
                choice = _at(part.get("if", part), "properties", switch)
                if not choice or action == choice.get("const") or action in choice.get("enum", ()):
                    yield _at(part, "then") if "if" in part else part


def _at(schema: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        schema = schema.get(key) if isinstance(schema, dict) else None
    return schema if isinstance(schema, dict) else {}


def _passage(tool: Tool, action: str) -> str:
    """The description without the items of its list that are about other actions. Empty if it has no list."""
    kept, found, other_indent = [], False, None
    for line in tool.description.splitlines():
        if other_indent is not None and len(line) - len(line.lstrip()) > other_indent and line.strip():
            continue  # the rest of another action's item
        other_indent, item = None, _ITEM.match(line)
        if item and item["name"] == action:
            found = True
        elif item and (item["name"] in tool.actions if tool.actions else _is_bulleted(item)):
            other_indent = len(item["indent"])
            continue
        kept.append(line)
    headless = re.sub(r"(?m)^.*:\n(?=\n|\Z)", "", "\n".join(kept) + "\n")  # a heading with nothing left below
    return headless.strip() if found else ""


def _is_bulleted(item: re.Match[str]) -> bool:
    return item[0].lstrip().startswith(("-", "*", "•")) and item["name"].islower()
