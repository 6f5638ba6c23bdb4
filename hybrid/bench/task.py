"""What a benchmark task is: a starting world, a prompt and a check of the final state."""

import contextlib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Any

from hybrid.bench.errors import BenchError
from hybrid.bench.records import FILES
from hybrid.bench.third_party import ThirdParty
from hybrid.catalog.registry import Registry
from hybrid.dispatch.journal import Call
from hybrid.dispatch.limits import Limits

Scripts = Generator[str, str, None]
"""Yields each script, and is sent the text that the model would read."""

JsonCall = tuple[str, dict[str, Any]]
JsonTurns = Generator[list[JsonCall], list[Any], None]
"""Yields the parallel calls of each turn, and is sent their results."""

ScriptSolution = str | Callable[[str], str | Scripts]


@dataclass(frozen=True)
class Scenario:
    """One fresh world for one attempt at a task.

    Args:
        registry: The tools that act on this world.
        prompt: What the model is asked.
        check: Judges the world afterwards, and is given the calls that were made. It returns
            True or False, or it returns or yields one sentence for each thing that is wrong.
        picture: Draws the world as a PNG, for the report.
        close: Releases the world.
        limits: Those of each run, if not the library's defaults.
    """

    registry: Registry
    prompt: str
    check: Callable[[list[Call]], bool | Iterable[str]]
    _: KW_ONLY
    picture: Callable[[], bytes] | None = None
    close: Callable[[], object] | None = None
    limits: Limits | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.registry, Registry):
            raise TypeError(f"a Scenario takes a Registry first, not {type(self.registry).__name__}")
        if not isinstance(self.prompt, str) or not self.prompt.strip():
            raise ValueError(f"a Scenario's prompt must be some text, not {self.prompt!r}")
        if not callable(self.check):
            raise TypeError(f"a Scenario's check must be a function, not {self.check!r}")


class Workshop(ABC):
    """Makes a task's world in a folder, and judges it by its files alone."""

    @abstractmethod
    def open(self, seed: int, *, files: bool, folder: Path | None) -> Scenario:
        """With `files`, the tools are those of the mode of that name. With no `folder`, in a passing one."""

    @abstractmethod
    def judge(self, seed: int, folder: Path) -> list[str]:
        """What is wrong with it."""


@dataclass(frozen=True)
class Task:
    """A task for `hybrid bench`. Only a replay needs the reference solutions, which are given the prompt.

    Args:
        name: Letters, digits, `_`, `.` and `-`.
        build: Makes the scenario for a seed. The same seed must give the same world.
        python: A script, or a function that returns one, or a generator that yields several.
        csharp: The same in C#.
        json: A generator that yields each turn's calls as `(tool, arguments)`, and is sent their results.
        reads: The tools whose definitions are looked up at the start. Others are looked up when first used.
        one_turn: Whether an attempt ends with the first reply that calls a tool or runs a script.
        workshop: For a task in a Godot project, which the mode `files` can attempt too.
        excuse: Says why the task cannot be scored on this machine, if that is so.
    """

    name: str
    build: Callable[[int], Scenario]
    _: KW_ONLY
    python: ScriptSolution | None = None
    csharp: ScriptSolution | None = None
    json: Callable[[str], JsonTurns] | None = None
    reads: Sequence[str] = ()
    one_turn: bool = False
    workshop: Workshop | None = None
    excuse: Callable[[], str] = str

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not re.fullmatch(r"\w[\w.-]*", self.name):
            raise ValueError(f"a task's name has only letters, digits, '_', '.' and '-', not {self.name!r}")
        if not callable(self.build):
            raise TypeError(f"{self.name}: build must be a function of a seed, not {self.build!r}")


def call(tool: str, /, **arguments: Any) -> JsonCall:
    return tool, arguments


@contextlib.contextmanager
def opened(
    task: Task, seed: int, mode: str = "", *, third_party: bool = False, folder: Path | None = None
) -> Iterator[Scenario]:
    """`folder` is where a task that has a workshop leaves its files."""
    if mode == FILES and not task.workshop:
        raise BenchError(f"The mode {FILES} is for the Godot suites, and {task.name} is in none of them.")
    try:
        workshop = task.workshop
        scenario = workshop.open(seed, files=mode == FILES, folder=folder) if workshop else task.build(seed)
    except Exception as error:
        raise BenchError(f"{task.name}: building its world raised {_described(error)}") from error
    if not isinstance(scenario, Scenario):
        raise BenchError(f"{task.name}: build must return a Scenario, not {scenario!r:.100}")
    with contextlib.ExitStack() as stack:
        if scenario.close:
            stack.callback(scenario.close)
        stack.callback(scenario.registry.close)
        if third_party:
            registry = Registry()
            registry.add_source(ThirdParty(scenario.registry))
            stack.callback(registry.close)
            scenario = replace(scenario, registry=registry)
        yield scenario


def problems_of(scenario: Scenario, calls: list[Call]) -> list[str]:
    """What the check finds wrong. A check that trips over the world it is left with has failed it."""
    try:
        verdict = scenario.check(calls)
        if isinstance(verdict, Iterable) and not isinstance(verdict, str):
            verdict = list(verdict)
    except Exception as error:
        return [f"the check raised {_described(error)}"]
    if isinstance(verdict, bool):
        return [] if verdict else ["the check returned False"]
    problems = [verdict] if isinstance(verdict, str) else verdict
    if not isinstance(problems, list) or not all(isinstance(problem, str) for problem in problems):
        raise BenchError(f"a check must give True, False or sentences on what is wrong, not {verdict!r:.100}")
    return [problem for problem in problems if problem]


def _described(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"
