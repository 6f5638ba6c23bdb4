"""Renders tools as C# signatures."""

from collections.abc import Sequence

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.names import OBJECT_MEMBERS, pascal_case, spell_apart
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
    options_of,
    without_null,
)

_SCALARS = {"string": "string", "integer": "long", "number": "double", "boolean": "bool"}
_CHOICES = {str: "string", int: "long", float: "double", bool: "bool"}
_UNTYPED = "Json"


class CSharpStubs:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def render(self, tools: Sequence[Tool]) -> str:
        types = [self._declare(name, named) for name, named in self._catalog.declarations(tools).items()]
        return "\n\n".join([*types, *map(self._method, tools)])

    def type(self, type_: Type) -> str:
        bare = without_null(type_)
        name = self._bare_type(bare)
        return name + "?" if NULL in options_of(type_) and name != _UNTYPED else name

    def _bare_type(self, type_: Type) -> str:
        match type_:
            case Scalar(kind):
                return _SCALARS.get(kind, _UNTYPED)
            case Choice(values):
                kinds = {_CHOICES.get(type(value), _UNTYPED) for value in values if value is not None}
                return kinds.pop() if len(kinds) == 1 else _UNTYPED
            case Record():
                return self._catalog.type_names[type_]
            case Array(item):
                return self.type(item) + "[]"
            case Tuple():
                return _UNTYPED + "[]"
            case Map(value) if self.type(value) != _UNTYPED:
                return f"Dictionary<string, {self.type(value)}>"
        kinds = {self._bare_type(option) for option in options_of(type_) if option is not type_}
        return kinds.pop() if len(kinds) == 1 else _UNTYPED

    def _method(self, tool: Tool) -> str:
        spelt = tool.csharp_parameters
        said = {spelt[p.name]: self._note(p, parameter_note(p)) for p in tool.parameters}
        notes = [f"{name}: {note}" for name, note in said.items() if note]
        parameters = ", ".join(self._parameter(spelt[p.name], p) for p in tool.parameters)
        if more := more_parameter(tool):
            parameters += f"{', ' * bool(parameters)}{_UNTYPED} {more} = default"
            notes.append(f"{more}: An object with any further arguments.")
        result = "void" if tool.result == NULL else self.type(tool.result)
        comments = [f"// {line}" for line in [*lines_of(tool.description), *notes]]
        return "\n".join([*comments, f"{result} {self._catalog.csharp_names[tool.name]}({parameters});"])

    def _parameter(self, name: str, parameter: Field) -> str:
        declared = f"{self.type(parameter.type)} {name}"
        if parameter.required:
            return declared
        if isinstance(parameter.default, str | int | float):
            return f"{declared} = {json_literal(parameter.default)}"
        nullable = parameter.default is None and NULL in options_of(parameter.type)
        return f"{declared} = {'null' if nullable else 'default'}"

    def _declare(self, name: str, named: Named) -> str:
        if isinstance(named, Choice):
            return _commented(f"// {name}: {_one_of(named)}", one_line(named.description))
        spelt = member_names(name, named)
        lines = [_commented(f"class {name} {{", one_line(named.description))]
        for field in named.fields:
            type_ = self.type(field.type)
            if not field.required and type_ != _UNTYPED:
                type_ = type_.removesuffix("?") + "?"
            note = self._note(field, one_line(field.description))
            lines.append(_commented(f"    {type_} {spelt[field.name]};", note))
        return "\n".join([*lines, "}"])

    def _note(self, field: Field, description: str) -> str:
        """The description, and what the C# type leaves unsaid."""
        notes = [description, *self._unsaid(field.type)]
        if isinstance(field.default, list | dict) and field.default:
            notes.append(f"Default {json_literal(field.default)}.")
        return " ".join(filter(None, notes))

    def _unsaid(self, type_: Type) -> list[str]:
        match without_null(type_):
            case Choice(title="") as choice:
                return [f"One of {_one_of(choice)}."]
            case Choice() as choice:
                return [f"A {self._catalog.type_names[choice]}."]
            case Array(item, length):
                return [f"{length} items." if length else "", *self._unsaid(item)]
            case Tuple(items):
                return [f"[{', '.join(map(self.type, items))}]"]
            case bare if len(options := options_of(bare)) > 1:
                kinds = dict.fromkeys("object" if isinstance(o, Map) else self.type(o) for o in options)
                details = [note for option in options for note in self._unsaid(option)]
                return [f"({' or '.join(kinds)})" if len(kinds) > 1 else "", *details]
        return []


def more_parameter(tool: Tool) -> str | None:
    """C# has no `**kwargs`, so a tool that takes arguments beyond those it names gets one more parameter."""
    taken = tool.csharp_parameters.values()
    return spell_apart(["more"], str, taken)["more"] if tool.signature.open else None


def member_names(type_name: str, record: Record) -> dict[str, str]:
    """Wire name to C# name for the fields of `record`. No member may be named like its class."""
    wires = (field.name for field in record.fields)
    return spell_apart(wires, pascal_case, taken=[type_name, *OBJECT_MEMBERS])


def _one_of(choice: Choice) -> str:
    return " | ".join(map(json_literal, choice.values))


def _commented(code: str, comment: str) -> str:
    return f"{code} // {comment}" if comment else code
