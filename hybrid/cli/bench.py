"""`hybrid bench`: compare cost and success against JSON tool calling."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from hybrid.bench.errors import BenchError
from hybrid.changes.listing import printable
from hybrid.cli.errors import refuse

if TYPE_CHECKING:
    from hybrid.bench.store import Results

bench = typer.Typer(no_args_is_help=True, help="Compare cost and success against JSON tool calling.")
Seed = Annotated[int, Option(metavar="N", help="Chooses the tasks' worlds.")]
ThirdParty = Annotated[
    bool,
    Option("--third-party", help="Offer the tools as most servers do: no result types, and no rollback."),
]
Prices = Annotated[
    str | None,
    Option(metavar="IN,OUT", help="Dollars for a million tokens, or PROVIDER:NAME for that model's prices."),
]
Data = Annotated[Path | None, Option(metavar="DIR", help="For gamedev: your checkout of GameDevBench.")]
_MODES = "json, json-search, skills, python, csharp, hybrid, hybrid-eager, auto or files"


@contextlib.contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except (BenchError, OSError) as error:
        refuse(error)


@bench.command("list")
def list_(
    suite: Annotated[str | None, Argument(help="A suite, or a .py file of tasks.")] = None, data: Data = None
) -> None:
    """Print a suite's task ids, one a line. With no suite, describe the suites."""
    from hybrid.bench.suites import SUITES, select

    described = [f"{name:15}{about}" for name, (_, about) in SUITES.items()]
    with _refusing():
        listed = [case.id for case in select([suite], data)] if suite else described
    typer.echo("\n".join(listed))


