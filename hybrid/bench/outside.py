"""One task for an outside agent: served over MCP, recorded, and graded afterwards.

The record holds calls and no verdict. Grading makes them again in a fresh world, so it works however the
server ended, and an agent that can read the folder learns nothing from it. A Godot project stays in the
folder instead, and grading judges its files.
"""

import asyncio
import contextlib
import functools
import json
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from hybrid.bench import pricing
from hybrid.bench.errors import BenchError
from hybrid.bench.records import VERSION, presented
from hybrid.bench.replay.meter import prefix_tokens
from hybrid.bench.store import append, held, read_lines
from hybrid.bench.suites import Case, select
from hybrid.bench.task import opened, problems_of
from hybrid.catalog.errors import ToolError
from hybrid.dispatch.journal import Call
from hybrid.dispatch.listener import Listener
from hybrid.dispatch.result import RunResult
from hybrid.dispatch.run import Run
from hybrid.executor import Executor
from hybrid.present.presenter import Presenter

RECORD = "calls.jsonl"
PROMPT = "prompt.txt"
PROJECT = "project"


class Heading(BaseModel):
    type: Literal["hybrid-bench-calls"] = "hybrid-bench-calls"
    version: int = VERSION
    task: str
    mode: str
    seed: int
    third_party: bool = False
    prefix_tokens: int | None = None
    """Of the prompt and the tools' definitions. If it is missing, grading works it out."""


class Made(BaseModel):
    tool: str
    arguments: dict[str, Any]
    ok: bool


class Use(BaseModel):
    """One use of a model-facing tool, with the calls that reached the dispatcher."""

    name: str
    arguments: dict[str, Any]
    ok: bool
    text: str
    calls: list[Made]
    pause: float | None = None
    """Seconds from the answer before it to its arrival."""
    unseen_tokens: int = 0
    """What its result brings besides `text`, such as pictures."""


@dataclass(frozen=True)
class Grade:
    heading: Heading
    uses: int
    calls: int
    problems: list[str]
    costs: pricing.Estimates
    excuse: str = ""
    """Why the task cannot be scored here, if that is so."""


def one_case(selector: str, data: Path | None = None) -> Case:
    cases = select([selector], data)
    if len(cases) != 1:
        raise BenchError(f"{selector} is {len(cases)} tasks. Choose one, such as {cases[0].id}.")
    return cases[0]


def serve(
    case: Case,
    mode: str,
    seed: int,
    port: int,
    folder: Path,
    ready: Callable[[str, str], object],
    *,
    third_party: bool,
) -> None:
    """Serves until interrupted. `ready` is given the URL and the prompt."""
    from hybrid.serve.gateway import Gateway
    from hybrid.serve.http import serve_http

    path = folder / RECORD
    suite = Path(case.suite).resolve().as_posix() if case.suite.endswith(".py") else case.suite

    class Recorder(Listener):
        def __init__(self) -> None:
            self._active_at, self._pauses = -math.inf, dict[int, float]()
            self._running = 0

        def use_started(self, name: str, arguments: object) -> None:
            self._pauses[id(arguments)] = (
                0 if self._running else min(time.monotonic() - self._active_at, 3600)
            )
            self._running += 1

        def use_ended(self, name: str, arguments: Any, result: RunResult) -> None:
            sent = (call for call in result.calls if not call.replayed and not call.nested)
            use = Use(
                name=name,
                arguments=arguments,
                ok=result.ok,
                text=result.text,
                calls=[Made(tool=call.tool, arguments=call.arguments, ok=call.ok) for call in sent],
                pause=round(self._pauses.pop(id(arguments)), 3),
                unseen_tokens=pricing.picture_tokens(result),
            )
            append(file, use)
            self._running, self._active_at = self._running - 1, time.monotonic()

    with contextlib.ExitStack() as stack:
        stack.enter_context(held(folder))
        if path.exists() and path.stat().st_size and len(read_lines(path, "hybrid-bench-calls")) > 1:
            raise BenchError(f"{folder} already holds an attempt. Choose another --out.")
        if case.task.workshop and (folder / PROJECT).exists():
            raise BenchError(f"{folder} already holds a {PROJECT}. Choose another --out.")
        world = opened(case.task, seed, mode, third_party=third_party, folder=folder.absolute() / PROJECT)
        scenario = stack.enter_context(world)
        executor = stack.enter_context(
            Executor(scenario.registry, limits=scenario.limits, listeners=[Recorder()])
        )
        try:
            gateway = Gateway(
                executor, presented(mode), instructions=f"Your task: {scenario.prompt}", shared=True
            )
        except ValueError as error:
            raise BenchError(str(error)) from error
        (folder / PROMPT).write_text(scenario.prompt + "\n", encoding="utf-8")
        heading = Heading(task=f"{suite}/{case.task.name}", mode=mode, seed=seed, third_party=third_party)
        heading.prefix_tokens = prefix_tokens(gateway.clients.first.prompt, gateway.clients.first.tools())
        with path.open("wb") as file, contextlib.suppress(KeyboardInterrupt):
            append(file, heading)
            try:
                asyncio.run(serve_http(gateway, port, on_ready=lambda url: ready(url, scenario.prompt)))
            except OSError as error:
                raise BenchError(f"Cannot listen on port {port}: {error.strerror}.") from error


