"""Writes out what an editor says of one of its classes, in the script's language.

The editor gives the class and then its ancestors, each with `properties`, `signals` and `methods`. A property
has a `name`, a `note`, a `default`, and a `schema` with a JSON `type`, or with the `title` of another class.
`forms` are the properties that are best shown by an example: each is its name, a value as JSON, and a note.
"""

import json
from typing import Any

from hybrid.catalog.prose import one_line

_TYPES = {
    "python": {"boolean": "bool", "integer": "int", "number": "float", "string": "str", "object": "dict"},
    "csharp": {"boolean": "bool", "integer": "long", "number": "double", "string": "string"},
}


def render(name: str, answer: dict[str, Any], language: str) -> str:
    if not answer["classes"]:
        likely = answer.get("likely")
        is_class_like = likely and name[:1].isupper()
        return f"The editor has no class {name!r}. Did you mean {likely!r}?" if is_class_like else ""
    write = _csharp_class if language == "csharp" else _python_class
    return "\n".join(line for described in answer["classes"] for line in write(described))


def _python_class(described: dict[str, Any]) -> list[str]:
    lines = []
    for member in described["properties"]:
        default = "" if member["default"] is None else f" = {member['default']!r}"
        lines.append(
            f"{member['name']}: {_python_type(member['schema'])}{default}{_note('  # ', member['note'])}"
        )
    lines += [
        f"{name} = {json.loads(value)!r}{_note('  # ', note)}" for name, value, note in _forms(described)
    ]
    lines += _members("#", described) if lines else ["...", *_members("#", described)]
    parent = f"({described['parent']})" if described["parent"] else ""
    return [f"class {described['name']}{parent}:", *(f"    {line}" for line in lines)]


def _csharp_class(described: dict[str, Any]) -> list[str]:
    lines = []
    for member in described["properties"]:
        default = "" if member["default"] is None else f" = {json.dumps(member['default'])}"
        lines.append(
            f"{_csharp_type(member['schema'])} {member['name']}{default};{_note(' // ', member['note'])}"
        )
    lines += [f"Json {name} = {value};{_note(' // ', note)}" for name, value, note in _forms(described)]
    lines += _members("//", described)
    parent = f" : {described['parent']}" if described["parent"] else ""
    return [f"class {described['name']}{parent} {{", *(f"    {line}" for line in lines), "}"]


def _python_type(schema: dict[str, Any]) -> str:
    if schema.get("type") != "array":
        return str(schema.get("title") or _TYPES["python"].get(schema.get("type", ""), "Any"))
    item = _python_type(schema["items"])
    return f"tuple[{', '.join([item] * schema['length'])}]" if "length" in schema else f"list[{item}]"


def _csharp_type(schema: dict[str, Any]) -> str:
    if schema.get("type") != "array":
        return str(schema.get("title") or _TYPES["csharp"].get(schema.get("type", ""), "Json"))
    return _csharp_type(schema["items"]) + "[]"


def _forms(described: dict[str, Any]) -> list[list[str]]:
    return list(described.get("forms", []))


def _note(lead: str, note: str) -> str:
    return lead + one_line(note) if note else ""


def _members(comment: str, described: dict[str, Any]) -> list[str]:
    return [
        f"{comment} {kind}: {'; '.join(described[kind])}"
        for kind in ("signals", "methods")
        if described[kind]
    ]
