"""The tools with which a script looks at a project. NumPy and Pillow are imported only when one is called."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.catalog.functions import tool_from_function
from hybrid.catalog.image import Image
from hybrid.catalog.source import Source
from hybrid.catalog.tool import Tool
from hybrid.changes.changeset import Changes
from hybrid.sources.attach.godot.looking.results import Capture, ImageInfo, Region, TextMatchPage
from hybrid.sources.attach.link import Link

if TYPE_CHECKING:
    import PIL.Image

Rectangle = Annotated[list[int], Field(min_length=4, max_length=4)]
Pair = Annotated[list[Annotated[int, Field(ge=1)]], Field(min_length=2, max_length=2)]
Side = Annotated[int, Field(ge=16, le=4096)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0)]

_MOST_READ_PIXELS = 256 * 256
_TEXT_READERS = ("read_project", "search_files")
_KEYWORDS = {
    "read_project": "overview outline explore open show scene script glob",
    "capture_view": "screenshot render picture see look camera preview",
    "view_image": "texture sprite sheet atlas tileset png picture see look show",
    "read_pixels": "texture sprite image color colour alpha",
    "find_regions": "texture sprite sheet image outline contour silhouette trace polygon bounds measure",
    "search_files": "grep find text usages references",
}


class Looking(Source):
    def __init__(self, link: Link) -> None:
        self._link = link

    def list_tools(self) -> Sequence[Tool]:
        return self._tools

    def draw_changes(
        self, changes: Changes, later: Iterable[Changes], context: RunContext
    ) -> Mapping[str, Image]:
        from hybrid.sources.attach.godot.looking.comparison import draw_files
        from hybrid.sources.attach.godot.scenes.versions import versions

        return draw_files(self._link, versions(self._link, changes, later, context), context)

    def capture_view(
        self,
        context: RunContext,
        view: Literal["perspective", "top", "player"] = "perspective",
        focus: list[str] | None = None,
        camera: str | None = None,
        width: Side = 1024,
        height: Side = 576,
        animation: str | None = None,
        time: Annotated[float, Field(ge=0, le=60)] | None = None,
        grid: Positive | None = None,
        ui: bool = True,
    ) -> Capture:
        """Draw the open scene, 3D, 2D or UI, and show the picture to you. Its scripts do not run.

        Args:
            view: "player" is the game's window, through the scene's own camera.
            focus: Frame these nodes. By default, the whole scene.
            camera: Look through this Camera3D or Camera2D instead.
            animation: Pose the players and animated sprites that have it.
            time: Seconds into the animation, and into the particles.
            grid: Draw labelled lines this far apart in the world, in 2D or from the top.
            ui: Draw the canvas layers in front of the world.
        """
        from hybrid.sources.attach.godot.looking import images

        moment = {"animation": animation or "", "time": time}
        aim = {"view": view, "focus": focus or [], "camera": camera or "", "size": [width, height]}
        mapping, drawn = self._link.fetch("draw_view", {**aim, "moment": moment, "ui": ui}, context)
        picture = images.opened(drawn)
        capture = Capture(
            picture.width, picture.height, **{key: _rounded(value) for key, value in mapping.items()}
        )
        context.show(images.encoded(images.with_grid(picture, capture, grid) if grid else picture))
        context.note(_explained(capture))
        return capture

    def view_image(
        self,
        context: RunContext,
        path: str,
        region: Rectangle | None = None,
        zoom: Positive | None = None,
        grid: Pair | Annotated[int, Field(ge=1)] | None = None,
        frames: Pair | None = None,
    ) -> ImageInfo:
        """Show an image or a texture to you, enlarged, with rulers. To measure it, use find_regions.

        Args:
            region: Only this part: [x, y, width, height].
            grid: Draw lines around cells of this size in pixels, such as 16 or [16, 32].
            frames: Number the frames of a sheet of [columns, rows], as Sprite2D counts them.
        """
        from hybrid.sources.attach.godot.looking import images

        if grid and frames:
            raise ToolError("Give either grid or frames, since frames draws a grid too.")
        image = self._image(path, context)
        cell: Sequence[float] | None = [grid, grid] if isinstance(grid, int) else grid
        if frames:
            cell = image.width / frames[0], image.height / frames[1]
            context.note(f"Each frame of {path} is {cell[0]:g} by {cell[1]:g} pixels.")
        picture, mapping = images.enlarged(image, images.area_of(image, region), zoom, cell, bool(frames))
        context.show(images.encoded(picture))
        context.note(mapping)
        return ImageInfo(*image.size)

    def read_pixels(self, context: RunContext, path: str, region: Rectangle | None = None) -> list[list[str]]:
        """The colours of an image or a texture, row by row, as "#rrggbbaa".

        Args:
            region: Only this part: [x, y, width, height].
        """
        import numpy as np

        from hybrid.sources.attach.godot.looking import images, regions

        image = self._image(path, context)
        part = image.crop(images.area_of(image, region))
        if part.width * part.height > _MOST_READ_PIXELS:
            raise ToolError(
                f"That is {part.width} by {part.height} pixels, and at most {_MOST_READ_PIXELS:,} are read "
                "at once. Give a smaller region, or use find_regions."
            )
        return [list(map(regions.hex_color, row)) for row in np.asarray(part)]

    def find_regions(
        self,
        context: RunContext,
        path: str,
        color: str | None = None,
        region: Rectangle | None = None,
        tolerance: Count = 16,
        min_alpha: Count = 128,
        min_area: Count = 4,
        precision: Annotated[float, Field(ge=0, le=1000)] = 1,
    ) -> list[Region]:
        """Measure an image's opaque or same-coloured shapes, with outlines fit for collision polygons.

        Args:
            color: Only pixels of a colour such as "#ff8800". With "each", every colour has its own.
            region: Only this part: [x, y, width, height]. Results are in the whole image's pixels.
            tolerance: How far each channel, of 255, may be from the colour.
            precision: How many pixels an outline may stray, so that it has fewer points.
        """
        import numpy as np

        from hybrid.sources.attach.godot.looking import images, regions

        image = self._image(path, context)
        area = images.area_of(image, region)
        pixels = np.asarray(image.crop(area))
        kinds = regions.classes(pixels, color, tolerance, min_alpha)
        return regions.find(pixels, kinds, area[:2], min_area, precision)

    def read_project(self, context: RunContext, paths: list[str] | None = None, search: str = "") -> str:
        """Read all that you need at once, as short text. Begin with this.

        A folder gives a map of its files, classes, autoloads and actions. A scene or .tres gives its nodes
        and values, in the forms that tools take. Any other file gives its text.

        Args:
            paths: Or globs, such as *.gd. By default res:// and the open scene.
            search: Also find this regular expression in the other files.
        """
        from hybrid.sources.attach.godot.looking.reading import Reading

        return Reading(self._link, context).read(paths or (), search)

    def search_files(
        self,
        context: RunContext,
        text: Annotated[str, Field(min_length=1)],
        name: str = "",
        regex: bool = False,
        limit: Count = 50,
        offset: Count = 0,
    ) -> TextMatchPage:
        """Find the lines of the project's saved files that hold a text. In lower case, it matches any case.

        Args:
            name: Only files with this in their path, or a glob such as *.gd.
            regex: The text is a regular expression.
        """
        from hybrid.sources.attach.godot.looking import search

        paths = self._link.call("list_readable_files", {"name": name}, context)
        shown, total = [], 0
        for total, match in enumerate(search.matches(self._link.project, paths, text, regex, context), 1):
            if offset < total <= offset + limit:
                shown.append(match)
        return TextMatchPage(total, shown, offset + limit if offset + limit < total else None)

    @functools.cached_property
    def _tools(self) -> list[Tool]:
        tools = [
            tool_from_function(
                getattr(self, name),
                name=name,
                effect="read",
                group="files" if name in _TEXT_READERS else "pictures",
                concurrent=False,
                main_thread=False,
                keywords=keywords,
            )
            for name, keywords in _KEYWORDS.items()
        ]
        return [replace(each, counts_as=("read_file",) * (each.name in _TEXT_READERS)) for each in tools]

    def _image(self, path: str, context: RunContext) -> "PIL.Image.Image":
        from hybrid.sources.attach.godot.looking import images

        return images.opened(self._link.fetch("export_texture", {"path": path}, context)[1]).convert("RGBA")


def _rounded(value: Any) -> Any:
    """Godot's vectors hold about seven digits."""
    return [float(f"{round(number, 8):.7g}") + 0.0 for number in value] if isinstance(value, list) else value


def _explained(capture: Capture) -> str:
    def short(vector: Sequence[float]) -> str:
        return f"({', '.join(f'{number:.5g}' for number in vector)})"

    point = f"{short(capture.origin)} + x * {short(capture.right)} + y * {short(capture.down)}"
    shown = f"the ray from {short(capture.eye)} through {point}" if capture.eye else point
    place = "on the screen" if capture.space == "screen" else "in the world"
    return f"Pixel (x, y) of the {capture.width} by {capture.height} picture shows {shown} {place}."
