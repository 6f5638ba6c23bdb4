"""A run's figures as tables in the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table

from hybrid.bench.report import wording
from hybrid.bench.report.figures import CACHES, Row, summarise
from hybrid.bench.store import Results


def print_tables(results: Results) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    live, priced = bool(results.settings.model), bool(results.settings.prices)
    console.print(printable(wording.title(results.settings)), style="bold")
    for suite in summarise(results):
        heading = f"{suite.name}: {wording.counted(len(suite.calls), 'task')}, means for a task"
        console.print("\n" + printable(heading), style="bold")
        if suite.rows and live:
            cells = [
                [row.mode, wording.rate(row.success), wording.points(row.gain)] for row in suite.rows.values()
            ]
            console.print(_table(["mode", "success", f"points over {suite.baseline}"], cells))
        if suite.rows:
            headings = [
                "mode",
                "cold",
                f"/ {suite.baseline}",
                "warm",
                f"/ {suite.baseline}",
                "cheaper",
                "turns",
                "time",
            ]
            console.print(_table(headings, [_costs(row, priced) for row in suite.rows.values()]))
        for cache in CACHES if suite.challenger else ():
            console.print(f"{suite.challenger}, {cache} cache: {wording.break_even(suite, cache)}.")
        for remark in wording.remarks(suite, live):
            console.print(remark)
    console.print('\n"cheaper" counts the tasks on which a mode beats the baseline, cold and warm.')
    for paragraph in wording.method(results):
        console.print(printable(paragraph))


def _costs(row: Row, priced: bool) -> list[str]:
    spendings = list(row.spending.values())
    costs = [cell for s in spendings for cell in (wording.amount(s.total, priced), wording.ratio(s.ratio))]
    wins = ", ".join(str(s.cheaper_on) for s in spendings if s.cheaper_on is not None)
    return [row.mode, *costs, wins, f"{row.turns:.1f}", wording.seconds(row.model_seconds + row.tool_seconds)]


def _table(headings: list[str], rows: list[list[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def printable(text: str) -> str:
    """Text from a model or a tool must not steer the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
