"""`hybrid test`: run the play-tests."""

import textwrap
import time
from pathlib import Path
from typing import Annotated

import typer

from hybrid.catalog.verdict import Verdict
from hybrid.changes.listing import printable
from hybrid.cli.errors import refuse
from hybrid.cli.flags import with_flags
from hybrid.workspace.options import RunOptions


@with_flags
def test(
    flags: RunOptions,
    match: Annotated[str, typer.Argument(help="Run only the tests whose names contain this.")] = "",
    junit: Annotated[Path | None, typer.Option(metavar="FILE.xml", help="Write a JUnit report.")] = None,
    films: Annotated[Path | None, typer.Option(metavar="DIR", help="Save a film of each test here.")] = None,
) -> None:
    """Run each test_*.py and test_*.cs in the folder of --tests, and keep none of their changes."""
    from hybrid.cli.recording import workspace_for
    from hybrid.sources.attach.godot.playing.tests import junit_report

    if not flags.tests:
        refuse("pass --tests DIR, the folder of the tests")
    timed: list[tuple[Verdict, float]] = []
    with workspace_for("test", flags) as workspace:
        assert workspace.tests
        started = time.perf_counter()
        for verdict in workspace.tests.run(workspace.executor, films=bool(films), match=match):
            timed.append((verdict, time.perf_counter() - started))
            _print(*timed[-1])
            if films and verdict.film:
                _write(films / f"{verdict.name}.webp", verdict.film.data)
            started = time.perf_counter()
    if junit:
        _write(junit, junit_report(timed))
    failed = sum(not verdict.passed for verdict, _ in timed)
    nothing = f"{flags.tests} has no test_*.py or test_*.cs" + f" that matches {match}" * bool(match)
    typer.echo(f"{len(timed) - failed} passed, {failed} failed" if timed else nothing)
    if failed or not timed:
        raise typer.Exit(1)


def _print(verdict: Verdict, seconds: float) -> None:
    typer.echo(printable(f"{'passed' if verdict.passed else 'FAILED'}  {verdict.name}  ({seconds:.1f} s)"))
    if not verdict.passed:
        typer.echo(textwrap.indent(printable(verdict.text), "    "))


def _write(file: Path, data: bytes) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
    except OSError as error:
        refuse(f"cannot write {file}: {error.strerror}")
