"""The tools that a model sees, and how its uses of them become answers or runs."""

import functools
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hybrid.catalog.dialects import modernise
from hybrid.catalog.errors import ArgumentError
from hybrid.catalog.tool import Tool
from hybrid.dispatch.result import Failure, RunResult
from hybrid.dispatch.run import Run
from hybrid.executor import Executor
from hybrid.present import prompts
from hybrid.present.lookup import Lookup

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_LONGEST_NAME = 64
_STRING = {"type": "string"}
_SEARCH = {"names": {"type": "array", "items": _STRING}, "query": _STRING}

Arguments = dict[str, Any]
LookupIn = Callable[[str], Lookup]
"""Gives the tools as they are now, in a language."""


@dataclass(frozen=True)
class ModelTool:
    """A tool as the model sees it. `plan` gives the answer, or the run to perform for it."""

    name: str
    description: str
    schema: dict[str, Any]
    plan: Callable[[Arguments], Run | RunResult]
    read_only: bool = False
    deferred: bool = False
    """Whether the model sees it only once a result has loaded it."""
    mcp_description: str = ""
    """Takes the place of a description that some MCP clients would cut."""
    dialect: str = ""
    """The `$schema` that an MCP client is told of. Providers have no use for it."""


@dataclass(frozen=True, kw_only=True)
class Loaded(RunResult):
    """The result of a search that makes deferred tools visible."""

    names: tuple[str, ...]


def refused(message: str) -> RunResult:
    return RunResult(ok=False, error=Failure("arguments", message), text=message)


def direct_tools(executor: Executor, tools: Sequence[Tool], reserved: Sequence[str]) -> dict[str, ModelTool]:
    """By their names in the catalog. The model's names for them are ones that every provider accepts."""
    used, made = set(reserved), {}
    for tool in sorted(tools, key=lambda tool: _acceptable(tool.name) != tool.name):
        name, number = _acceptable(tool.name), 1
        while name in used:
            number += 1
            name = f"{_acceptable(tool.name)[: _LONGEST_NAME - 5]}_{number}"
        used.add(name)
        plan = functools.partial(executor.plan_call, tool.name)
        dialect = _DIALECT if "$schema" in tool.input_schema else ""
        reads = tool.effect == "read"
        made[tool.name] = ModelTool(name, tool.description, _schema_of(tool), plan, reads, dialect=dialect)
    return {tool.name: made[tool.name] for tool in tools}


def script_tool(executor: Executor, language: str, description: str, *, resumable: bool) -> ModelTool:
    def plan(arguments: Arguments) -> Run:
        _expect(arguments, ["code", "resume"])
        if not isinstance(arguments.get("code"), str):
            raise ArgumentError("give the script as a string, in `code`.")
        resume = arguments.get("resume") in (True, "true", "True")
        return executor.plan(arguments["code"], language, resume=resume)

    properties = {"code": _STRING} | ({"resume": {"type": "boolean"}} if resumable else {})
    return ModelTool(f"run_{language}", description, _object(properties) | {"required": ["code"]}, plan)


def reading_tool(lookup_in: LookupIn, languages: Sequence[str], *, indexed: bool) -> ModelTool:
    def plan(arguments: Arguments) -> RunResult:
        language = str(arguments.get("language") or languages[0]).lower()
        language = {"c#": "csharp", "cs": "csharp", "py": "python"}.get(language, language)
        if language not in ("python", "csharp", "json"):
            raise ArgumentError(f"language must be {' or '.join(map(repr, languages))}, not {language!r}.")
        return _read(lookup_in(language), arguments, also=["language"])

    choice = {"language": {"type": "string", "enum": list(languages)}} if len(languages) > 1 else {}
    about, short = _with_index(prompts.READ_TOOLS, lookup_in(languages[0]) if indexed else None)
    return ModelTool("read_tools", about, _object(_SEARCH | choice), plan, True, mcp_description=short)


def loading_tool(lookup_in: LookupIn, direct: Mapping[str, ModelTool]) -> ModelTool:
    def plan(arguments: Arguments) -> RunResult:
        lookup = lookup_in("json")
        found, remarks = lookup.find(*_wanted(arguments))
        names = tuple(direct[tool.name].name for tool in found if tool.name in direct)
        if not names:
            return _read(lookup, arguments)
        return Loaded(ok=True, text="\n".join([f"Loaded: {' '.join(names)}", *remarks]), names=names)

    about, short = _with_index(prompts.LOAD_TOOLS, lookup_in("json"))
    return ModelTool("load_tools", about, _object(_SEARCH), plan, True, mcp_description=short)


def proxy_tool(executor: Executor, lookup_in: LookupIn) -> ModelTool:
    def plan(arguments: Arguments) -> Run | RunResult:
        if not arguments.get("tool"):
            return _read(lookup_in("json"), arguments, also=["tool", "arguments"])
        _expect(arguments, ["tool", "arguments"])
        return executor.plan_call(str(arguments["tool"]), as_object(arguments.get("arguments")))

    about, short = _with_index(prompts.SKILLS, lookup_in("json"))
    schema = _object({"tool": _STRING, "arguments": {"type": "object"}} | _SEARCH)
    return ModelTool("skills", about, schema, plan, mcp_description=short)


def as_object(arguments: object) -> Arguments:
    """A call's arguments, which some providers and models give as JSON text."""
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments) if arguments.strip() else None
        except (ValueError, RecursionError) as error:
            raise ArgumentError(f"the arguments are not valid JSON: {error}.") from None
    if not isinstance(arguments, Mapping | None):
        raise ArgumentError("the arguments must be a JSON object.")
    return dict(arguments or {})


def _with_index(about: str, lookup: Lookup | None) -> tuple[str, str]:
    """The description, and the one for MCP."""
    if lookup is None:
        return about, ""
    return f"{about}\n{lookup.index()}", f"{about}\n{lookup.index(prompts.CLIENT_CUT - len(about) - 1)}"


def _acceptable(name: str) -> str:
    return re.sub(r"[^a-zA-Z0-9_-]", "_", name)[:_LONGEST_NAME]


def _schema_of(tool: Tool) -> dict[str, Any]:
    """Providers refuse a combination at the top of a schema. The gate still enforces it."""
    schema = {k: v for k, v in modernise(tool.input_schema).items() if k not in ("anyOf", "oneOf", "allOf")}
    return schema | {"type": "object", "properties": schema.get("properties", {})}


def _read(lookup: Lookup, arguments: Arguments, also: Sequence[str] = ()) -> RunResult:
    found, text = lookup.read(*_wanted(arguments, also))
    return RunResult(ok=True, text=text) if found else refused(text)


def _wanted(arguments: Arguments, also: Sequence[str] = ()) -> tuple[list[str], str]:
    _expect(arguments, [*_SEARCH, *also])
    names, query = arguments.get("names") or [], arguments.get("query") or ""
    if isinstance(names, str):  # one name, several, or a list that a client has turned into text
        names = re.findall(r"""[^\s,\[\]"']+""", names)
    if not isinstance(names, list) or not all(isinstance(text, str) for text in [*names, query]):
        raise ArgumentError("`names` must be a list of strings, and `query` a string.")
    return names, query.strip()


def _expect(arguments: Arguments, known: Sequence[str]) -> None:
    for name, value in arguments.items():
        if name not in known and value is not None:
            raise ArgumentError(f"there is no parameter {name!r}; it takes {', '.join(known)}.")


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties}
