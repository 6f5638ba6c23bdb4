"""How a function becomes an editor tool."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from hybrid import Registry, ToolError
from hybrid.editor.errors import SceneError
from hybrid.editor.model import copying
from hybrid.editor.model.records import Node
from hybrid.editor.model.scene import Scene, Snapshot
from hybrid.editor.model.undo import UndoHistory
from hybrid.editor.prefabs.library import Library
from hybrid.editor.tools import references
from hybrid.editor.tools.keywords import KEYWORDS

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass
class EditorState:
    """What the tools work on."""

    scene: Scene
    library: Library
    history: UndoHistory
    opened: Snapshot

    def place(self, prefab: str, name: str | None = None, parent: str | None = None, **fields: Any) -> Node:
        if parent is not None:
            self.scene.get(parent)
        name = prefab if name is None else name
        nodes = self.library.nodes(prefab)
        return copying.copy_tree(self.scene, nodes, name=name, prefab=prefab, parent=parent, **fields)


class Group:
    """Collects functions whose first parameter is the Scene or the EditorState, which scripts do not see."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._functions: list[tuple[Callable[..., Any], Literal["read", "undoable"]]] = []

    def read(self, function: Function) -> Function:
        self._functions.append((function, "read"))
        return function

    def edit(self, function: Function) -> Function:
        self._functions.append((function, "undoable"))
        return function

    def register(self, registry: Registry, state: EditorState) -> None:
        for function, effect in self._functions:
            keywords = KEYWORDS[function.__name__]
            registry.tool(_bound(function, state), effect=effect, group=self._name, keywords=keywords)


def _bound(function: Callable[..., Any], state: EditorState) -> Callable[..., Any]:
    """The function without its first parameter, and made to leave nothing behind if it fails."""
    scene, signature = state.scene, inspect.signature(function)
    first, *parameters = signature.parameters.values()
    subject = scene if first.annotation is Scene else state
    referring = [name for name in signature.parameters if name in references.PARAMETERS]

    @functools.wraps(function)
    def tool(**arguments: Any) -> Any:
        mark = len(scene.writes)
        try:
            for name in referring:
                if name in arguments:
                    arguments[name] = references.resolve(scene, arguments[name])
            return function(subject, **arguments)
        except BaseException as error:
            scene.roll_back(mark)
            if isinstance(error, SceneError):
                raise ToolError(str(error)) from None
            raise

    tool.__dict__["__signature__"] = signature.replace(parameters=parameters)
    tool.__annotations__ = {key: hint for key, hint in function.__annotations__.items() if key != first.name}
    return tool
