"""The mode `files`: what a coding agent can do in a Godot project without Hybrid, but for a general shell."""

import io
import tempfile
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

import PIL.Image
import regex

from hybrid.bench.godot.program import import_project, run_godot
from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.catalog.image import Image
from hybrid.catalog.registry import Registry
from hybrid.catalog.source import Source
from hybrid.catalog.tool import Tool
from hybrid.dispatch.report import cut
from hybrid.sources.attach.godot.launcher import has_display

_MOST_LINES = 300
_MOST_CHARS = 40_000
_LONGEST_LINE = 2000
_OUTPUT_CHARS = 8000
_RUN_SECONDS = 60
_PICTURE_SIDE = 1024


class PlainFiles(Source):
    instructions = (
        "You work on the files of a Godot 4 project. Paths are relative to it, or begin with res://. "
        "Scenes, resources and project.godot are text that you can edit."
    )

    def __init__(self, project: Path) -> None:
        self._project, self._imported = project.resolve(), set[object]()
        registry = Registry()
        for tool in (self.list_files, self.search_files, self.read_file, self.view_image):
            registry.tool(tool, effect="read")
        for change in (self.write_file, self.edit_file, self.move_file, self.delete_file, self.run_godot):
            registry.tool(change)
        self._tools = list(registry)

    def list_tools(self) -> Sequence[Tool]:
        return self._tools

    def list_files(self, glob: str = "*") -> str:
        """List the files whose paths match, but for .import and .uid files unless the glob names them."""
        return _first([self._name(path) for path in self._listed(glob)])

    def search_files(self, pattern: str, glob: str = "*") -> str:
        """Find a regular expression in the text files."""
        found = []
        for path in self._texts(glob):
            lines = enumerate(path.read_bytes().decode(errors="replace").splitlines(), 1)
            matching = [(n, line) for n, line in lines if regex.search(pattern, line, timeout=1)]
            found += [f"{self._name(path)}:{n}: {line[:200]}" for n, line in matching]
        return _first(found)

    def read_file(self, path: str, first_line: int = 1, lines: int = 2000) -> str:
        """Read a text file, or all those that match a glob such as *.gd."""
        if "*" in path:
            texts = [
                f"==> {self._name(file)}\n{self.read_file(self._name(file))}" for file in self._texts(path)
            ]
            return cut("\n".join(texts), _MOST_CHARS) or "Nothing matches."
        everything = self._text(path).splitlines()
        shown = [cut(line, _LONGEST_LINE) for line in everything[max(first_line - 1, 0) :][:lines]]
        text = "\n".join(shown)
        if len(text) > _MOST_CHARS:
            shown = text[:_MOST_CHARS].splitlines()[:-1]
        left = len(everything) - max(first_line - 1, 0) - len(shown)
        return "\n".join([*shown, *([f"[{left} more lines]"] if left > 0 else [])])

    def view_image(
        self, context: RunContext, path: str, region: tuple[int, int, int, int] | None = None
    ) -> str:
        """Look at a picture, or at the region [x, y, width, height] of it. A small one is enlarged."""
        with PIL.Image.open(self._existing(path)) as whole:
            x, y, width, height = region or (0, 0, *whole.size)
            zoom = max(_PICTURE_SIDE // 2 // max(width, height, 1), 1)
            part = whole.convert("RGBA").crop((x, y, x + width, y + height))
            context.show(_png(part.resize((width * zoom, height * zoom), PIL.Image.Resampling.NEAREST)))
            return f"The file is {whole.width} by {whole.height} pixels."

    def write_file(self, path: str, text: str) -> None:
        """Make or replace a text file."""
        (file := self._inside(path)).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())

    def edit_file(self, path: str, old: str, new: str, everywhere: bool = False) -> None:
        """Replace an exact piece of a file's text. It must be there once, unless `everywhere`."""
        text = self._text(path)
        if not old or (count := text.count(old)) == 0 or (count > 1 and not everywhere):
            raise ToolError(f"{path} has that text {text.count(old) if old else 0} times.")
        self.write_file(path, text.replace(old, new))

    def move_file(self, path: str, to: str) -> None:
        (target := self._inside(to)).parent.mkdir(parents=True, exist_ok=True)
        self._existing(path).replace(target)

    def delete_file(self, path: str) -> None:
        self._existing(path).unlink()

    def run_godot(
        self, context: RunContext, scene: str = "", script: str = "", frames: int = 600, picture: bool = False
    ) -> str:
        """Import what is new, run Godot on the project at a fixed 60 frames a second, and get its output.

        Args:
            scene: The scene to run. By default the main scene.
            script: The text of a GDScript that extends SceneTree, to run in place of a scene. It can load,
                play, test and save things.
            frames: Quit after so many, if the script has not called quit().
            picture: Open a window, and show you the last frame.
        """
        if picture and not has_display():
            raise ToolError("There is no display, so Godot cannot draw.")
        self._import()
        with tempfile.TemporaryDirectory() as scratch:
            arguments = ["--fixed-fps", "60", "--quit-after", str(frames)]
            if picture:
                arguments += ["--write-movie", str(Path(scratch, "frame.png"))]
            if script:
                Path(scratch, "script.gd").write_text(script, encoding="utf-8")
                arguments += ["--script", str(Path(scratch, "script.gd"))]
            elif scene:
                arguments.append(f"res://{self._name(self._existing(scene))}")
            output = run_godot(self._project, arguments, window=picture, seconds=_RUN_SECONDS)
            for frame in sorted(Path(scratch).glob("frame*.png"))[-1:]:
                with PIL.Image.open(frame) as last:
                    context.show(_png(last))
        printed = output.replace(scratch, "").partition("Done recording movie")[0].splitlines()
        return (
            cut("\n".join(line for line in printed if line.strip("- ")), _OUTPUT_CHARS)
            or "It printed nothing."
        )

    def _import(self) -> None:
        """Godot must import before it knows of a new file or class."""
        files = [
            path for path in self._files("*") if path.suffix not in (".import", ".uid", ".tscn", ".tres")
        ]
        known = {
            (path, *regex.findall(rb"class_name \w+", path.read_bytes()))
            if path.suffix in (".gd", ".godot", ".gdshader")
            else (path, path.stat().st_mtime_ns)
            for path in files
        }
        if known != self._imported:
            import_project(self._project)
            self._imported = set(known)

    def _texts(self, glob: str) -> list[Path]:
        return [path for path in self._listed(glob) if b"\0" not in path.read_bytes()]

    def _listed(self, glob: str) -> list[Path]:
        files = self._files(glob)
        return [
            path for path in files if glob.endswith(path.suffix) or path.suffix not in (".import", ".uid")
        ]

    def _files(self, glob: str) -> list[Path]:
        glob = glob.removeprefix("res://").replace("**/", "*")
        names = sorted(self._name(path) for path in self._project.rglob("*") if path.is_file())
        return [
            self._project / name
            for name in names
            if "/." not in f"/{name}"
            and (fnmatch(name, glob) or fnmatch(name, f"*/{glob}") or name.startswith(f"{glob.rstrip('/')}/"))
        ]

    def _name(self, path: Path) -> str:
        return path.relative_to(self._project).as_posix()

    def _inside(self, path: str) -> Path:
        file = (self._project / path.removeprefix("res://")).resolve()
        if not file.is_relative_to(self._project):
            raise ToolError(f"{path} is outside the project.")
        return file

    def _existing(self, path: str) -> Path:
        if not (file := self._inside(path)).is_file():
            raise ToolError(f"There is no file {path}.")
        return file

    def _text(self, path: str) -> str:
        try:
            return self._existing(path).read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise ToolError(f"{path} is not text.") from None


def _first(lines: Sequence[str]) -> str:
    more = [f"[{len(lines) - _MOST_LINES} more]"] if len(lines) > _MOST_LINES else []
    return "\n".join([*lines[:_MOST_LINES], *more]) or "Nothing matches."


def _png(picture: PIL.Image.Image) -> Image:
    picture.thumbnail((_PICTURE_SIDE, _PICTURE_SIDE))
    picture.save(data := io.BytesIO(), "PNG")
    return Image(data.getvalue())