@bench.command()
def run(
    tasks: Annotated[
        list[str] | None,
        Argument(
            help="Suites, .py files, or SUITE/GLOB. By default editor, support, bfcl-chain, bfcl-fanout."
        ),
    ] = None,
    model: Annotated[
        str | None, Option(metavar="PROVIDER:NAME", help="Run live. Without it, replay reference solutions.")
    ] = None,
    base_url: Annotated[str | None, Option(metavar="URL", help="The API, if not the provider's own.")] = None,
    mode: Annotated[list[str] | None, Option(metavar="M", help=f"{_MODES}. By default all.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="By default under hybrid-bench. A live run resumes there.")
    ] = None,
    repeats: Annotated[int, Option(metavar="N", min=1, help="Attempts at a task, each on a new seed.")] = 1,
    seed: Seed = 0,
    sample: Annotated[int | None, Option(metavar="N", min=1, help="So many tasks of each suite.")] = None,
    concurrency: Annotated[int, Option(metavar="N", min=1, help="Live trials at a time.")] = 4,
    max_cost: Annotated[
        float | None,
        Option(metavar="DOLLARS", help="Stop at this sum. It includes what a resumed run has spent."),
    ] = None,
    max_turns: Annotated[int, Option(metavar="N", min=1, help="The most replies in a trial.")] = 50,
    max_tokens: Annotated[int | None, Option(metavar="N", min=1, help="The longest live reply.")] = None,
    prices: Prices = None,
    min_cache_tokens: Annotated[int, Option(metavar="N", min=0, help="The shortest cached prefix.")] = 512,
    pictures: Annotated[bool, Option(help="Draw each final world for the report.")] = True,
    third_party: ThirdParty = False,
    data: Data = None,
) -> None:
    """Run tasks in each mode, and write results.jsonl and report.html.

    Exit status 1: the run is incomplete, or a reference solution failed.
    """
    from hybrid.bench import runner, suites
    from hybrid.bench.attempt import Bench
    from hybrid.bench.progress import work_through
    from hybrid.bench.records import Settings
    from hybrid.bench.store import open_store

    if not model and (base_url or max_tokens or max_cost is not None):
        refuse("--base-url, --max-cost and --max-tokens are for a live run, which needs --model")
    if max_cost is not None and not max_cost > 0:
        refuse(f"--max-cost must be more than 0, not {max_cost}")
    with _refusing():
        settings = Settings(
            model=model,
            host=runner.host_of(base_url),
            prices=runner.choose_prices(model, prices),
            min_cache_tokens=min_cache_tokens,
            seed=seed,
            max_turns=max_turns,
            max_tokens=max_tokens,
            third_party=third_party,
        )
        provider = runner.live(settings, base_url) if model else runner.replayed(settings)
        if max_cost and not settings.prices:
            refuse(f"the price of {model} is unknown, so --max-cost needs --prices")
        modes, remark = runner.choose_modes(mode or [])
        if remark:
            typer.echo(remark, err=True)
        cases = runner.sample(suites.select(tasks or suites.DEFAULT_SUITES, data), sample, seed)
        apart = runner.set_apart(cases) if model else {}
        for task, reason in apart.items():
            typer.echo(f"Set apart: {task}, because {printable(reason)}", err=True)
        cases = [case for case in cases if case.id not in apart]
        plans = runner.plan(cases, modes, repeats, settings)
        folder = out or Path("hybrid-bench", re.sub(r"[^\w.-]+", "-", model or "replay"))
        with open_store(folder, settings) as store:
            bench = Bench(store, provider, max_cost, pictures)
            whole = work_through(bench, plans, concurrency if model else 1)
            _show(store.results)
    raise typer.Exit(0 if whole else 1)


@bench.command()
def report(folder: Annotated[Path, Argument(metavar="DIR", help="The --out of a run.")]) -> None:
    """Print a run's table, and write its report.html again. The run may be unfinished."""
    from hybrid.bench.store import read_results

    with _refusing():
        _show(read_results(folder.parent if folder.is_file() else folder))


def _show(results: "Results") -> None:
    from hybrid.bench.report.page import write_page
    from hybrid.bench.report.terminal import print_tables

    page = write_page(results)
    print_tables(results)
    typer.echo(f"Charts and transcripts: {page}")


@bench.command()
def serve(
    task: Annotated[str, Argument(help="An id from `hybrid bench list`.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where the prompt and the calls are recorded.")],
    http: Annotated[int, Option(metavar="PORT", min=0, max=65535, help="On loopback; 0 picks one.")] = 0,
    mode: Annotated[str, Option(metavar="M", help=f"{_MODES}.")] = "hybrid",
    seed: Seed = 0,
    third_party: ThirdParty = False,
    data: Data = None,
) -> None:
    """Offer one task over MCP, for any agent. Prints the prompt, and serves until Ctrl-C."""
    from hybrid.bench import outside

    def ready(url: str, prompt: str) -> None:
        typer.echo(prompt)
        typer.echo(f"Serving {task} in the mode {mode} at {url}\nThen: hybrid bench grade {out}", err=True)

    with _refusing():
        outside.serve(outside.one_case(task, data), mode, seed, http, out, ready, third_party=third_party)


@bench.command()
def grade(
    folder: Annotated[Path, Argument(metavar="DIR", help="The --out of `serve`.")],
    prices: Prices = None,
    data: Data = None,
) -> None:
    """Score an outside agent's attempt, and estimate its cost. Exit status: 0 passed, 1 failed."""
    from hybrid.bench import outside, pricing, runner
    from hybrid.bench.report import wording

    with _refusing():
        prices = str(runner.choose_prices(None, prices))
        result = outside.grade(folder, prices, data)
    heading, verdict = result.heading, "FAILED" if result.problems else "PASSED"
    typer.echo(
        f"{verdict}: {heading.task}, seed {heading.seed}, by an outside agent in the mode {heading.mode}."
    )
    typer.echo(f"Tool uses: {result.uses}. Calls that reached the tools: {result.calls}.")
    for problem in result.problems:
        typer.echo(f"- {printable(problem)}")
    if result.excuse:
        typer.echo(f"This task is set apart, because {printable(result.excuse)}")
    typer.echo(f"Estimated cost. {wording.prices(prices)}")
    for grouping, bound in zip(
        ("all uses came in one reply", "each pause was a reply", "each use took a reply"),
        result.costs,
        strict=True,
    ):
        typer.echo(f"  If {grouping}: {wording.bound(bound)}")
    typer.echo(pricing.LIMITS)
    raise typer.Exit(1 if result.problems else 0)


@bench.command()
def table(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="The --out of each `serve`.")],
    prices: Prices = None,
    data: Data = None,
) -> None:
    """Grade an outside agent's attempts, and print one Markdown table that sets each mode against `files`."""
    from hybrid.bench import outside, runner
    from hybrid.bench.report.attempts import markdown

    grades = []
    with _refusing():
        prices = str(runner.choose_prices(None, prices))
        for folder in folders:
            grades.append(grade := outside.grade(folder, prices, data))
            said = f"{grade.heading.task} in {grade.heading.mode}: {'; '.join(grade.problems) or 'passed'}"
            typer.echo(printable(said), err=True)
        typer.echo(markdown(grades))
