"""Generates the C# class `Tools` for a catalog.

No description reaches this source. Wire names appear only inside string literals, escaped to ASCII.
"""

import json
from typing import Any

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.csharp import CSharpStubs, member_names, more_parameter
from hybrid.catalog.tool import Tool
from hybrid.catalog.types import (
    INTEGER,
    NULL,
    NUMBER,
    Array,
    Field,
    Map,
    Record,
    Tuple,
    Type,
    options_of,
    without_null,
)

_HEADER = """\
using System.Collections.Generic;
using static Tools.Types;
using Json = Hybrid.Json;
using __Optional = System.Runtime.InteropServices.OptionalAttribute;
"""


def bindings_source(catalog: Catalog) -> str:
    return _Bindings(catalog).source()


class _Bindings:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._stubs = CSharpStubs(catalog)
        self._records = {
            name: named for name, named in catalog.declarations(catalog).items() if isinstance(named, Record)
        }

    def source(self) -> str:
        shapes = {
            "tools": {tool.name: self._shapes(tool.parameters) for tool in self._catalog},
            "records": {name: self._shapes(record.fields) for name, record in self._records.items()},
        }
        shapes_json = json.dumps(shapes, separators=(",", ":"))
        return "\n".join(
            [
                _HEADER,
                "public static class Tools {",
                f"static readonly global::Hybrid.Runtime.Binder __binder = new({_literal(shapes_json)});",
                *map(self._methods, self._catalog),
                "public static class Types {",
                *(self._class(name, record) for name, record in self._records.items()),
                "}}",
            ]
        )

    def _methods(self, tool: Tool) -> str:
        """Every parameter is an `object`, so the gate alone judges values, as it does for Python."""
        name = self._catalog.csharp_names[tool.name]
        required = {tool.csharp_parameters[p.name]: p.required for p in tool.parameters}
        if more := more_parameter(tool):
            required[more] = False
        parameters = ", ".join(
            f"{'' if needed else '[__Optional] '}object {p}" for p, needed in required.items()
        )
        result = "Json" if tool.result == NULL else self._stubs.type(tool.result)
        call = f"<{result}>({_literal(tool.name)}, new object[] {{ {', '.join(required)} }});"
        return (
            f"public static {result} {name}({parameters}) => __binder.Call{call}\n"
            f"public static global::System.Threading.Tasks.Task<{result}> {name}Async({parameters})"
            f" => __binder.CallAsync{call}"
        )

    def _class(self, name: str, record: Record) -> str:
        spelt = member_names(name, record)
        members = [self._property(spelt[field.name], field) for field in record.fields]
        if 2 <= len(record.fields) <= 4 and all(_is_number(field.type) for field in record.fields):
            members.append(self._vector_constructors(name, record))
        return "\n".join([f"public sealed class {name} : global::Hybrid.ToolRecord {{", *members, "}"])

    def _property(self, name: str, field: Field) -> str:
        type_, key = self._stubs.type(field.type), _literal(field.name)
        if not field.required:
            type_ = type_.removesuffix("?") + "?"
        return f"public {type_} {name} {{ get => base.Get<{type_}>({key}); set => base.Set({key}, value); }}"

    def _vector_constructors(self, name: str, record: Record) -> str:
        """`new Point(1, 2, 3)`, as for any other vector."""
        places = {f"p{place}": field.name for place, field in enumerate(record.fields)}
        parameters = ", ".join(f"object {parameter}" for parameter in places)
        stores = " ".join(f"base.Set({_literal(key)}, {parameter});" for parameter, key in places.items())
        return f"public {name}() {{ }} public {name}({parameters}) {{ {stores} }}"

    def _shapes(self, fields: list[Field]) -> dict[str, Any]:
        return {field.name: self._shape(field.type) for field in fields}

    def _shape(self, type_: Type) -> dict[str, Any] | None:
        """The description that `Shape.cs` reads."""
        shape: dict[str, Any] = {}
        for option in options_of(type_):
            match option:
                case Array(item):
                    shape["items"] = shape.get("items") or self._shape(item)
                case Tuple():
                    shape.setdefault("items", None)
                case Map(value):
                    shape["values"] = self._shape(value)
                case Record():
                    shape.setdefault("records", []).append(self._catalog.type_names[option])
        return shape or None


def _is_number(type_: Type) -> bool:
    return without_null(type_) in (NUMBER, INTEGER)


def _literal(text: str) -> str:
    """Every escape that JSON uses means the same in C#."""
    return json.dumps(text)
