"""`hybrid diff`: what differs between two scene files."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from hybrid.cli.errors import refuse


def diff(
    files: Annotated[
        list[str], typer.Argument(metavar="A B", help="Two .tscn, .tres, project.godot, .glb or .gltf files.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the changes as JSON.")] = False,
    markdown: Annotated[
        bool,
        typer.Option("--markdown", help="Print Markdown for a pull request. For glTF, draw its picture."),
    ] = False,
    picture: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.png", help="glTF: draw before and after. With --markdown, by default NAME-diff.png."
        ),
    ] = None,
    assets: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="glTF: another folder that holds the files' textures."),
    ] = None,
) -> None:
    """Show the nodes or objects that were added, changed and removed between two scene files.

    With one file, list what it holds. It also works as git's diff driver, as `command` or as `textconv`.
    """
    from hybrid.history.differences import UnreadableError, compare_files, outline

    if as_json and markdown:
        refuse("choose --json or --markdown")
    if picture and picture.suffix.lower() != ".png":
        refuse(f"--picture takes a .png file, not {picture}")
    # Git passes the file's path, and then a temporary file, a hash and a mode for each side.
    from_git = len(files) in (7, 9)
    if not from_git and len(files) != 2 and (len(files) > 2 or as_json or markdown or picture):
        refuse(f"give two scene files to compare, not {len(files)}")
    place, sides = (files[0], [files[1], files[4]]) if from_git else ("", files)
    try:
        if len(sides) == 1:
            return typer.echo(outline(sides[0], assets or []))
        comparison = compare_files(sides[0], sides[1], place, assets or [])
    except UnreadableError as error:
        # A failure would end git's diff of all the other files too. As `textconv`, only git's variable tells.
        if from_git or (len(sides) == 1 and "GIT_EXEC_PATH" in os.environ):
            return typer.echo(f"{place}: " * (place not in str(error)) + f"{error}\n{error.plain}".rstrip())
        refuse(error)
    title = Path(place or sides[1])
    if markdown and comparison.wants_picture and not picture:
        picture = Path(f"{title.stem}-diff.png")
    if picture:
        write_picture(
            picture, comparison.picture() or refuse("only Godot can draw this: see `hybrid report`")
        )
    if as_json:
        return typer.echo(json.dumps(comparison.as_json()))
    if markdown:
        return typer.echo(comparison.as_markdown(title.name, picture.as_posix() if picture else None))
    return typer.echo(f"{place}: " * from_git + comparison.as_text())


def write_picture(path: Path, picture: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(picture)
    except OSError as error:
        refuse(f"cannot write {path}: {error.strerror}")
    typer.echo(f"Saved {path}", err=True)
