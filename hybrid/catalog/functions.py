"""Makes a tool of a typed Python function."""

import contextlib
import functools
import inspect
import typing
import weakref
from collections.abc import Callable
from typing import Annotated, Any, NotRequired, cast

import docstring_parser
from pydantic import ConfigDict, PydanticUserError, TypeAdapter
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import PydanticSerializationError, to_jsonable_python
from typing_extensions import TypedDict

from hybrid.catalog.context import RunContext
from hybrid.catalog.hints import type_hints
from hybrid.catalog.schema import Schema
from hybrid.catalog.tool import Effect, Tool, TypedFunction

_EMPTY = inspect.Parameter.empty


_known: "weakref.WeakKeyDictionary[object, dict[object, TypedFunction]]" = weakref.WeakKeyDictionary()


class _SchemaForModels(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        """Pydantic repeats each field's name as a title, which costs tokens and says nothing."""
        return False

    def enum_schema(self, schema: Any) -> Schema:
        """Numbers mean nothing without their names."""
        described = super().enum_schema(schema)
        if names := [f"{m.value} {m.name}" for m in schema["members"] if not isinstance(m.value, str)]:
            described["description"] = f"{described.get('description', '')} {', '.join(names)}".strip()
        return described


def tool_from_function(
    function: Callable[..., Any],
    *,
    name: str | None,
    effect: Effect,
    group: str,
    concurrent: bool,
    main_thread: bool,
    keywords: str = "",
    pinned: bool = False,
) -> Tool:
    original = function
    bound: set[str] = set()
    while isinstance(original, functools.partial):
        bound |= set(original.keywords)
        original = original.func
    name = name or getattr(original, "__name__", "")
    if not name or name == "<lambda>":
        raise ValueError(f"{function!r} has no name: pass name=")
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name not in bound]
    declared = original if inspect.isroutine(original) else type(original).__call__
    typed = _typed_function(name, parameters, declared, inspect.getdoc(original) or "")
    options = effect, group, concurrent, main_thread, function, typed, keywords, pinned
    return Tool(name, typed.description, typed.inputs, typed.outputs or None, *options)


def _typed_function(
    name: str, parameters: list[inspect.Parameter], declared: Callable[..., Any], documentation: str
) -> TypedFunction:
    """This takes milliseconds, so it is kept for when the same method is registered for another object."""
    source = inspect.unwrap(getattr(declared, "__func__", declared))
    known = _known.setdefault(source, {}) if inspect.isfunction(source) else {}
    key = (*map(str, parameters), documentation)
    if key not in known:
        hints = type_hints(name, declared)
        context = next((p.name for p in parameters if hints.get(p.name) is RunContext), "")
        parameters = [parameter for parameter in parameters if parameter.name != context]
        try:
            arguments, result = (
                _arguments_adapter(name, parameters, hints),
                TypeAdapter(hints.get("return", Any)),
            )
            inputs = arguments.json_schema(schema_generator=_SchemaForModels)
            outputs = result.json_schema(mode="serialization", schema_generator=_SchemaForModels)
        except PydanticUserError as error:
            raise TypeError(f"{name}: its types cannot be described as JSON. {error.message}") from error
        docstring = docstring_parser.parse(documentation)
        _annotate(inputs, parameters, {p.arg_name: p.description or "" for p in docstring.params})
        description = (docstring.description or "").strip()
        if docstring.returns and docstring.returns.description:
            description += f"\nReturns: {docstring.returns.description}"
        known[key] = TypedFunction(arguments, result, description, inputs, outputs, context)
    return known[key]


def _arguments_adapter(
    name: str, parameters: list[inspect.Parameter], hints: dict[str, Any]
) -> TypeAdapter[dict[str, Any]]:
    """A TypedDict rather than a model, since it leaves out what the caller left out."""
    fields: dict[str, Any] = {}
    for parameter in parameters:
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.VAR_POSITIONAL):
            raise TypeError(f"{name}: tools take named arguments, so {parameter} cannot be a parameter")
        if parameter.kind is parameter.VAR_KEYWORD:
            continue
        hint = hints.get(parameter.name, Any)
        if isinstance(parameter.default, FieldInfo):
            hint = Annotated[hint, parameter.default]
        elif parameter.default is None:
            hint = typing.Optional[hint]  # noqa: UP045 - `|` fails on some typing forms
        required = parameter.default is _EMPTY or isinstance(parameter.default, FieldInfo)
        fields[parameter.name] = hint if required else NotRequired[hint]
    arguments = cast(Any, TypedDict)("Arguments", fields)
    takes_more = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    arguments.__pydantic_config__ = ConfigDict(extra="allow" if takes_more else "forbid")
    return TypeAdapter(arguments)


def _annotate(schema: Schema, parameters: list[inspect.Parameter], descriptions: dict[str, str]) -> None:
    schema.pop("title", None)
    for parameter in parameters:
        if (part := schema["properties"].get(parameter.name)) is None:
            continue
        if descriptions.get(parameter.name):
            part.setdefault("description", " ".join(descriptions[parameter.name].split()))
        if parameter.default is not _EMPTY and not isinstance(parameter.default, FieldInfo):
            with contextlib.suppress(PydanticSerializationError):  # a private marker for "not given"
                part["default"] = to_jsonable_python(parameter.default)
