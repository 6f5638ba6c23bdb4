"""The ways of putting a catalog before a model. A mode is only a prompt and a set of model-facing tools."""

import functools
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hybrid.agent import prompts
from hybrid.agent.lookup import Lookup
from hybrid.catalog.dialects import modernise
from hybrid.catalog.errors import ArgumentError
from hybrid.catalog.tool import Tool
from hybrid.dispatch.direct import DirectCall
from hybrid.dispatch.job import Job
from hybrid.dispatch.result import Failure, RunResult
from hybrid.session import Session

LANGUAGES = {
    "hybrid": ("python", "csharp"),
    "hybrid-eager": ("python", "csharp"),
    "python": ("python",),
    "csharp": ("csharp",),
    "json": (),
    "json-search": (),
    "skills": (),
}
"""Every mode, with the languages in which it runs scripts."""

_LONGEST_NAME = 64
_SEARCHER = "load_tools"
_STRING = {"type": "string"}
_SEARCH = {"names": {"type": "array", "items": _STRING}, "query": _STRING}

Arguments = dict[str, Any]


@dataclass(frozen=True)
class ModelTool:
    """A tool as the model sees it. `plan` gives the answer, or the job to perform for it."""

    name: str
    description: str
    schema: dict[str, Any]
    plan: Callable[[Arguments], Job | RunResult]
    read_only: bool = False
    deferred: bool = False
    """Whether the model sees it only once a result has loaded it."""


@dataclass(frozen=True)
class Mode:
    prompt: str
    tools: list[ModelTool]


@dataclass(frozen=True, kw_only=True)
class Loaded(RunResult):
    """The result of a search that makes deferred tools visible."""

    names: tuple[str, ...]


def build_mode(name: str, session: Session, languages: Sequence[str]) -> Mode:
    if languages:
        return _scripts(session, languages, eager=name == "hybrid-eager")
    return {"json": _json, "json-search": _json_search, "skills": _skills}[name](session)


def refused(message: str) -> RunResult:
    return RunResult(ok=False, error=Failure("arguments", message), text=message)


def _scripts(session: Session, languages: Sequence[str], *, eager: bool) -> Mode:
    lookup = Lookup(session, languages[0])

    def read(arguments: Arguments) -> RunResult:
        language = str(arguments.get("language") or languages[0]).lower()
        language = {"c#": "csharp", "cs": "csharp", "py": "python"}.get(language, language)
        if language not in ("python", "csharp", "json"):
            raise ArgumentError(f"language must be {' or '.join(map(repr, languages))}, not {language!r}.")
        return _read(session, language, arguments, also=["language"])

    def run(language: str, arguments: Arguments) -> Job:
        _expect(arguments, ["code", "resume"])
        if not isinstance(arguments.get("code"), str):
            raise ArgumentError("give the script as a string, in `code`.")
        return session.script_job(
            arguments["code"], language, resume=arguments.get("resume") in (True, "true", "True")
        )

    choice = {"language": {"type": "string", "enum": list(languages)}} if len(languages) > 1 else {}
    about = prompts.READ_TOOLS if eager else f"{prompts.READ_TOOLS}\n{lookup.index()}"
    tools = [ModelTool("read_tools", about, _object(_SEARCH | choice), read, read_only=True)]
    resuming = {"resume": {"type": "boolean"}} if any(map(_may_last, lookup.tools)) else {}
    for language in languages:
        about = prompts.script_description(language, lookup)
        schema = _object({"code": _STRING} | resuming) | {"required": ["code"]}
        tools.append(ModelTool(f"run_{language}", about, schema, functools.partial(run, language)))
    parts = [prompts.SCRIPTS.format(groups=lookup.topics(), first="" if eager else prompts.READ_FIRST)]
    if len(languages) > 1:
        parts.append(prompts.BOTH_LANGUAGES)
    if eager:
        parts.append(f"All the tools, in Python:\n{lookup.definitions(lookup.tools)}")
    return Mode("\n".join(parts), tools)


def _may_last(tool: Tool) -> bool:
    """Whether a failed script may leave a call of it behind."""
    return tool.effect == "irreversible" or (tool.effect == "undoable" and tool.source is not None)


def _json(session: Session) -> Mode:
    return Mode(prompts.DIRECT_CALLS, list(_direct_tools(session).values()))


def _json_search(session: Session) -> Mode:
    direct = _direct_tools(session)

    def search(arguments: Arguments) -> RunResult:
        found, remarks = Lookup(session, "json").find(*_wanted(arguments))
        names = tuple(direct[tool.name].name for tool in found if tool.name in direct)
        if not names:
            return _read(session, "json", arguments)
        return Loaded(ok=True, text="\n".join([f"Loaded: {' '.join(names)}", *remarks]), names=names)

    about = f"{prompts.LOAD_TOOLS}\n{Lookup(session, 'json').index()}"
    searcher = ModelTool(_SEARCHER, about, _object(_SEARCH), search, read_only=True)
    deferred = [replace(tool, deferred=True) for tool in direct.values()]
    return Mode(prompts.LOAD_FIRST + prompts.DIRECT_CALLS, [searcher, *deferred])


def _skills(session: Session) -> Mode:
    def use(arguments: Arguments) -> Job | RunResult:
        if not arguments.get("tool"):
            return _read(session, "json", arguments, also=["tool", "arguments"])
        _expect(arguments, ["tool", "arguments"])
        return _call(session, str(arguments["tool"]), as_object(arguments.get("arguments")))

    about = f"{prompts.SKILLS}\n{Lookup(session, 'json').index()}"
    schema = _object({"tool": _STRING, "arguments": {"type": "object"}} | _SEARCH)
    return Mode(prompts.DESCRIBE_FIRST + prompts.DIRECT_CALLS, [ModelTool("skills", about, schema, use)])


def direct_names(tools: Sequence[Tool]) -> dict[str, str]:
    """Wire name to the name that providers accept, in the modes "json" and "json-search"."""
    used, names = {_SEARCHER}, {}
    for tool in sorted(tools, key=lambda tool: _acceptable(tool.name) != tool.name):
        name, number = _acceptable(tool.name), 1
        while name in used:
            number += 1
            name = f"{_acceptable(tool.name)[: _LONGEST_NAME - 5]}_{number}"
        used.add(name)
        names[tool.name] = name
    return names


def _direct_tools(session: Session) -> dict[str, ModelTool]:
    tools = session.permitted_tools()
    names = direct_names(tools)
    return {
        tool.name: ModelTool(
            names[tool.name],
            tool.description,
            _acceptable_schema(tool),
            functools.partial(_call, session, tool.name),
            read_only=tool.effect == "read",
        )
        for tool in tools
    }


def _acceptable(name: str) -> str:
    return re.sub(r"[^a-zA-Z0-9_-]", "_", name)[:_LONGEST_NAME]


def _acceptable_schema(tool: Tool) -> dict[str, Any]:
    """Providers refuse a combination at the top of a schema. The gate still enforces it."""
    schema = {k: v for k, v in modernise(tool.input_schema).items() if k not in ("anyOf", "oneOf", "allOf")}
    return schema | {"type": "object", "properties": schema.get("properties", {})}


def _call(session: Session, name: str, arguments: Arguments) -> Job:
    return session.call_job(DirectCall(name, arguments))


def _read(session: Session, language: str, arguments: Arguments, also: Sequence[str] = ()) -> RunResult:
    found, text = Lookup(session, language).read(*_wanted(arguments, also))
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


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties}
