"""What a script can reach of earlier scripts' variables, and how that was before its run."""

from collections import deque
from collections.abc import Callable, Iterator
from queue import Queue
from types import CodeType, ModuleType, NoneType
from typing import Any

from hybrid.dispatch.errors import Stopped
from hybrid.python.contents import save

_MOST_OBJECTS = 50_000
"""In one variable. Each run that can reach it would take noticeably longer with more."""
_HIDE_THEIR_STATE = (Iterator, Queue)
_LEAD_NOWHERE = frozenset({str, bytes, int, float, bool, NoneType, ModuleType})
_LEAD_TO_ALL = frozenset({"globals", "locals", "vars"})
_LEAD_TO_STATE = frozenset({"state", "tools"})
_RUN_AT_ONCE = frozenset({"<module>", "<listcomp>", "<setcomp>", "<dictcomp>"})


class Reach:
    """Lets a run pay for what its script uses, and not for all that came before. It errs towards more."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        """The global names that the latest script can use, by itself or through earlier functions."""
        self._lasting: set[str] = set()

    def of(self, code: CodeType, variables: dict[str, Any]) -> None:
        """Go on to the next script."""
        names, pending = set[str](), [code]
        while pending:
            part = pending.pop()
            names.update(part.co_names)
            if part.co_name not in _RUN_AT_ONCE:
                self._lasting.update(part.co_names)
            pending += [constant for constant in part.co_consts if type(constant) is CodeType]
        self._lasting |= names & (_LEAD_TO_ALL | _LEAD_TO_STATE)  # it may keep them under another name
        uses_earlier_objects = not _LEAD_TO_ALL.isdisjoint(names) or any(
            type(variables.get(name)) not in _LEAD_NOWHERE or _is_tools(variables.get(name)) for name in names
        )
        self.names = names | self._lasting if uses_earlier_objects else names

    @property
    def uses_state(self) -> bool:
        return not _LEAD_TO_STATE.isdisjoint(self.names)


class Checkpoint:
    """The bindings, and all that the script can reach and change inside their values.

    Without that, a list of ids from an earlier script would keep those of rolled-back objects.
    """

    def __init__(self, variables: dict[str, Any], reach: Reach) -> None:
        self._bindings = variables.copy()
        self._undoing: list[Callable[[], object]] = []
        self._seen: set[int] = set()
        reached = reach.names if _LEAD_TO_ALL.isdisjoint(reach.names) else variables.keys()
        names = [name for name in variables if name in reached and name != "__builtins__"]
        self.unrestorable = tuple(name for name in names if not self._keep(variables[name]))
        """The variables that the script can change in a way that `restore` does not take back."""

    def restore(self, variables: dict[str, Any]) -> None:
        variables.clear()
        variables.update(self._bindings)
        for undo in self._undoing:
            undo()

    def _keep(self, value: object) -> bool:
        """Remember what it holds, outermost first. Returns whether that is all of its state."""
        pending, whole, room = deque([value]), True, _MOST_OBJECTS
        while pending and room:
            if id(value := pending.popleft()) not in self._seen:
                self._seen.add(id(value))
                room -= 1
                whole &= not issubclass(type(value), _HIDE_THEIR_STATE)
                try:
                    for parts, undo in save(value):
                        pending += [part for part in parts if type(part) not in _LEAD_NOWHERE]
                        self._undoing += [undo] if undo else []
                except Stopped:  # it needs one of the script's own methods, which cannot run between scripts
                    whole = False
        return whole and not pending


def _is_tools(value: object) -> bool:
    """That module leads to `state`, and the others only compute."""
    return type(value) is ModuleType and value.__name__ == "tools"
