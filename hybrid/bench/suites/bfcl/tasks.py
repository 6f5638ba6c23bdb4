"""Each BFCL entry as a task of one turn. The reference solutions are its ground truth."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from hybrid.bench.suites.bfcl import truth
from hybrid.bench.suites.bfcl.data import Entry, entries
from hybrid.bench.suites.bfcl.scorer import mismatch
from hybrid.bench.task import JsonTurns, Scenario, Task
from hybrid.catalog.dialects import modernise
from hybrid.catalog.registry import Registry
from hybrid.dispatch.journal import Call

Functions = Sequence[dict[str, Any]]


def tasks() -> list[Task]:
    return [task_of(entry) for entry in entries()]


def task_of(entry: Entry, offered: Callable[[], Functions] | None = None, preamble: str = "") -> Task:
    """`offered` gives the functions that the model sees, if not just the entry's own."""

    def registry() -> Registry:
        return _echoes(offered() if offered else entry.functions)

    def check(calls: list[Call]) -> Iterator[str]:
        if problem := mismatch(entry, [(call.tool, call.arguments) for call in calls]):
            yield problem
        yield from (f"{call.tool} refused its arguments" for call in calls if not call.ok)

    def json(_prompt: str) -> JsonTurns:
        yield truth.true_calls(entry)

    return Task(
        entry.id,
        lambda _seed: Scenario(registry(), preamble + entry.question, check),
        python=lambda _prompt: truth.as_python(registry().catalog(), truth.true_calls(entry)),
        csharp=lambda _prompt: truth.as_csharp(registry().catalog(), truth.true_calls(entry)),
        json=json,
        reads=list(dict.fromkeys(name for name, _ in entry.answers)),
        one_turn=True,
    )


def _echoes(functions: Functions) -> Registry:
    """BFCL has no implementations. Its types ("dict", "float") become JSON Schema's, as providers demand."""
    registry = Registry()
    for function in functions:
        spec = {**function, "parameters": modernise(function["parameters"])}
        registry.add_schema(spec, lambda arguments: arguments)
    return registry
