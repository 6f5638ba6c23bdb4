"""`hybrid run`: run one script."""

import contextlib
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn

import typer

from hybrid.changes.listing import printable
from hybrid.cli.errors import refuse, warn
from hybrid.cli.flags import with_flags
from hybrid.project.text import decode
from hybrid.python.worker.starting import start_ahead
from hybrid.workspace.options import RunOptions, WorkspaceError

if TYPE_CHECKING:
    from hybrid import RunResult

_LANGUAGES = {".py": "python", ".cs": "csharp", ".csx": "csharp"}


@with_flags
def run(
    flags: RunOptions,
    file: Annotated[Path | None, typer.Argument(help="A .py or .cs script, or - for standard input.")] = None,
    code: Annotated[
        str | None,
        typer.Option("--code", "-c", metavar="TEXT", help="The script itself, in place of a file."),
    ] = None,
    language: Annotated[
        Literal["python", "csharp"] | None,
        typer.Option(help="By default what the file's name says, or Python."),
    ] = None,
    arg: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Put this in the script's `args`, as JSON or else as text."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report the changes, and keep none.")] = False,
    preview: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Save a picture of the scene before and after.")
    ] = None,
    pictures: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Save the tools' pictures here, not in .hybrid/pictures."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole result as JSON.")] = False,
) -> None:
    """Run a script as one transaction. The scene is saved only if it succeeds."""
    if (file is None) == (code is None):
        refuse("give one script: a file, - for standard input, or -c TEXT")
    script = _read_script(file) if file else code or ""
    chosen = language or (_LANGUAGES.get(file.suffix.lower()) if file and str(file) != "-" else "python")
    if not chosen:
        refuse(f"cannot tell the language of {file}: name it .py or .cs, or pass --language")
    if preview and preview.suffix.lower() != ".png":
        refuse("--preview takes a .png file")
    args = dict(map(_argument, arg or ()))
    if chosen == "python" and flags.isolation == "process":
        start_ahead()
    from hybrid.cli.recording import workspace_for
    from hybrid.workspace.pictures import save_pictures

    with workspace_for("run", flags) as workspace:
        with contextlib.redirect_stdout(sys.stderr):  # what tools print must not get into the JSON
            result = workspace.run(script, chosen, dry_run=dry_run, args=args, draw=bool(preview))
        try:
            saved = save_pictures(result, flags.project, pictures)
        except WorkspaceError as error:  # the script has run all the same
            saved = []
            warn(str(error))
        _print(result, saved, as_json)
    if not result.ok:
        raise typer.Exit(1)
    if workspace.autosave and workspace.autosave.saved:
        typer.echo(f"Saved {flags.out or flags.scene}", err=True)
    elif workspace.editor and not workspace.autosave and workspace.editor.changes():
        typer.echo("Not saved: pass --out FILE.glb to keep the scene.", err=True)
    if preview and result.preview:
        from hybrid.cli.diff import write_picture

        write_picture(preview, result.preview.data)
    elif preview:
        typer.echo(f"{preview} was not written: nothing here could draw this script's changes.", err=True)


def _argument(text: str) -> tuple[str, Any]:
    def not_json(constant: str) -> NoReturn:
        raise ValueError(constant)

    key, equals, value = text.partition("=")
    if not key or not equals:
        refuse(f"--arg takes KEY=VALUE, not {text!r}")
    try:
        return key, json.loads(value, parse_constant=not_json)
    except (ValueError, RecursionError):
        return key, value


def _print(result: "RunResult", pictures: list[Path], as_json: bool) -> None:
    changes = result.changes if result.ok else None
    if as_json:
        more = {"pictures": list(map(str, pictures))} if pictures else {}
        details = {"changes": changes.details()} if changes is not None else {}
        typer.echo(json.dumps(result.to_dict() | details | more))
        return
    typer.echo(printable(result.text if changes is None else f"{result.text}\n{changes}"))
    for index, path in enumerate(pictures):
        typer.echo(f"{'Picture' if index < len(result.images) else 'Film'}: {path}")


def _read_script(file: Path) -> str:
    try:
        raw = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
    except OSError as error:
        refuse(f"cannot read {file}: {error.strerror}")
    try:
        return decode(raw)
    except ValueError as error:
        refuse(f"{file}: {error}")
