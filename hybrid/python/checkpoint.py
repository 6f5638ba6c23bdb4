"""What a script can reach of earlier scripts' variables, and how that was before its run."""

from types import CodeType, ModuleType, NoneType
from typing import Any

from hybrid.python.internals import shared_among
from hybrid.python.records import Record

_CONTAINERS = frozenset({list, dict, set, Record})
_LEAD_NOWHERE = frozenset({str, bytes, int, float, bool, NoneType, ModuleType})
_LEAD_TO_ALL = frozenset({"globals", "locals", "vars"})
_LEAD_TO_STATE = frozenset({"state", "tools"})
_RUN_AT_ONCE = frozenset({"<module>", "<listcomp>", "<setcomp>", "<dictcomp>"})


class Reach:
    """Lets a run pay for what its script uses, and not for all that came before. It errs towards more."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        """The global names that the latest script can use, by itself or through earlier functions."""
        self.uses_earlier_objects = False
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
        self.uses_earlier_objects = not _LEAD_TO_ALL.isdisjoint(names) or any(
            type(variables.get(name)) not in _LEAD_NOWHERE or _is_tools(variables.get(name)) for name in names
        )
        self.names = names | self._lasting if self.uses_earlier_objects else names

    @property
    def uses_state(self) -> bool:
        return not _LEAD_TO_STATE.isdisjoint(self.names)


class Checkpoint:
    """The bindings, and the items of the lists, dicts and sets that they name; nothing deeper.

    Without the items, a list of ids from an earlier script would keep those of rolled-back objects.
    """

    def __init__(self, variables: dict[str, Any], reach: Reach) -> None:
        names = []
        if reach.uses_earlier_objects:
            names = [name for name, value in variables.items() if type(value) in _CONTAINERS]
            names.remove("__builtins__")
            if _LEAD_TO_ALL.isdisjoint(reach.names):
                names = [*reach.names.intersection(names), *shared_among(variables, set(names) - reach.names)]
        self._items = [(variables[name], variables[name].copy()) for name in names]
        self.bindings = variables.copy()

    def restore(self, variables: dict[str, Any]) -> None:
        variables.clear()
        variables.update(self.bindings)
        for container, items in self._items:
            container.clear()
            (container.extend if type(container) is list else container.update)(items)


def _is_tools(value: object) -> bool:
    """That module leads to `state`, and the others only compute."""
    return type(value) is ModuleType and value.__name__ == "tools"
