"""What is known of a saved script's function, whichever language it is in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from hybrid.catalog.schema import Schema


@dataclass(frozen=True)
class SavedFunction:
    name: str
    """The name of its tool."""
    description: str
    inputs: Schema
    outputs: Schema | None
    mentions: frozenset[str]
    """The names that it calls, among which are its tools."""
    script_for: Callable[[Mapping[str, Any]], str]
    """The file's code, followed by a call that takes these arguments from `args`. No value is written out."""

    @property
    def parameters(self) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "type": schema.get("type", "any"),
                "required": name in self.inputs["required"],
                "default": schema.get("default"),
            }
            for name, schema in self.inputs["properties"].items()
        ]


@dataclass(frozen=True)
class Preview:
    """A script as it would be saved."""

    code: str
    parameters: list[dict[str, Any]]
    """Each has its `name`, its JSON `type`, whether it is `required`, and its `default`."""


def object_schema(properties: Mapping[str, Schema], required: list[str]) -> Schema:
    return {"type": "object", "properties": dict(properties), "required": required}


def array_schema(item: Schema, length: int | None = None) -> Schema:
    sized = {} if length is None else {"minItems": length, "maxItems": length}
    return {"type": "array", "items": item, **sized}


def nullable(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]} if schema else {}
