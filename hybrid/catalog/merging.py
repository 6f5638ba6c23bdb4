"""Joins a registry's own tools and those of its sources, whose names may clash."""

from collections import Counter
from dataclasses import replace
from typing import get_args

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.names import python_function
from hybrid.catalog.source import Source
from hybrid.catalog.tool import Effect, Tool


def merge(own: dict[str, Tool], foreign: list[tuple[Source, Tool]]) -> list[Tool]:
    """A source's tools cannot be refused, so those that clash are prefixed with their group.

    A saved script gives way, since adding one must not rename the tool that other scripts call.
    """
    everyone = Counter([*own, *(python_function(tool.name) for _, tool in foreign)])
    real = Counter([*own, *(python_function(tool.name) for _, tool in foreign if not tool.delegates)])
    merged = list(own.values())
    for source, tool in foreign:
        name = tool.name
        if (everyone if tool.delegates else real)[python_function(name)] > 1:
            name = f"{tool.group}_{tool.name}"
            while everyone[python_function(name)]:
                name += "_"
            everyone[python_function(name)] = 1
        merged.append(replace(tool, name=name, original_name=tool.name, source=source))
    if not any(tool.delegates for tool in merged):
        return merged
    named = Catalog(merged)
    return [replace(tool, effect=_effect_through(tool, named)) if tool.delegates else tool for tool in merged]


def _effect_through(delegating: Tool, catalog: Catalog) -> Effect:
    """The strongest effect among the tools that it may call, directly or through others like it."""
    reached, pending = {delegating}, [delegating]
    while pending:
        found = set(filter(None, map(catalog.find, pending.pop().mentions))) - reached
        reached |= found
        pending += found
    effects = [
        e for tool in reached if not tool.delegates for e in (tool.effect, *tool.action_effects.values())
    ]
    return max(effects, key=get_args(Effect).index, default="read")
