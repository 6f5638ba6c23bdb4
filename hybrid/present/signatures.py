"""What a script must know of a tool beyond its JSON schema: its Python spelling, and what it returns."""

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.prose import one_line
from hybrid.catalog.tool import Tool
from hybrid.catalog.types import Array, Map, Record, Tuple, Type, Union, named_types

_LONGEST_SHAPE = 300
_DEEPEST_SHAPE = 3


def script_note(catalog: Catalog, tool: Tool, shown_name: str) -> str:
    """To add to the description of a direct tool. It is empty if a script can go by the schema alone."""
    spelt = {shown_name: catalog.python_names[tool.name], **tool.python_parameters}
    renamed = [f"{one_line(given)} is {name}" for given, name in spelt.items() if given != name]
    notes = [f"In scripts, {', '.join(renamed)}."] if renamed else []
    if any(isinstance(named, Record) for named in named_types([tool.result])):
        shapes = [_shape(tool.result, depth) for depth in range(_DEEPEST_SHAPE, 0, -1)]
        notes.append(f"Returns {next((s for s in shapes if len(s) <= _LONGEST_SHAPE), shapes[-1])}")
    return " ".join(notes)


def _shape(type_: Type, depth: int) -> str:
    """The names of the fields, to `depth` objects deep. A plain value has no shape: its name says enough."""
    match type_:
        case Record(fields=fields) if depth:
            parts = ((one_line(field.name), _shape(field.type, depth - 1)) for field in fields)
            return "{" + ", ".join(f"{name}: {shape}" if shape else name for name, shape in parts) + "}"
        case Record():
            return "{...}"
        case Array(item):
            return f"[{shape}]" if (shape := _shape(item, depth)) else ""
        case Map(value):
            return f"{{KEY: {shape}}}" if (shape := _shape(value, depth)) else ""
        case Tuple(items):
            return f"[{', '.join(_shape(item, depth) or '_' for item in items)}]"
        case Union(options):
            return " or ".join(filter(None, (_shape(option, depth) for option in options)))
    return ""
