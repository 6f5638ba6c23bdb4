"""Runs the replay, and rewrites the tables in docs/benchmark.md with its figures.

Run: python -m benchmarks.replay [FOLDER]    (the reports stay in FOLDER, by default hybrid-bench/docs)
"""

import re
import subprocess
import sys
from dataclasses import astuple
from pathlib import Path

from hybrid.agent.cost import Usage, cost_of
from hybrid.bench.records import MODES
from hybrid.bench.report import wording
from hybrid.bench.report.figures import CACHES, summarise
from hybrid.bench.store import read_results
from hybrid.bench.suites import DEFAULT_SUITES

PAGE = Path(__file__).resolve().parent.parent / "docs" / "benchmark.md"
MAIN_SUITES = (*DEFAULT_SUITES, "bfcl-control")
OTHER_SUITES = ("bfcl-decoys", "bfcl-preamble", "levels", "recovery", "godot")
SAMPLE = "25"  # more than any suite but BFCL's has
REASONING_TOKENS = 300


def replay(folder, *arguments, sampled=True):
    """Some of BFCL's own answers break their schemas, so a replay of all of it ends with status 1."""
    command = [sys.executable, "-m", "hybrid", "bench", "run", "--out", str(folder), "--no-pictures"]
    sample = ["--sample", SAMPLE] if sampled else []
    subprocess.run([*command, *sample, *arguments], check=sampled, stdout=subprocess.DEVNULL)
    return read_results(folder)


def table(headings, rows):
    lines = [headings, ["---", *["--:"] * (len(headings) - 1)], *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def costs(suites):
    def cell(row):
        pair = [row.spending[cache] for cache in CACHES]
        return " / ".join(f"{s.ratio:.2f}" if s.ratio else f"{100 * s.total:.2f}¢" for s in pair)

    rows = [
        [f"`{s.name}` ({len(s.calls)})", *(cell(s.rows[m]) if m in s.rows else "" for m in MODES)]
        for s in suites
    ]
    return table(["Suite (tasks)", *MODES], rows)


def details(suites):
    def cells(suite):
        ours, theirs = suite.rows[suite.challenger], suite.rows["json"]
        yield f"`{suite.name}`"
        yield " / ".join(f"{ours.spending[cache].median_ratio:.2f}" for cache in CACHES)
        yield " / ".join(str(ours.spending[cache].cheaper_on) for cache in CACHES)
        points = [suite.break_even(cache) for cache in CACHES]
        yield " / ".join("none" if at is None else f"{at:.0f}" if at else "always" for at in points)
        yield f"{ours.turns:.1f} ({theirs.turns:.1f})"
        yield f"{wording.seconds(ours.tool_seconds)} ({wording.seconds(theirs.tool_seconds)})"

    headings = ["Suite", "Median ratio", "Tasks won", "Break-even, calls", "Turns (json)", "Execution (json)"]
    return table(headings, [list(cells(suite)) for suite in suites])


def warm_ratios(results, prices=None, reasoning_tokens=0):
    """For each suite, the warm cost of `hybrid` and `auto` over json's, with the tokens priced anew."""
    rates = astuple(cost_of(Usage(1, 1, 1, 1), prices or results.settings.prices))

    def total(suite, mode):
        trials = [trial for trial in suite.trials if trial.mode == mode]
        usage = sum((t.warm.usage + Usage(output=reasoning_tokens * t.turns) for t in trials), Usage())
        return sum(count * rate for count, rate in zip(astuple(usage), rates, strict=True))

    return [
        ", ".join(f"{total(suite, mode) / total(suite, 'json'):.2f}" for mode in ("hybrid", "auto"))
        for suite in summarise(results)
    ]


def assumptions(main, folder):
    rows = []
    for prices in ("anthropic:claude-fable-5-2", "anthropic:claude-sonnet-4-5"):
        rates = cost_of(Usage(1, 1, 1, 1), prices)
        share = f"Cache reads at {rates.cache_read / rates.uncached:.3g} of the input price (`{prices}`)"
        rows.append([share, *warm_ratios(main, prices)])
    for least in (0, 1024, 4096):
        options = ["--mode", "json,hybrid,auto", "--min-cache-tokens", str(least)]
        results = replay(folder / f"min-cache-{least}", *MAIN_SUITES, *options)
        rule = f"Nothing under {least:,} tokens is cached" if least else "A prefix of any length is cached"
        rows.append([rule, *warm_ratios(results)])
    thinking = f"{REASONING_TOKENS} tokens of reasoning in every turn"
    rows.append([thinking, *warm_ratios(main, reasoning_tokens=REASONING_TOKENS)])
    return table(["If instead", *(f"`{name}`" for name in MAIN_SUITES)], rows)


def main(folder):
    results = replay(folder / "main", *MAIN_SUITES)
    suites = summarise(results) + summarise(replay(folder / "others", *OTHER_SUITES))
    suites += summarise(replay(folder / "bfcl", "bfcl", "--mode", "json,hybrid,auto", sampled=False))
    tables = {"costs": costs(suites), "details": details(suites), "assumptions": assumptions(results, folder)}
    page = PAGE.read_text(encoding="utf-8")
    for name, figures in tables.items():
        before, _, after = re.split(rf"(?<=<!-- {name} -->\n\n)((?:\|.*\n)+)", page)
        page = f"{before}{figures}\n{after}"
        print(figures, end="\n\n")
    PAGE.write_text(page, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "hybrid-bench/docs"))
