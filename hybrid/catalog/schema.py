"""Reads a JSON Schema into the type tree."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from hybrid.catalog.names import pascal_case
from hybrid.catalog.types import ANY, Array, Choice, Field, Map, Record, Scalar, Tuple, Type, union_of

Schema = dict[str, Any]

_SCALARS = ("string", "integer", "number", "boolean", "null")
_TEXT_FORMATS = ("date-time", "date", "time", "duration", "uuid", "uri", "email")
_TYPE_LIMIT = 2**31 - 1
"""A bound this far out is only the range of the server's number type."""


def read_type(schema: Schema, title: str) -> Type:
    """The type that `schema` describes. Records with no name of their own get one made from `title`."""
    return _Reader(schema).read(schema, title)


def read_parameters(schema: Schema, title: str) -> Record:
    """A tool's parameters. Alternatives at the top become optional parameters of the one signature."""
    reader = _Reader(schema)
    schema = reader.flatten(schema)
    properties = dict(schema.get("properties", {}))
    for branch in _branches(schema):
        for name, part in reader.flatten(branch).get("properties", {}).items():
            properties[name] = {"anyOf": [properties[name], part]} if name in properties else part
    fields = reader.fields({**schema, "properties": properties}, title)
    unspecified = not fields and "properties" not in schema and "additionalProperties" not in schema
    return Record(title, fields=fields, open=unspecified or _is_open(schema))


class _Reader:
    def __init__(self, root: Schema) -> None:
        self._root = root
        self._references: dict[str, Type] = {}
        self._merged: dict[int, tuple[Schema, Type]] = {}  # by id, and kept so that the id stays its own

    def read(self, schema: Any, title: str, reference: str | None = None) -> Type:
        if not isinstance(schema, dict):
            return ANY
        if "$ref" in schema and "properties" not in schema:
            return self._follow(schema["$ref"], title)
        if len(schema.get("allOf", ())) == 1 and "properties" not in schema:
            return self.read(schema["allOf"][0], title)
        if "$ref" not in schema and "allOf" not in schema:
            return self._read_flat(self.flatten(schema), title, reference)
        if id(schema) not in self._merged:  # what is merged in may hold this very part again
            self._merged[id(schema)] = schema, ANY
            self._merged[id(schema)] = schema, self._read_flat(self.flatten(schema), title, reference)
        return self._merged[id(schema)][1]

    def _read_flat(self, schema: Schema, title: str, reference: str | None) -> Type:
        if "const" in schema:
            return Choice((schema["const"],))
        if "enum" in schema:
            return Choice(tuple(schema["enum"]), title if reference else "", schema.get("description", ""))
        if _branches(schema) and "properties" not in schema:
            shared = {key: schema[key] for key in ("type", "items") if key in schema}
            return union_of(self.read(shared | _as_dict(branch), title) for branch in _branches(schema))
        return union_of([self._read_as(kind, schema, title, reference) for kind in _kinds(schema)])

    def flatten(self, schema: Any, seen: frozenset[str] = frozenset()) -> Schema:
        """`schema` with what its `$ref` and `allOf` say merged in."""
        schema = _as_dict(schema)
        parts = list(schema.get("allOf", ()))
        if (reference := schema.get("$ref")) and reference not in seen:
            parts.append(resolve(self._root, reference))
            seen |= {reference}
        merged = {key: value for key, value in schema.items() if key not in ("allOf", "$ref")}
        for part in (self.flatten(part, seen) for part in parts):
            if "properties" in part:
                merged["properties"] = part["properties"] | merged.get("properties", {})
            merged["required"] = [*part.get("required", ()), *merged.get("required", ())]
            merged = part | merged
        return merged

    def fields(self, schema: Schema, title: str) -> list[Field]:
        required = [name for name in schema.get("required", ()) if isinstance(name, str)]
        properties = schema.get("properties", {})
        properties = properties | {name: {} for name in required if name not in properties}
        return [
            Field(
                name,
                self.read(part, title + pascal_case(name)),
                name in required,
                _describe(_as_dict(part)),
                _as_dict(part).get("default"),
            )
            for name, part in properties.items()
        ]

    def _read_as(self, kind: Any, schema: Schema, title: str, reference: str | None) -> Type:
        if kind in _SCALARS:
            return Scalar(kind)
        if kind == "array":
            return self._read_array(schema, title)
        if not schema.get("properties"):
            return Map(self.read(schema.get("additionalProperties"), title + "Value"))
        if re.fullmatch(r"[A-Z]\w*", schema.get("title", "")) and not reference:
            title = schema["title"]
        record = Record(title, schema.get("description", ""), open=_is_open(schema))
        if reference:
            self._references[reference] = record
        record.fields = self.fields(schema, title)
        for branch in map(self.flatten, _branches(schema)):
            known = {field.name for field in record.fields}
            extra = (field for field in self.fields(branch, title) if field.name not in known)
            record.fields += [replace(field, required=False) for field in extra]
        return record

    def _read_array(self, schema: Schema, title: str) -> Type:
        if places := tuple(self.read(part, title + "Item") for part in schema.get("prefixItems", ())):
            return Array(places[0], len(places)) if len(set(places)) == 1 else Tuple(places)
        length = schema.get("minItems") if schema.get("minItems") == schema.get("maxItems") else None
        return Array(self.read(schema.get("items"), title + "Item"), length)

    def _follow(self, reference: str, title: str) -> Type:
        if reference not in self._references:
            # A cycle that passes through no record has no name to refer to, and reads as "anything".
            self._references[reference] = ANY
            title = _title_of(reference) or title
            self._references[reference] = self.read(resolve(self._root, reference), title, reference)
        return self._references[reference]


