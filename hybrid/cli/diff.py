"""`hybrid diff`: what differs between two scene files."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from hybrid.cli.errors import refuse

_NO_FILE = ("/dev/null", os.devnull)  # git writes the first on every system


def diff(
    files: Annotated[list[str], typer.Argument(metavar="A B", help="Two .glb or .gltf files.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the changes as JSON.")] = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print Markdown for a pull request, and draw its picture.")
    ] = False,
    picture: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.png", help="Draw before and after. With --markdown, by default NAME-diff.png."
        ),
    ] = None,
    assets: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Another folder that holds the files' textures.")
    ] = None,
) -> None:
    """Show the objects that were added, changed and removed between two scene files.

    With one file, list its objects. It also works as git's diff driver, as `command` or as `textconv`.
    """
    from hybrid.editor import SceneError
    from hybrid.editor.patches import report, versions
    from hybrid.editor.render.picture import preview

    if as_json and markdown:
        refuse("choose --json or --markdown")
    if picture and picture.suffix.lower() != ".png":
        refuse(f"--picture takes a .png file, not {picture}")
    # Git passes the file's path, and then a temporary file, a hash and a mode for each side.
    from_git = len(files) in (7, 9)
    if not from_git and len(files) != 2 and (len(files) > 2 or as_json or markdown or picture):
        refuse(f"give two scene files to compare, not {len(files)}")
    place, sides = (Path(files[0]), [files[1], files[4]]) if from_git else (None, files)
    try:
        scenes = [
            versions.read_version(None if s in _NO_FILE else Path(s), place, assets or []) for s in sides
        ]
        if len(scenes) == 1:
            return typer.echo(report.listing(scenes[0]))
        comparison = versions.compare(*scenes)
    except SceneError as error:
        if from_git:  # a failure would end the diff of all the other files too
            return typer.echo(f"{place}: {error}")
        refuse(error)
    title = place or Path(sides[1])
    if markdown and comparison.changes and not picture:
        picture = Path(f"{title.stem}-diff.png")
    if picture:
        write_picture(picture, preview(comparison.before, comparison.after, comparison.changes))
    if as_json:
        return typer.echo(json.dumps(report.as_json(comparison)))
    if markdown:
        return typer.echo(report.as_markdown(comparison, title.name, picture.as_posix() if picture else None))
    return typer.echo(f"{place}: " * from_git + report.as_text(comparison))


def write_picture(path: Path, picture: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(picture)
    except OSError as error:
        refuse(f"cannot write {path}: {error.strerror}")
    typer.echo(f"Saved {path}", err=True)
