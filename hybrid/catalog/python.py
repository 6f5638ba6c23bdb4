"""Renders tools as Python stubs."""

from collections.abc import Sequence
from typing import Any

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.names import python_parameter, spell_apart
from hybrid.catalog.prose import json_literal, lines_of, one_line, parameter_note
from hybrid.catalog.tool import Tool
from hybrid.catalog.types import (
    NULL,
    Array,
    Choice,
    Field,
    Map,
    Named,
    Record,
    Scalar,
    Tuple,
    Type,
    Union,
    options_of,
)

_SCALARS = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "null": "None",
    "any": "Any",
}


class PythonStubs:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def render(self, tools: Sequence[Tool]) -> str:
        types = [self._declare(name, named) for name, named in self._catalog.declarations(tools).items()]
        return "\n\n".join([*types, *map(self._function, tools)])

    def _function(self, tool: Tool) -> str:
        spelt = tool.python_parameters
        parameters = [f"{spelt[p.name]}: {self._type(p.type)}{_default(p)}" for p in tool.parameters]
        if tool.signature.open:
            parameters.append("**" + spell_apart(["more"], str, taken=spelt.values())["more"])
        name = self._catalog.python_names[tool.name]
        head = f"def {name}({', '.join(parameters)}) -> {self._type(tool.result)}:"
        notes = [f"{spelt[p.name]}: {note}" for p in tool.parameters if (note := parameter_note(p))]
        text = "\n    ".join([*lines_of(tool.description), *notes])
        return f'{head}\n    """{_escape(text)}"""' if text else f"{head} ..."

    def _declare(self, name: str, named: Named) -> str:
        if isinstance(named, Choice):
            return _commented(f"{name} = {_literal_type(named)}", named.description)
        lines = [_commented(f"class {name}(TypedDict):", named.description)]
        lines += ["    " + self._field(field) for field in named.fields]
        if not any(_is_attribute(field) for field in named.fields):
            lines.append("    ...")
        return "\n".join(lines)

    def _field(self, field: Field) -> str:
        type_ = self._type(field.type)
        if not field.required:
            type_ = f"NotRequired[{type_}]"
        name = field.name if _is_attribute(field) else f"# r[{json_literal(field.name)}]"
        return _commented(f"{name}: {type_}", field.description)

    def _type(self, type_: Type) -> str:
        match type_:
            case Scalar(kind):
                return _SCALARS[kind]
            case Choice(title=""):
                return _literal_type(type_)
            case Choice() | Record():
                return self._catalog.type_names[type_]
            case Array(item, length) if length in (2, 3, 4):
                return f"tuple[{', '.join([self._type(item)] * length)}]"
            case Array(item):
                return f"list[{self._type(item)}]"
            case Tuple(items):
                return f"tuple[{', '.join(map(self._type, items))}]"
            case Map(value):
                return f"dict[str, {self._type(value)}]"
            case Union(options):
                return " | ".join(dict.fromkeys(map(self._type, options)))


def _is_attribute(field: Field) -> bool:
    """Whether `r.name` reads it. A dict's method of that name wins, except over an object named `values`."""
    name = field.name
    is_free = not hasattr(dict, name) or (name == "values" and isinstance(field.type, Map | Record))
    return python_parameter(name) == name and is_free and not name.startswith("__")


def _default(parameter: Field) -> str:
    if parameter.required:
        return ""
    if parameter.default is None and NULL not in options_of(parameter.type):
        return " = ..."
    return f" = {_literal(_shortest(parameter.default))}"


def _shortest(value: Any) -> Any:
    """The type already says `float`, so `[0, 0, 0]` says as much as `[0.0, 0.0, 0.0]`."""
    if isinstance(value, list):
        return list(map(_shortest, value))
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e6 else value


def _literal(value: Any) -> str:
    return json_literal(value) if isinstance(value, str) else repr(value)


def _literal_type(choice: Choice) -> str:
    return f"Literal[{', '.join(map(_literal, choice.values))}]"


def _commented(code: str, comment: str) -> str:
    return f"{code}  # {one_line(comment)}" if one_line(comment) else code


def _escape(text: str) -> str:
    text = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    return text + " " if text.endswith('"') else text
