"""Draws the scenes that differ between two versions of a project's files."""

import functools
import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.catalog.image import Image
from hybrid.changes.files import FileChange
from hybrid.changes.pictures import Drawing, Floats, Mark, Shot, Space, before_and_after
from hybrid.sources.attach.godot.looking.images import opened
from hybrid.sources.attach.link import Link

_TEXT_FORMATS = (".tscn", ".tres")
# No script runs for a picture, and the other files show nothing.
_UNSEEN = (".gd", ".cs", ".uid", ".import", ".godot", ".md", ".txt", ".cfg", ".toml")
_BUILT_IN_SCRIPT = re.compile(rb'^script/source = "(?:[^"\\]++|\\.)*+"', re.MULTILINE | re.DOTALL)
_SPACES: tuple[Space, ...] = ("3d", "2d", "screen")
_MOST_USERS = 8


def draw_files(link: Link, files: Iterable[FileChange], context: RunContext) -> dict[str, Image]:
    """A picture of each scene that the files change, also through an instance, a material or a texture.

    What is not among `files` is read from disk, so a file whose sides are equal stands in for its disk state.
    Raises ToolError if Godot cannot draw.
    """
    by_path = {f"res://{f.path.removeprefix('res://')}": f for f in files if not f.path.endswith(_UNSEEN)}
    changed = [path for path, file in by_path.items() if file.before != file.after]
    if not changed:
        return {}
    # A Godot in a sandbox may not see the system's temporary folder.
    with tempfile.TemporaryDirectory(prefix="pictures-", dir=link.project / ".hybrid") as folder:
        versions = {
            side: _stand_ins(
                {p: getattr(f, side) for p, f in by_path.items()}, link.project, Path(folder, side)
            )
            for side in ("before", "after")
        }
        scenes = link.call("choose_versions", {**versions, "changed": changed}, context)
        pictures = _draw_scenes(link, scenes, changed, context)
        link.call("choose_versions", {"before": {}, "after": {}, "changed": []}, context)
    return pictures


def _stand_ins(contents: Mapping[str, bytes | None], project: Path, folder: Path) -> dict[str, str]:
    """Writes a version's files into a folder. Returns each one's place, or "" for one that it lacks."""
    folder.mkdir()
    places = {}
    for path, content in contents.items():
        real = project / path.removeprefix("res://")
        if content is None:
            places[path] = ""
        elif path.endswith(_TEXT_FORMATS) or not real.is_file() or real.read_bytes() != content:
            if path.endswith(_TEXT_FORMATS):
                content = _BUILT_IN_SCRIPT.sub(b'script/source = ""', content.removeprefix(b"\xef\xbb\xbf"))
            (file := folder / f"{len(places)}{PurePosixPath(path).suffix}").write_bytes(content)
            places[path] = f"res://{file.relative_to(project).as_posix()}"
    return places


def _draw_scenes(
    link: Link, scenes: Sequence[str], changed: Sequence[str], context: RunContext
) -> dict[str, Image]:
    pictures, users = {}, [scene for scene in scenes if scene not in changed]
    failures = []
    if len(users) > _MOST_USERS:
        context.note(
            f"{len(users)} other scenes use the changed files. Only {_MOST_USERS} of them are drawn."
        )
    for scene in [scene for scene in scenes if scene in changed] + users[:_MOST_USERS]:
        context.progress(f"Drawing {scene}")
        try:
            found = link.call("compare_versions", {"scene": scene}, context)
        except ToolError as error:
            failures.append(f"{scene} is not drawn. {error}")
            continue
        marks = _without_renames([Mark(**mark) for mark in found["marks"]])
        extents = {space: found["extents"][space] for space in _SPACES if space in found["extents"]}
        is_marked = any(mark.boxes for mark in marks)
        if (marks or scene in changed) and (extents or is_marked):
            draw = functools.partial(_draw, link, {"scene": scene, "clear": is_marked}, context)
            pictures[scene] = Image(
                before_and_after(marks, extents, draw, found["exists"], found["omissions"])
            )
    if failures and not pictures:
        raise ToolError(" ".join(failures))
    for failure in failures:
        context.note(failure)
    return pictures


def _without_renames(marks: Sequence[Mark]) -> list[Mark]:
    """Godot knows a node by its path, so a renamed one seems to be removed, and added in the same place."""

    def place(mark: Mark) -> tuple[object, ...]:
        return (mark.space, *np.round(mark.boxes, 3).ravel())

    places = [{place(m) for m in marks if m.kind == kind and m.boxes} for kind in ("added", "removed")]
    both = places[0] & places[1]
    kept = (mark for mark in marks if not (mark.kind == "removed" and place(mark) in both))
    return [
        Mark("changed", m.name, m.space, m.after, m.after) if m.kind == "added" and place(m) in both else m
        for m in kept
    ]


def _draw(link: Link, subject: Mapping[str, Any], context: RunContext, shot: Shot) -> Drawing:
    cut = [] if shot.cut is None else shot.cut.tolist()
    aim = {"space": shot.space, "box": shot.box.tolist(), "size": shot.size, "turn": shot.turn, "cut": cut}
    mapping, picture = link.fetch("draw_versions", {**subject, **aim}, context)
    both, (width, height) = opened(picture), shot.size
    before, after = (both.crop((left, 0, left + width, height)) for left in (0, width))
    return Drawing(before, after, functools.partial(_project, mapping))


def _project(mapping: Mapping[str, Any], points: Floats) -> Floats:
    origin, axes = np.array(mapping["origin"]), np.array([mapping["right"], mapping["down"]])
    points = points[..., : len(origin)]
    if mapping["eye"]:
        ahead = np.cross(*axes) / np.linalg.norm(np.cross(*axes))
        rays = points - mapping["eye"]
        points = mapping["eye"] + rays / np.maximum(rays @ ahead, 1e-3)[..., None]
    return np.asarray((points - origin) @ np.linalg.pinv(axes))
