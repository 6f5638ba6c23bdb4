"""How a function becomes an editor tool."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from hybrid import Registry, RunContext, ToolError
from hybrid.editor.errors import SceneError
from hybrid.editor.gltf.document import Document
from hybrid.editor.model import copying
from hybrid.editor.model.records import Node
from hybrid.editor.model.scene import Scene, Snapshot
from hybrid.editor.model.undo import UndoHistory
from hybrid.editor.prefabs.library import Library
from hybrid.editor.tools import references
from hybrid.editor.tools.keywords import KEYWORDS

Function = TypeVar("Function", bound=Callable[..., Any])

# The verbs of any editor: find, inspect, add, move, remove and look.
_PINNED = {
    "find_objects",
    "get_object",
    "place_object",
    "set_transform",
    "move_objects",
    "delete_objects",
    "capture_view",
}


@dataclass
class EditorState:
    """What the tools work on."""

    scene: Scene
    library: Library
    history: UndoHistory
    document: Document  # the file that was opened, and its content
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
            name = function.__name__
            tool = _bound(function, state)
            if {"limit", "offset"} <= inspect.signature(function).parameters.keys():
                tool = _noting_cut_pages(tool)
            registry.tool(
                tool, effect=effect, group=self._name, keywords=KEYWORDS[name], pinned=name in _PINNED
            )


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


def _noting_cut_pages(listing: Callable[..., Any]) -> Callable[..., Any]:
    """A script that loops over a first page does not see that there are more, so the run's result says it."""
    signature = inspect.signature(listing)
    default = signature.parameters["limit"].default

    @functools.wraps(listing)
    def tool(context: RunContext, **arguments: Any) -> Any:
        page = listing(**arguments)
        if page.next_offset == default == arguments.get("limit", default) and listing not in context.data:
            context.data[listing] = True
            context.note(
                f"{listing.__name__} listed only {default} of {page.total} in its first page. "
                f"limit={page.total} lists them all."
            )
        return page

    first = inspect.Parameter("context", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=RunContext)
    tool.__dict__["__signature__"] = signature.replace(parameters=[first, *signature.parameters.values()])
    tool.__annotations__ = {"context": RunContext, **listing.__annotations__}
    return tool
