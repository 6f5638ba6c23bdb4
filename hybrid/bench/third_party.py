"""Offers a task's tools as most third-party servers offer theirs: with no result types, and no rollback."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.context import RunContext
from hybrid.catalog.registry import Registry
from hybrid.catalog.source import Source
from hybrid.catalog.tool import Effect, Tool, tool_from_schema
from hybrid.dispatch.result import error_of
from hybrid.executor import Executor


class ThirdParty(Source):
    """Each call is a run of its own on the real registry, so what it changes is committed at once."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._executor = Executor(registry)
        self._catalog: Catalog | None = None
        self._tools: list[Tool] = []

    def list_tools(self) -> Sequence[Tool]:
        if (catalog := self._registry.catalog()) is not self._catalog:
            self._catalog, self._tools = catalog, list(map(self._untyped, catalog))
        return self._tools

    @property
    def instructions(self) -> str:
        return "\n".join(filter(None, self._registry.instructions))

    def describe(self, name: str, language: str) -> str:
        return self._registry.describe(name, language)

    def close(self) -> None:
        self._executor.close()

    def _untyped(self, tool: Tool) -> Tool:
        spec = {"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema}
        effect: Effect | None = "read" if tool.effect == "read" else None
        made = tool_from_schema(
            spec, functools.partial(self._call, tool.name), effect=effect, group=tool.group
        )
        return replace(made, takes_context=True, pinned=tool.pinned, keywords=tool.keywords)

    def _call(self, name: str, arguments: dict[str, Any], context: RunContext) -> Any:
        result = self._executor.run_tool(name, arguments)
        for image in result.images:
            context.show(image)
        if result.error:
            raise error_of(result.error)
        return result.value
