"""Turns a task's three reference solutions into the model's moves in any mode."""

import ast
import json
import re
from collections.abc import Generator, Iterable
from typing import Any

from hybrid.bench.task import JsonCall, Scripts, ScriptSolution, Task
from hybrid.present.modes import LANGUAGES
from hybrid.present.presenter import Presenter

Moves = Generator[list[JsonCall], list[str], None]
"""Yields each reply's calls of model-facing tools, and is sent the texts of their results."""


def solution_for(task: Task, mode: str) -> Any:
    """The modes with both languages play the Python solution, as their prompt advises."""
    return getattr(task, next(iter(LANGUAGES[mode]), "json"))


class Player:
    """It asks the presenter only what a model can see: which tools came up front, and how names are spelt."""

    def __init__(self, task: Task, presenter: Presenter) -> None:
        self._task, self._mode = task, presenter.mode
        self._language = next(iter(presenter.languages), None)
        self._catalog = catalog = presenter.executor.registry.catalog()
        self._direct = presenter.offer.direct
        self._known = set(presenter.offer.up_front)
        tables = {"python": catalog.python_names, "csharp": catalog.csharp_names}
        self._spelt = tables[self._language] if self._language else {name: name for name in catalog.tools}

    def moves(self, prompt: str) -> Moves:
        solution = solution_for(self._task, self._mode)
        steps = _scripts(solution, prompt) if self._language else solution(prompt)
        play = self._run if self._language else self._call
        seen: Any = None
        while True:
            try:
                step = steps.send(seen)
            except StopIteration:
                return
            seen = yield from play(step)

    def _run(self, script: Any) -> Generator[list[JsonCall], list[str], Any]:
        called = set(re.findall(r"(\w+?)(?:Async)?\(", script))
        yield from self._look_up(name for name, spelt in self._spelt.items() if spelt in called)
        texts = yield self._as_direct_calls(script) or [(f"run_{self._language}", {"code": script})]
        return "\n".join(texts)

    def _as_direct_calls(self, script: str) -> list[JsonCall]:
        """As `auto` asks, a script that only calls direct tools with literal arguments is not written."""
        if not self._direct:
            return []
        try:
            return [self._as_direct_call(statement) for statement in ast.parse(script).body]
        except (SyntaxError, ValueError, LookupError, TypeError):
            return []

    def _as_direct_call(self, statement: ast.stmt) -> JsonCall:
        match statement:
            case ast.Expr(ast.Call(ast.Name(name), positional, keywords)) if tool := self._catalog.find(name):
                wire = {spelt: given for given, spelt in tool.python_parameters.items()}
                passed = {tool.parameters[place].name: value for place, value in enumerate(positional)}
                passed |= {wire[keyword.arg or ""]: keyword.value for keyword in keywords}
                literal = {key: ast.literal_eval(value) for key, value in passed.items()}
                return self._direct[tool.name], json.loads(json.dumps(literal))
        raise ValueError("not a plain call")

    def _call(self, calls: Any) -> Generator[list[JsonCall], list[str], Any]:
        if not calls:
            return []
        yield from self._look_up(name for name, _ in calls)
        if self._mode == "skills":
            texts = yield [("skills", {"tool": name, "arguments": arguments}) for name, arguments in calls]
        else:
            texts = yield [(self._direct.get(name, name), arguments) for name, arguments in calls]
        return list(map(_parsed, texts))

    def _look_up(self, needed: Iterable[str]) -> Moves:
        """A lazy mode spends a turn on reading before it may use a tool."""
        unread = [name for name in dict.fromkeys([*self._task.reads, *needed]) if name not in self._known]
        if unread:
            self._known.update(unread)
            reader = {"json-search": "load_tools", "skills": "skills"}.get(self._mode, "read_tools")
            yield [(reader, {"names": [self._spelt.get(name, name) for name in unread]})]


def _scripts(solution: ScriptSolution, prompt: str) -> Scripts:
    written = solution if isinstance(solution, str) else solution(prompt)
    if isinstance(written, str):
        yield written
    else:
        yield from written


def _parsed(text: str) -> Any:
    """An error's message is not JSON, and stays text."""
    try:
        return json.loads(text)
    except ValueError:
        return text
