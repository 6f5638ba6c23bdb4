"""Pictures of a scene as PNG: one view, or before and after."""

import io
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from hybrid.changes.changeset import KINDS
from hybrid.changes.pictures import Drawing, Mark, Shot, before_and_after, corners
from hybrid.editor.errors import SceneError
from hybrid.editor.model import maths
from hybrid.editor.model.changes import Difference
from hybrid.editor.model.mesh import Floats
from hybrid.editor.model.records import Node
from hybrid.editor.model.scene import Scene
from hybrid.editor.render import camera, shading
from hybrid.editor.render.camera import View
from hybrid.editor.render.soup import Soup, gather, is_visible

AZIMUTH, ELEVATION = 30.0, 32.0
_HIGHLIGHT = "#ff2fd0"


def picture(
    scene: Scene,
    width: int,
    height: int,
    *,
    top: bool = False,
    azimuth: float = AZIMUTH,
    elevation: float = ELEVATION,
    through: str | None = None,
    focus: Sequence[str] = (),
    highlight: Sequence[str] = (),
) -> bytes:
    if not (16 <= width <= 4096 and 16 <= height <= 4096):
        raise SceneError("a picture's width and height are between 16 and 4096 pixels")
    marks = {node.id: _HIGHLIGHT for id in highlight for node in scene.subtree(id)}
    soup = gather(scene, marks)
    if through:
        view = _camera_view(scene, through)
    else:
        subject = (
            corners(list(map(scene.bounds, focus))).reshape(-1, 3) if focus else _subject(scene, soup, marks)
        )
        axes = camera.axes_from(0, 90) if top else camera.axes_from(azimuth, elevation)
        view = camera.framing(_or_origin(subject), axes, width / height, perspective=not top)
    return _png(_draw(scene, soup, view, marks, width, height))


def preview(before: Scene, after: Scene, changes: Difference) -> bytes:
    """Both scenes from the same place, side by side, framed on what differs."""
    sides = [(scene, gather(scene, {})) for scene in (before, after)]
    whole = maths.union(box for scene, _ in sides if (box := scene.box_of(scene.nodes.values())))
    marks = list(_marks(before, after, changes))
    is_clear = any(mark.boxes for mark in marks)  # fog would hide them from a distant camera

    def draw(shot: Shot) -> Drawing:
        (width, height), axes = shot.size, camera.axes_from(AZIMUTH + shot.turn, ELEVATION)
        view = camera.framing(corners(shot.box)[0], axes, width / height, perspective=True)
        if shot.cut is not None:
            view = replace(view, near=max(view.local(corners(shot.cut))[..., 2].min() - 0.01, view.near))

        def project(points: Floats) -> Floats:
            ahead = np.maximum(view.local(points), [-np.inf, -np.inf, 1e-3])
            return view.project(ahead, width, height)[..., :2]

        old, new = (_draw(scene, soup, view, {}, width, height, is_clear) for scene, soup in sides)
        return Drawing(old, new, project)

    return before_and_after(marks, {"3d": whole} if whole else {}, draw)


def _marks(before: Scene, after: Scene, changes: Difference) -> Iterator[Mark]:
    """An object has changed too if its parent carried it away, or if its material was changed."""
    materials = {name for name, material in after.materials.items() if before.materials.get(name) != material}
    changed = dict.fromkeys(change.id for change in changes.changed)
    for id, node in after.nodes.items():
        if id in before.nodes and (before.world(id) != after.world(id) or materials & _materials(node)):
            changed[after.owner(id).id] = None
    added, removed = (
        dict.fromkeys(change.id for change in each) for each in (changes.added, changes.removed)
    )
    for kind, ids in zip(KINDS, (added, changed, removed), strict=True):
        scene = before if kind == "removed" else after
        for id in ids:
            is_group = not any(node.mesh for node in scene.body(id))
            if not (is_group and any(child.id in ids for child in scene.children(id))):
                boxes = (
                    side.bounds(id, not is_group) if id in side.nodes else None for side in (before, after)
                )
                yield Mark(kind, scene.nodes[id].name, "3d", *boxes)
    for setting in changes.settings:
        if not setting.startswith("material "):
            yield Mark("changed", setting)


def _materials(node: Node) -> set[str]:
    if node.material or not node.mesh:
        return {node.material or ""}
    return {surface.material.name for surface in node.mesh.surfaces if surface.editable}


def _camera_view(scene: Scene, id: str) -> View:
    lens = scene.get(id).camera
    if lens is None or lens.fov is None:
        raise SceneError(f"{id} is not a perspective camera")
    eye, half = np.array(scene.position(id)), math.tan(math.radians(lens.fov / 2))
    return View(eye, camera.axes_of(scene.world(id)), half, True, lens.near, lens.far or math.inf)


def _pins(scene: Scene, marks: Mapping[str, str]) -> list[str]:
    """The marked objects that have no triangles to colour."""
    return [
        id
        for id in marks
        if id in scene.nodes and not any(n.mesh for n in scene.subtree(id, parts_only=True))
    ]


def _subject(scene: Scene, soup: Soup, marks: Mapping[str, str]) -> Floats:
    pins = np.reshape([scene.position(id) for id in _pins(scene, marks)], (-1, 3))
    return np.concatenate([soup.triangles.reshape(-1, 3), pins])


def _or_origin(points: Floats) -> Floats:
    return points if len(points) else np.zeros((1, 3))


def _draw(
    scene: Scene,
    soup: Soup,
    view: View,
    marks: Mapping[str, str],
    width: int,
    height: int,
    without_fog: bool = False,
) -> Image.Image:
    lamps = [(n.light, scene.world(n.id)) for n in scene.nodes.values() if n.light and is_visible(scene, n)]
    sky = scene.settings["environment"]
    image = shading.draw(soup, view, replace(sky, fog=0) if without_fog else sky, lamps, width, height)
    pen = ImageDraw.Draw(image)
    for id in _pins(scene, marks):
        if (local := view.local(np.array(scene.position(id))))[2] >= view.near:
            x, y, _ = np.clip(view.project(local, width, height), -1e4, 1e4).tolist()
            pen.ellipse((x - 5, y - 5, x + 5, y + 5), marks[id], "white", 2)
    return image


def _png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()
