"""A comparison of two scene files, and a scene itself, as text for a terminal or a pull request."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, is_dataclass
from typing import Any
from urllib.parse import quote

from hybrid import Change
from hybrid.changes.files import Kind
from hybrid.editor.model import maths
from hybrid.editor.model.records import Node
from hybrid.editor.model.scene import Scene
from hybrid.editor.patches.versions import Comparison

_MOST_ROWS = 200  # of a table: GitHub cuts a comment at 65,536 characters
_SIGNS = {"added": "+", "changed": "~", "removed": "-"}
_LISTED = ("prefab", "position", "rotation", "scale", "parent", "visible", "tags", "material")
_DATA = ("properties", "components", "light", "camera")


def as_json(comparison: Comparison) -> dict[str, Any]:
    result = comparison.changes.to_dict()
    for change in result["changed"]:
        change["fields"] = comparison.fields[change["id"]]
    return result


def entries(comparison: Comparison) -> list[Change]:
    def entry(kind: Kind, id: str, fields: Iterable[str]) -> Change:
        old, new = comparison.before.nodes.get(id), comparison.after.nodes.get(id)
        values = {field: (_data(old, field), _data(new, field)) for field in fields}
        node = new or comparison.before.nodes[id]
        return Change(kind, node.name, node.prefab or "", values, id=id)

    changes = comparison.changes
    return [
        *(entry("added", each.id, ["position"]) for each in changes.added),
        *(entry("changed", each.id, comparison.fields[each.id]) for each in changes.changed),
        *(entry("removed", each.id, ["position"]) for each in changes.removed),
        *(Change("changed", name) for name in changes.settings),
    ]


def as_text(comparison: Comparison) -> str:
    rows = (f"{_SIGNS[kind]} {name}{': ' * bool(detail)}{detail}" for kind, name, detail in _rows(comparison))
    return "\n".join([_totals(comparison), *map(_printable, rows)])


def as_markdown(comparison: Comparison, title: str, picture: str | None) -> str:
    lines = [f"### {_escaped(title)}", "", f"{_totals(comparison).capitalize()}."]
    if picture:
        lines += ["", f"![Before and after]({quote(picture)})"]
    if rows := list(_rows(comparison)):
        lines += ["", "| Change | Object | Details |", "|---|---|---|"]
        lines += [f"| {' | '.join(map(_escaped, row))} |" for row in rows[:_MOST_ROWS]]
    if len(rows) > _MOST_ROWS:
        lines += ["", f"{len(rows) - _MOST_ROWS} more are not listed."]
    return "\n".join(lines)


def listing(scene: Scene) -> str:
    """One line for each setting, material and object, so that a line-by-line diff shows what was edited."""
    lines = [f"{key}: {_value(value)}" for key, value in scene.settings.items()]
    lines += [f"material: {_value(scene.materials[name])}" for name in sorted(scene.materials)]
    lines += [f"{_label(node)}: {_described(node, *_LISTED, *_DATA)}" for node in scene.objects()]
    return "\n".join(map(_printable, lines))


def _totals(comparison: Comparison) -> str:
    changes = comparison.changes
    counts = {kind: len(getattr(changes, kind)) for kind in _SIGNS} | {
        "settings changed": len(changes.settings)
    }
    return ", ".join(f"{count} {kind}" for kind, count in counts.items() if count) or "no changes"


def _rows(comparison: Comparison) -> Iterator[tuple[str, str, str]]:
    changes, before, after = comparison.changes, comparison.before, comparison.after
    for change in changes.changed:
        old, new = before.nodes[change.id], after.nodes[change.id]
        details = (
            f"{field} {_value(getattr(old, field))} -> {_value(getattr(new, field))}"
            if field in ("name", *_LISTED, *_DATA)
            else field
            for field in comparison.fields[change.id]
        )
        yield "changed", _label(new), "; ".join(details)
    for kind, scene in (("removed", before), ("added", after)):
        for node in (scene.nodes[change.id] for change in getattr(changes, kind)):
            yield kind, _label(node), _described(node, "prefab", "position")
    for setting in changes.settings:
        yield "changed", setting, ""


def _label(node: Node) -> str:
    return f"{node.name} ({node.id})".lstrip()


def _described(node: Node, *fields: str) -> str:
    """Those of the fields that say something."""
    values = ((field, getattr(node, field)) for field in fields)
    return ", ".join(f"{f} {_value(v)}" for f, v in values if f == "position" or v != Node._field_defaults[f])


def _data(node: Node | None, field: str) -> Any:
    if node is None:
        return None
    return json.loads(_value(getattr(node, field))) if field in ("name", *_LISTED, *_DATA) else "..."


def _value(value: Any) -> str:
    if isinstance(value, tuple) and value and isinstance(value[0], int | float):
        return f"[{', '.join(f'{number:.10g}' for number in maths.tidy(maths.vec(value)))}]"
    plain = asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
    return json.dumps(plain, ensure_ascii=False)


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text) if not text.isprintable() else text


def _escaped(text: str) -> str:
    """Names stay text: no markup, table cell, link, mention or reference to an issue comes of them."""
    text = _printable(text if len(text) <= 200 else f"{text[:200]}...")
    text = re.sub(r"[\\`*_\[\]<|~$&]", r"\\\g<0>", text)
    return re.sub(r"[@#](?=\w)|:(?=//|\w+:)|(?<=www)\.", r"\g<0>&#8203;", text)