def grade(folder: Path, prices: str, data: Path | None = None) -> Grade:
    first, *lines = read_lines(folder / RECORD, "hybrid-bench-calls")
    try:
        heading, uses = Heading.model_validate(first), [Use.model_validate(line) for line in lines]
    except ValueError as error:
        raise BenchError(f"{folder / RECORD} is damaged: {error}") from error
    task = one_case(heading.task, data).task
    if task.workshop and heading.prefix_tokens and (folder / PROJECT).is_dir():
        prompt = (folder / PROMPT).read_text(encoding="utf-8").strip()
        costs = pricing.estimates(heading.prefix_tokens, prompt, uses, prices)
        problems = task.workshop.judge(heading.seed, folder / PROJECT)
        return Grade(heading, len(uses), sum(len(use.calls) for use in uses), problems, costs, task.excuse())
    calls: list[Call] = []
    with (
        opened(task, heading.seed, heading.mode, third_party=heading.third_party) as scenario,
        Executor(scenario.registry, limits=scenario.limits) as executor,
    ):
        presenter = _presenter(executor, heading.mode)
        prefix = heading.prefix_tokens or prefix_tokens(presenter.prompt, presenter.tools())
        pricing.add_loaded_definitions(presenter, uses)
        for use in uses:
            result = executor.plan_work(functools.partial(_repeat, use)).perform()
            if use.ok and result.error:
                raise BenchError(f"The calls of {use.name} cannot be made again: {result.error.message}")
            again = [call for call in result.calls if not call.nested]
            if differing := [new.tool for old, new in zip(use.calls, again, strict=False) if old.ok > new.ok]:
                raise BenchError(
                    f"A call of {differing[0]} worked when it was served, and fails now. The task's world is "
                    "not the same for the same seed, or the task has changed."
                )
            calls += result.calls
        costs = pricing.estimates(prefix, scenario.prompt, uses, prices)
        return Grade(heading, len(uses), len(calls), problems_of(scenario, calls), costs, task.excuse())


def _presenter(executor: Executor, mode: str) -> Presenter:
    try:
        return Presenter(executor, presented(mode))
    except ValueError as error:
        raise BenchError(str(error)) from error


def _repeat(use: Use, run: Run) -> None:
    """Makes a run's calls again as one transaction, which fails if the run did."""
    for call in use.calls:
        with contextlib.suppress(ToolError):
            run.call(call.tool, json.dumps(call.arguments).encode(), None)
    if not use.ok:
        raise ToolError("It failed when served.")
