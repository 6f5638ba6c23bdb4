"""Checking the work."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from hybrid import Image
from hybrid.editor.errors import SceneError
from hybrid.editor.model import changes as differences
from hybrid.editor.model import copying, maths, space
from hybrid.editor.model.records import Node, serial
from hybrid.editor.model.scene import Scene
from hybrid.editor.model.shapes import Terrain
from hybrid.editor.render import picture
from hybrid.editor.tools import common
from hybrid.editor.tools.blockout import SLAB
from hybrid.editor.tools.common import PAGE, Index, NonNegative, Page
from hybrid.editor.tools.group import EditorState, Group

tools = Group("review")
Pixels = Annotated[int, Field(ge=16, le=2048)]
IssueKind = Literal["floating", "sunken", "duplicate", "bad_scale", "broken_link", "missing_key"]


@dataclass
class Issue:
    id: str
    kind: IssueKind
    message: str


@dataclass
class IssuePage(Page):
    """next_offset is null on the last page."""

    issues: list[Issue]


@dataclass
class Overlap:
    a: str
    b: str
    depth: float


@dataclass
class OverlapPage(Page):
    """next_offset is null on the last page."""

    overlaps: list[Overlap]


@dataclass
class Budget:
    """over names the limits that are exceeded."""

    ok: bool
    over: list[str]
    objects: int
    triangles: int
    meshes: int
    lights: int


@dataclass
class Difference:
    id: str
    name: str
    change: Literal["added", "changed", "removed"]


@dataclass
class DiffPage(Page):
    """next_offset is null on the last page."""

    objects: list[Difference]
    summary: str


@tools.read
def validate_scene(
    scene: Scene,
    kinds: list[IssueKind] | None = None,
    tolerance: NonNegative = 0.1,
    limit: Index = PAGE,
    offset: Index = 0,
) -> IssuePage:
    """Audit the level for problems, errors and mistakes: floating or sunken props, duplicates, broken links.

    Args:
        tolerance: Metres that a prefab may be off the surface under it.
    """
    issues = [issue for issue in _issues(scene, tolerance) if kinds is None or issue.kind in kinds]
    return IssuePage(*common.page(issues, limit, offset))


def _issues(scene: Scene, tolerance: float) -> Iterator[Issue]:
    objects, seen = scene.objects(), dict[object, str]()
    items = [node.components["pickup"].get("item") for node in objects if "pickup" in node.components]
    for node in objects:
        pose = tuple(round(number, 3) for number in scene.world(node.id))
        first = seen.setdefault((node.prefab, pose), node.id) if node.prefab else node.id
        if first != node.id:
            yield Issue(node.id, "duplicate", f"the same as {first}, in the same place")
        if not all(1e-3 <= abs(factor) <= 1e3 for factor in node.scale) or (
            node.prefab and min(node.scale) < 0
        ):
            yield Issue(node.id, "bad_scale", f"its scale is {list(node.scale)}")
        for _, field, link in copying.links(node):
            if link not in scene.nodes:
                yield Issue(node.id, "broken_link", f"its {field} {link} does not exist")
        if (key := node.components.get("door", {}).get("key")) and key not in items:
            yield Issue(node.id, "missing_key", f"no pickup gives {key!r}")
        if node.prefab and first == node.id and "pickup" not in node.components:
            yield from _grounding(scene, node, tolerance)


def _grounding(scene: Scene, node: Node, tolerance: float) -> Iterator[Issue]:
    low, high = box = scene.bounds(node.id, parts_only=True)
    x, z = space.foot(scene, node.id, box)
    # A twin or an overhanging neighbour is not ground: leave out prefabs that rise past its middle.
    column = space.overlapping(scene, ((x, low[1], z), (x, high[1], z)))
    beside = {
        n.id
        for n in column
        if n.prefab and scene.bounds(n.id, parts_only=True)[1][1] > maths.centre((low, high))[1]
    }
    if hit := space.ground_under(scene, (x, high[1], z), {node.id, *beside}):
        gap = low[1] - hit.point[1]
        if abs(gap) > tolerance:
            kind: IssueKind = "floating" if gap > 0 else "sunken"
            yield Issue(node.id, kind, f"{abs(gap):.2f} m {'above' if gap > 0 else 'into'} {hit.id}")


@tools.read
def find_overlaps(
    scene: Scene,
    ids: list[str] | None = None,
    min_depth: NonNegative = 0.01,
    limit: Index = PAGE,
    offset: Index = 0,
) -> OverlapPage:
    """Detect pairs of objects that intersect, collide or clip into each other, by their bounding boxes.

    Terrains, roads and the joints of walls and floors never count.

    Args:
        ids: Only pairs with one of these or their children.
        min_depth: Metres.
    """
    overlaps: dict[tuple[str, ...], float] = {}

    def has_volume(node: Node) -> bool:
        ground = isinstance(node.shape, Terrain) or "road" in node.tags
        return not ground and any(part.mesh for part in scene.subtree(node.id, parts_only=True))

    chosen = scene.objects() if ids is None else [n for id in ids for n in scene.subtree(id) if not n.part]
    for node in filter(has_volume, chosen):
        box = scene.bounds(node.id, parts_only=True)
        for other in filter(has_volume, space.overlapping(scene, box)):
            depth = maths.penetration(box, scene.bounds(other.id, parts_only=True))
            joint = SLAB / 2 + 1e-4 if all({"wall", "floor"} & {*n.tags} for n in (node, other)) else 1e-6
            if other.id != node.id and depth > max(min_depth, joint):
                overlaps[tuple(sorted((node.id, other.id), key=serial))] = depth
        if len(overlaps) > common.MOST_AT_ONCE:
            raise SceneError(f"more than {common.MOST_AT_ONCE} pairs overlap: ask about fewer ids")
    return OverlapPage(
        *common.page([Overlap(a, b, round(d, 4)) for (a, b), d in overlaps.items()], limit, offset)
    )


@tools.read
def check_budget(
    scene: Scene,
    max_objects: Index | None = None,
    max_triangles: Index | None = None,
    max_lights: Index | None = None,
) -> Budget:
    """Performance statistics: count triangles (polygons), meshes and lights. Is the level too heavy?"""
    meshes = [node.mesh for node in scene.nodes.values() if node.mesh]
    counts = {
        "objects": len(scene.objects()),
        "triangles": sum(len(mesh.triangles) for mesh in meshes),
        "lights": sum(node.light is not None for node in scene.nodes.values()),
    }
    limits = common.given(objects=max_objects, triangles=max_triangles, lights=max_lights)
    over = [kind for kind, most in limits.items() if counts[kind] > most]
    return Budget(not over, over, meshes=len(set(meshes)), **counts)


@tools.read
def diff_scene(
    state: EditorState, checkpoint: str | None = None, limit: Index = PAGE, offset: Index = 0
) -> DiffPage:
    """Compare the level with a checkpoint, or with how it was opened: what was added, changed and removed."""
    changes = differences.Difference.between(
        state.opened if checkpoint is None else state.history.checkpoint(checkpoint), state.scene.snapshot()
    )
    rows = [
        Difference(c.id, c.name, kind)
        for kind in ("added", "changed", "removed")
        for c in getattr(changes, kind)
    ]
    return DiffPage(*common.page(rows, limit, offset), str(changes))


@tools.read
def capture_view(
    scene: Scene,
    view: Literal["perspective", "top"] = "perspective",
    focus: list[str] | None = None,
    azimuth: float | None = None,
    elevation: float | None = None,
    camera: str | None = None,
    highlight: list[str] | None = None,
    width: Pixels = 768,
    height: Pixels = 512,
) -> Image:
    """Render a picture, a screenshot to see how the level looks. From the top, +X is right and +Z down.

    Args:
        focus: Frame these objects, not everything.
        azimuth: Look from this side: degrees from +Z towards +X.
        elevation: Degrees above the horizon.
        camera: Look through this camera instead.
        highlight: Objects to draw in magenta.
    """
    angles = common.given(azimuth=azimuth, elevation=elevation)
    if (camera is not None and (angles or focus or view == "top")) or (angles and view == "top"):
        raise SceneError("choose one way to aim: a camera, the top view, or azimuth and elevation")
    aim = {"top": view == "top", "through": camera, "focus": focus or (), **angles}
    return Image(picture.picture(scene, width, height, highlight=highlight or (), **aim))