def resolve(root: Schema, reference: str) -> Any:
    """The part of `root` that a `$ref` names. One that leads elsewhere allows anything."""
    if not reference.startswith("#"):
        return {}
    target: Any = root
    for step in unquote(reference).split("/")[1:]:
        if isinstance(target, list):
            target = {str(index): item for index, item in enumerate(target)}
        target = _as_dict(target).get(step.replace("~1", "/").replace("~0", "~"))
    return target


def _as_dict(schema: Any) -> Schema:
    return schema if isinstance(schema, dict) else {}


def _branches(schema: Schema) -> list[Any]:
    return [*schema.get("anyOf", ()), *schema.get("oneOf", ())]


def _kinds(schema: Schema) -> list[str]:
    if "type" in schema:
        return schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    if "properties" in schema or "additionalProperties" in schema:
        return ["object"]
    return ["array"] if "items" in schema or "prefixItems" in schema else []


def _is_open(schema: Schema) -> bool:
    return schema.get("additionalProperties", False) is not False or "patternProperties" in schema


def _title_of(reference: str) -> str:
    """`#/$defs/Game.Bag<Game.Coin>` gives `BagCoin`."""
    name = unquote(reference).rpartition("/")[2] if "/" in reference else ""
    return pascal_case(re.sub(r"(?:\w+\.)+(?=\w)", "", name)) if re.search(r"[A-Za-z]", name) else ""


def _describe(schema: Schema) -> str:
    """A field's description, with the bounds and format that its type cannot show."""
    signs = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}
    parts = [schema, *map(_as_dict, _branches(schema))]
    given = [(sign, part[key]) for part in parts for key, sign in signs.items() if key in part]
    bounds = [
        f"{sign} {at}" for sign, at in given if not isinstance(at, int | float) or abs(at) < _TYPE_LIMIT
    ]
    bounds = [] if bounds in ([">= 0"], ["> 0"]) else bounds  # nobody asks for a negative count or size
    bounds += [part["format"] for part in parts if part.get("format") in _TEXT_FORMATS]
    description = next((part["description"] for part in parts if part.get("description")), "")
    return f"{description} ({', '.join(bounds)})".strip() if bounds else description
