"""How two records differ, when saving and reopening has come between them."""

import json
import math
from dataclasses import astuple
from operator import attrgetter

from hybrid.editor.model.records import Node

_POSE = ("position", "rotation", "scale")
_pose = attrgetter(*_POSE, "shear")
_EXACT = ("name", "parent", "prefab", "part", "visible", "tags", "material", "shape")


def differing_fields(a: Node, b: Node) -> list[str]:
    """Geometry aside. The rounding that a file's quaternions and radians bring is no difference."""
    fields = [field for field in _EXACT if getattr(a, field) != getattr(b, field)]
    if _pose(a) != _pose(b) and not _close(a.matrix(), b.matrix()):
        fields += [field for field in _POSE if not _close(getattr(a, field), getattr(b, field))] or ["shear"]
    for field in ("light", "camera"):
        ours, theirs = getattr(a, field), getattr(b, field)
        if not _close(ours and astuple(ours), theirs and astuple(theirs)):
            fields.append(field)
    for field in ("properties", "components"):
        ours, theirs = getattr(a, field), getattr(b, field)
        if (ours or theirs) and json.dumps(ours, sort_keys=True) != json.dumps(theirs, sort_keys=True):
            fields.append(field)
    return fields


def _close(a: object, b: object) -> bool:
    if isinstance(a, tuple) and isinstance(b, tuple):
        return all(map(_close, a, b))
    if isinstance(a, int | float) and isinstance(b, int | float):
        return math.isclose(a, b, rel_tol=1e-9, abs_tol=9e-7)
    return a == b
