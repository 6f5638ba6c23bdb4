"""`hybrid demo`: the main job, from definitions to a saved level."""

import json
import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hybrid.cli.errors import refuse

if TYPE_CHECKING:
    from hybrid import Executor, Toolkit

_STEPS = (("village.py", "python", "Python"), ("village.cs", "csharp", "C#"))


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to save the level.")] = Path("hybrid-demo"),
    project: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Record the runs in this project.")
    ] = None,
    history: Annotated[bool, typer.Option(help="Record each run, for `hybrid log`.")] = True,
) -> None:
    """Build a village in Python and C#. Needs no key and no configuration."""
    from hybrid import Toolkit
    from hybrid.cli.recording import workspace_for
    from hybrid.project.folder import find_project
    from hybrid.workspace.options import RunOptions

    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        refuse(f"cannot make the folder {out}: {error.strerror}")
    typer.echo("Two prepared scripts stand in for a model: this is not a model's live work.")
    options = RunOptions(project=find_project(project), history=history, out=out / "village.glb")
    with workspace_for("demo", options) as workspace:
        executor, editor = workspace.executor, workspace.editor
        assert editor
        executor.warm_up("csharp")
        steps = [_step(executor, *step) for step in _STEPS]
        as_scripts, as_json = (_prompt_size(Toolkit(executor, mode)) for mode in ("hybrid", "json"))
    _heading("Context, in characters")
    used = as_scripts + sum(size for size, _ in steps)
    typer.echo(f"  {used:>7,}  all of the above: the prompt, the definitions, the scripts and their results")
    typer.echo(
        f"  {as_json:>7,}  the JSON schemas of all {len(editor.registry)} tools, before the first call"
    )
    _heading("Saved")
    try:
        editor.save(out / "village.glb")  # also if both scripts failed
        typer.echo(f"  {out / 'village.glb'}  {len(editor.changes().added)} objects")
        (out / "village.png").write_bytes(editor.picture())
        typer.echo(f"  {out / 'village.png'}")
    except OSError as error:
        refuse(f"cannot save in {out}: {error}")
    if not all(ok for _, ok in steps):
        raise typer.Exit(1)


def _step(executor: "Executor", filename: str, language: str, title: str) -> tuple[int, bool]:
    """Read the definitions that a script needs and run it. Returns the context it took, and if it worked."""
    registry = executor.registry
    code = _example(filename).read_text(encoding="utf-8")
    needed = {registry[name].name for name in re.findall(r"(?<![\w.])(\w+)\(", code) if name in registry}
    definitions = registry.definitions(sorted(needed), language)
    _heading(f"{title}: examples/{filename}, {len(code.splitlines())} lines")
    typer.echo(f"  Read {len(needed)} of {len(registry)} definitions: {len(definitions):,} characters")
    started = time.perf_counter()
    ready = executor.run(f"{'#' if language == 'python' else '//'} Start {title}", language)
    middle = time.perf_counter()
    result = executor.run(code, language) if ready.ok else ready
    ended = time.perf_counter()
    typer.echo(
        f"  {len(result.calls)} calls in {ended - middle:.2f} s, after {middle - started:.2f} s to start"
    )
    typer.echo("".join(f"  | {line}" for line in result.text.splitlines(keepends=True)))
    return len(definitions) + len(code) + len(result.text), result.ok


def _prompt_size(toolkit: "Toolkit") -> int:
    return len(toolkit.prompt) + len(json.dumps(toolkit.tools(), separators=(",", ":")))


def _example(filename: str) -> Path:
    """A wheel has the demo's scripts inside the package; a checkout has them beside it."""
    package = Path(__file__).resolve().parent.parent
    packaged = package / "examples" / filename
    return packaged if packaged.exists() else package.parent / "examples" / filename


def _heading(text: str) -> None:
    typer.secho(f"\n{text}", bold=True)
