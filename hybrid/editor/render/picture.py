"""Pictures of a scene as PNG: one view, or before and after."""

import io
import math
from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hybrid.editor.errors import SceneError
from hybrid.editor.model import maths
from hybrid.editor.model.changes import Changes
from hybrid.editor.model.maths import Box
from hybrid.editor.model.mesh import Floats, bounds_of
from hybrid.editor.model.records import Environment
from hybrid.editor.model.scene import Scene
from hybrid.editor.render import camera, shading
from hybrid.editor.render.camera import View
from hybrid.editor.render.soup import Soup, gather, is_visible

AZIMUTH, ELEVATION = 30.0, 32.0
_MARKS = {"added": "#17c3b2", "changed": "#ffc233", "removed": "#f0386b"}
_HIGHLIGHT, _INK = "#ff2fd0", "#22262e"
_SURROUNDINGS = 6.0  # metres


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
        subject = _corners([scene.bounds(id) for id in focus]) if focus else _subject(scene, soup, marks)
        axes = camera.axes_from(0, 90) if top else camera.axes_from(azimuth, elevation)
        view = camera.framing(_or_origin(subject), axes, width / height, perspective=not top)
    return _png(_draw(scene, soup, view, marks, width, height))


def preview(before: Scene, after: Scene, changes: Changes) -> bytes:
    """Two pictures of equal size from the same place, side by side, over a legend."""
    width, height, bar = 800, 560, 44
    marks = {change.id: mark for kind, mark in _MARKS.items() for change in getattr(changes, kind)}
    carried = (id for id in before.nodes.keys() & after.nodes.keys() if before.world(id) != after.world(id))
    marks = dict.fromkeys((after.owner(id).id for id in carried), _MARKS["changed"]) | marks
    sides = [(scene, gather(scene, marks, fade_rest=bool(marks))) for scene in (before, after)]
    subject = _or_origin(np.concatenate([_subject(scene, soup, marks) for scene, soup in sides]))
    boxes = (scene.bounds(id) for scene in (before, after) for id in marks if id in scene.nodes)
    axes = camera.axes_from(AZIMUTH, ELEVATION + 8)
    view = camera.framing(_around(maths.union(boxes), subject), axes, width / height, perspective=True)
    sheet = Image.new("RGB", (2 * width, height + bar), _INK)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(20)
    for left, title, (scene, soup) in zip((0, width), ("Before", "After"), sides, strict=True):
        sheet.paste(_draw(scene, soup, view, marks, width, height, daylight=bool(marks)), (left, 0))
        pen.text((left + 16, height + 10), title, "white", font)
    pen.rectangle((width - 1, 0, width, height), _INK)
    for place, (kind, mark) in enumerate(_MARKS.items()):
        left = width + 240 + 180 * place
        pen.ellipse((left, height + 14, left + 16, height + 30), mark)
        pen.text((left + 24, height + 10), f"{len(getattr(changes, kind))} {kind}", "white", font)
    return _png(sheet)


def _around(changed: Box | None, everything: Floats) -> Floats:
    """What to frame: the changes with enough of their surroundings to tell where they are."""
    if changed is None:
        return everything
    margin = max(_SURROUNDINGS, max(maths.extent(changed)) / 8) * np.array([1, 0.25, 1])
    low, high = everything.min(axis=0), everything.max(axis=0)
    near = np.clip([changed[0] - margin, changed[1] + margin], low, high)
    return everything if np.array_equal(near, [low, high]) else _corners([bounds_of(near)])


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


def _corners(boxes: list[Box]) -> Floats:
    return np.array([(a[0], b[1], c[2]) for box in boxes for a in box for b in box for c in box])


def _or_origin(points: Floats) -> Floats:
    return points if len(points) else np.zeros((1, 3))


def _draw(
    scene: Scene,
    soup: Soup,
    view: View,
    marks: Mapping[str, str],
    width: int,
    height: int,
    daylight: bool = False,
) -> Image.Image:
    lamps = [(n.light, scene.world(n.id)) for n in scene.nodes.values() if n.light and is_visible(scene, n)]
    environment = Environment() if daylight else scene.settings["environment"]
    image = shading.draw(soup, view, environment, lamps, width, height)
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
