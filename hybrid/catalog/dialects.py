"""Rewrites the JSON Schema dialects that tool catalogs use into the 2020-12 draft."""

import re
from typing import Any

_TYPES = {name: name for name in ("string", "integer", "number", "boolean", "null", "array", "object")} | {
    "str": "string",
    "int": "integer",
    "long": "integer",
    "float": "number",
    "double": "number",
    "bool": "boolean",
    "list": "array",
    "tuple": "array",
    "dict": "object",
}
_HOLD_ONE = {
    *("items", "additionalProperties", "additionalItems", "contains", "propertyNames"),
    *("not", "if", "then", "else", "unevaluatedItems", "unevaluatedProperties"),
}
_HOLD_LIST = {"anyOf", "oneOf", "allOf", "prefixItems"}
_HOLD_MAP = {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
_NUMERIC = {
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength"),
    *("minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains"),
}


def modernise(schema: Any) -> Any:
    """A copy of `schema` that means what its author meant. Parts that mean nothing allow anything."""
    if isinstance(schema, bool):
        return schema
    if not isinstance(schema, dict):
        return {}
    modern = {key: value for key, value in schema.items() if _is_well_formed(key, value)}
    if isinstance(modern.get("items"), list):
        modern["prefixItems"] = modern.pop("items")
        modern["items"] = modern.pop("additionalItems", True)
    if "$ref" in modern:  # Zod points a tuple's later items at its first
        modern["$ref"] = re.sub(r"/items(?=/\d+(/|$))", "/prefixItems", modern["$ref"])
    for name, needs in modern.pop("dependencies", {}).items():
        key = "dependentRequired" if isinstance(needs, list) else "dependentSchemas"
        modern[key] = {**modern.get(key, {}), name: needs}
    for key, value in modern.items():
        if key == "required":
            modern[key] = _names(value)
        elif key == "dependentRequired":
            modern[key] = {name: _names(needs) for name, needs in value.items()}
        elif key in _HOLD_ONE:
            modern[key] = modernise(value)
        elif key in _HOLD_LIST:
            modern[key] = [modernise(part) for part in value]
        elif key in _HOLD_MAP:
            modern[key] = {name: modernise(part) for name, part in value.items()}
    _modernise_type(modern)
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if isinstance(modern.get(exclusive), bool) and modern.pop(exclusive) and bound in modern:
            modern[exclusive] = modern.pop(bound)
    return modern


def _names(listed: Any) -> list[str]:
    return [name for name in listed if isinstance(name, str)] if isinstance(listed, list) else []


def _is_well_formed(key: str, value: Any) -> bool:
    if key in _HOLD_LIST or key in ("required", "enum"):
        return isinstance(value, list) and bool(value)
    if key in _HOLD_MAP or key in ("dependencies", "dependentRequired"):
        return isinstance(value, dict)
    if key in _NUMERIC:
        return isinstance(value, int | float) and (key != "multipleOf" or value > 0)
    if key in ("$ref", "$id", "$anchor", "$dynamicRef", "$dynamicAnchor", "pattern", "description", "title"):
        return isinstance(value, str)
    return key != "$schema"


def _modernise_type(schema: dict[str, Any]) -> None:
    given = schema.pop("type", [])
    names = [_TYPES.get(str(name).lower()) for name in (given if isinstance(given, list) else [given])]
    if not names or None in names:
        return
    if schema.get("nullable") is True:
        names.append("null")
        if "enum" in schema:
            schema["enum"] = [*schema["enum"], None]
    schema["type"] = names[0] if len(names) == 1 else list(dict.fromkeys(names))
    if names == ["array"] and "enum" in schema and not any(isinstance(v, list) for v in schema["enum"]):
        # No array equals a scalar, so these must be the choices for its items.
        items = schema.get("items")
        schema["items"] = {**(items if isinstance(items, dict) else {}), "enum": schema.pop("enum")}
