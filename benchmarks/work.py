"""Pieces of work that need only Hybrid's public interface, so that any release can do them."""

import contextlib
import itertools
import subprocess
import sys
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from benchmarks.scripts import FIRST_RUN, SNIPPET
from benchmarks.timing import seconds_of
from hybrid import Executor, Limits, Registry

Run = Callable[[str], Any]
_numbers = itertools.count(1)


def value_of(executor: Executor, code: str, language: str = "python") -> Any:
    result = executor.run(code, language)
    if not result.ok:
        raise RuntimeError(result.text)
    return result.value


# Python


def place(prefab: str, position: list[float], name: str | None = None) -> dict[str, str]:
    return {"id": "o1", "name": name or prefab}


class _NothingToUndo:
    begin = commit = rollback = staticmethod(lambda: None)


@contextlib.contextmanager
def runner(isolation: Any) -> Iterator[Run]:
    """Runs scripts that may call `place`."""
    registry = Registry()
    registry.tool(place, effect="undoable")
    registry.add_transaction(_NothingToUndo())
    with Executor(registry, limits=Limits(calls=100_000), isolation=isolation) as executor:
        yield lambda code: value_of(executor, code)


def register_and_search(count: int) -> None:
    registry = Registry()
    for number in range(count):
        function = types.FunctionType(place.__code__, globals(), f"place_kind{number}", place.__defaults__)
        function.__annotations__ = place.__annotations__
        registry.tool(function)  # a new function each time, or the registry would remember its schema
    if not registry.search("place a prefab of kind7"):
        raise RuntimeError("the search found nothing")


# C#


@dataclass
class Placed:
    id: str
    name: str


def catalog_of(tools: int = 1) -> Registry:
    """`place`, and as many other tools as it takes, each with a name and a result type never seen before."""
    registry = Registry()

    @registry.tool(effect="read")
    def place(prefab: str, position: list[float], name: str | None = None) -> Placed:
        return Placed("o1", name or prefab)

    for number in itertools.islice(_numbers, tools - 1):
        fields = {f"name{number}": {"type": "string"}, "at": {"type": "array", "items": {"type": "number"}}}
        schema = {"type": "object", "properties": fields}
        registry.add_schema({"name": f"tool{number}", "inputSchema": schema, "outputSchema": schema}, dict)
    return registry


def fresh(code: str) -> str:
    return code.replace("NUMBER", str(next(_numbers)))


def timed_snippet(executor: Executor, code: str) -> float:
    return seconds_of(lambda: value_of(executor, fresh(code), "csharp"))


def timed_bindings(tools: int) -> float:
    with Executor(catalog_of(tools)) as executor:
        return timed_snippet(executor, "return NUMBER;")


def first_snippet() -> float:
    """The seconds that a new process takes for it."""
    return float(subprocess.check_output([sys.executable, "-c", FIRST_RUN.format(code=fresh(SNIPPET))]))
