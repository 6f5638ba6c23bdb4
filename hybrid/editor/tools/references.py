"""How an argument names objects: by id or unique name, and in a list also by tag or glob."""

from fnmatch import fnmatchcase
from typing import Any

from hybrid.editor.errors import SceneError
from hybrid.editor.model.scene import Scene

EXPLANATION = 'Any id can be a unique name instead. A list of ids also takes "tag:NAME" and globs ("tree*").'

# The parameters that refer to objects, in whichever tool. (A `target` can also be a point.)
PARAMETERS = frozenset(
    {"id", "ids", "parent", "root", "under", "from_id", "to_id", "agent", "target", "camera"}
    | {"surface", "terrain", "spline", "wall", "avoid", "ignore", "focus", "highlight"}
)
_TAG = "tag:"


def resolve(scene: Scene, argument: Any) -> Any:
    """The argument with ids in place of names, tags and globs."""
    if isinstance(argument, str):
        return argument and _one(scene, argument)
    if isinstance(argument, list):
        return [id for reference in argument for id in _many(scene, reference)]
    return argument


def _one(scene: Scene, reference: str, advice: str = "use an id") -> str:
    if reference in scene.nodes:
        return reference
    ids = scene.named(reference)
    if len(ids) > 1:
        listed = ", ".join(ids[:5]) + ", ..." * (len(ids) > 5)
        raise SceneError(f"{len(ids)} objects are named {reference!r} ({listed}): {advice}")
    if not ids:
        raise SceneError(f"no object has the id {reference!r}, or that name")
    return ids[0]


def _many(scene: Scene, reference: str) -> list[str]:
    if reference in scene.nodes:
        return [reference]
    if scene.named(reference):
        return [_one(scene, reference, f"use ids, or a glob such as {reference + '*'!r}")]
    objects, tag = scene.objects(), reference.removeprefix(_TAG)
    tagged = [node.id for node in objects if tag in node.tags]
    if reference.startswith(_TAG):
        found, missing = tagged, f"no object has the tag {tag!r}"
    elif any(sign in reference for sign in "*?["):
        found = [node.id for node in objects if fnmatchcase(node.name, reference)]
        missing = f"no object's name matches {reference!r}"
    else:
        advice = f"; for those with that tag, write {_TAG + tag!r}" if tagged else ""
        found, missing = [], f"no object has the id {reference!r}, or that name{advice}"
    if not found:
        raise SceneError(missing)
    return found
