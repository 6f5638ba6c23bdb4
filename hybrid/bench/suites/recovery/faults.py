"""The built-in editor's tools, with one fault that strikes when the work has come a certain way."""

import functools
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from hybrid.bench.suites.editor.stage import Stage
from hybrid.bench.task import Scenario, Scripts
from hybrid.catalog.errors import PartlyDoneError
from hybrid.catalog.registry import Registry
from hybrid.catalog.source import Transaction

Kind = Literal["failure", "restart", "crash"]
SIGN = "The editor"
"""How the message of every fault starts."""


def scripts(plain: str, careful: str) -> Callable[[str], Scripts]:
    """A solution that runs the careful script only once the plain one has met the fault."""

    def solve(_prompt: str) -> Scripts:
        if SIGN in (yield plain):
            yield careful

    return solve


class Fault(Transaction):
    """It strikes once, in the call that makes the scene hold `count` of `prefab`, whichever tool that is.

    A failure leaves that call's work half done. A restart keeps all the work, and loses the call's answer.
    A crash also loses the work since a save at half that count. After either, the run cannot be rolled back.
    """

    def __init__(self, stage: Stage, kind: Kind, prefab: str, count: int) -> None:
        self._editor, self._kind, self._prefab, self._count = stage.editor, kind, prefab, count
        (self._undo,) = (added.transaction for added in self._editor.registry.transactions)
        self._folder = tempfile.TemporaryDirectory()
        self._file = Path(self._folder.name, "scene.glb")
        self._editor.save(self._file)
        self._saved = self._struck = self._restarted = False

    def in_scenario(self, scenario: Scenario) -> Scenario:
        registry = Registry()
        for tool in self._editor.registry:
            handler = functools.partial(self._call, tool.handler)
            registry.add_tool(tool if tool.effect == "read" else replace(tool, handler=handler))
        for source in self._editor.registry.sources:
            registry.add_source(source)
        registry.add_transaction(self)

        def close() -> None:
            self._folder.cleanup()
            if scenario.close:
                scenario.close()

        return replace(scenario, registry=registry, close=close)

    def begin(self) -> None:
        self._restarted = False
        self._undo.begin()

    def commit(self) -> None:
        self._undo.commit()

    def rollback(self) -> None:
        self._undo.rollback()
        if self._restarted:
            raise ConnectionError("the editor has restarted, and lost its undo steps")

    def _call(self, handler: Callable[..., Any], /, **arguments: Any) -> Any:
        result = handler(**arguments)
        if self._struck:
            return result
        made = [node.id for node in self._editor.snapshot().nodes.values() if node.prefab == self._prefab]
        if len(made) < self._count:
            if len(made) == self._count // 2 and not self._saved:
                self._editor.save(self._file)
                self._saved = True
            return result
        self._struck = True
        if self._kind == "failure":
            self._editor.registry["delete_objects"].handler(ids=made[self._count - 1 :])
            raise PartlyDoneError(
                f"{SIGN} was busy importing assets, and gave up on this call. It is ready again."
            )
        if self._kind == "restart":
            self._editor.save(self._file)
        self._editor.reload(self._file)
        self._restarted = True
        raise PartlyDoneError(f"{SIGN} stopped before it answered. It has started again, from its last save.")
