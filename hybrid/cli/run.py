"""`hybrid run`: run one script."""

import contextlib
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn

import typer

from hybrid import Changes, Listener, RunContext, RunResult
from hybrid.cli.diff import write_picture
from hybrid.cli.errors import refuse
from hybrid.cli.flags import RunFlags, with_flags
from hybrid.cli.terminal import printable
from hybrid.project.text import decode

if TYPE_CHECKING:
    from hybrid.editor import Changes as SceneChanges
    from hybrid.editor import Editor

_LANGUAGES = {".py": "python", ".cs": "csharp", ".csx": "csharp"}


@with_flags
def run(
    flags: RunFlags,
    file: Annotated[Path, typer.Argument(help="A .py or .cs script, or - for standard input.")],
    language: Annotated[
        Literal["python", "csharp"] | None, typer.Option(help="Needed only if the file's name does not tell.")
    ] = None,
    arg: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Put this in the script's `args`, as JSON or else as text."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report the changes, and keep none.")] = False,
    preview: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Save a picture of the scene before and after.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole result as JSON.")] = False,
) -> None:
    """Run a script as one transaction. The scene is saved only if it succeeds."""
    from hybrid.cli.autosave import saving_one_script
    from hybrid.cli.workspace import open_workspace

    code = _read_script(file)
    chosen = language or _LANGUAGES.get(file.suffix.lower())
    if not chosen:
        refuse(f"cannot tell the language of {file}: name it .py or .cs, or pass --language")
    if preview and preview.suffix.lower() != ".png":
        refuse("--preview takes a .png file")
    args, review = dict(map(_argument, arg or ())), _Review(with_picture=bool(preview))
    with open_workspace(flags, [review]) as workspace:
        review.editor = workspace.editor
        with saving_one_script(workspace, scene=flags.scene, out=None if dry_run else flags.out):
            with contextlib.redirect_stdout(sys.stderr):  # what tools print must not get into the JSON
                result = workspace.executor.run(code, chosen, dry_run=dry_run, args=args)
            _print(result, review.changes if result.ok else None, as_json)
            if not result.ok:
                raise typer.Exit(1)
    if preview and review.picture:
        write_picture(preview, review.picture)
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


def _print(result: RunResult, changes: "Changes | SceneChanges | None", as_json: bool) -> None:
    if as_json:
        typer.echo(
            json.dumps(result.to_dict() | ({"changes": changes.to_dict()} if changes is not None else {}))
        )
        return
    typer.echo(printable(result.text if changes is None else f"{result.text}\n{changes}"))
    if result.images:
        hint = "" if changes is None else ", and --preview FILE.png draws the scene"
        typer.echo(f"Pictures are not shown here: --json holds them{hint}.", err=True)


class _Review(Listener):
    """Looks at the scene before a dry run's changes are undone."""

    def __init__(self, with_picture: bool) -> None:
        self.editor: Editor | None = None
        self._with_picture = with_picture
        self.changes: Changes | SceneChanges | None = None
        self.picture = b""

    def run_pending(self, run: RunContext) -> None:
        if self.editor:
            self.changes = self.editor.changes()
            self.picture = self.editor.preview() if self._with_picture else b""
        else:
            self.changes = run.changes()
            self.picture = drawn.data if self._with_picture and (drawn := run.picture()) else b""


def _read_script(file: Path) -> str:
    try:
        raw = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
    except OSError as error:
        refuse(f"cannot read {file}: {error.strerror}")
    try:
        return decode(raw)
    except ValueError as error:
        refuse(f"{file}: {error}")
