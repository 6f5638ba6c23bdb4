"""What it takes to bring an application's tools, and its undo, to a registry."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.catalog.image import Image
from hybrid.catalog.tool import Tool
from hybrid.catalog.verdict import Verdict
from hybrid.changes.changeset import Changes


@runtime_checkable
class Hooks(Protocol):
    """The least that `Registry.add_transaction` takes."""

    def begin(self) -> object: ...
    def commit(self) -> object: ...
    def rollback(self) -> object: ...


class Transaction(ABC):
    """An application's undo. Derive from it, and write `begin`, `commit` and `rollback`."""

    begins_with_run: bool = False
    """Whether it begins with every script. Otherwise it begins just before the first call that it covers."""

    @abstractmethod
    def begin(self) -> object: ...

    @abstractmethod
    def commit(self) -> object: ...

    @abstractmethod
    def rollback(self) -> object:
        """Put everything back, or raise an exception that says why that cannot be done."""

    def prepare_commit(self) -> None:
        """The script has succeeded: do all that can still fail, in a way that `rollback` takes back.

        It comes before `changes` and the review, in a dry run too. An exception fails the script.
        """
        return

    def savepoint(self) -> Callable[[], object] | None:
        """A function that takes back only what is done from now on, or None if there can be none."""
        return None

    def covers(self, tool: Tool) -> bool:
        """Whether it takes back this tool's undoable calls. A source's is asked only about its own tools."""
        return True

    def changes(self) -> Changes | None:
        """What has changed since `begin`. It can be asked between two calls, and before the end."""
        return None

    def picture(self) -> Image | None:
        """The scene before and after those changes. It is asked only if `draw_changes` gives no picture."""
        return None


def as_transaction(hooks: Hooks) -> Transaction:
    if not isinstance(hooks, Hooks):
        raise TypeError(f"a transaction needs begin(), commit() and rollback(), which {hooks!r} lacks")
    return hooks if isinstance(hooks, Transaction) else _PlainTransaction(hooks)


class _PlainTransaction(Transaction):
    def __init__(self, hooks: Hooks) -> None:
        self._hooks = hooks

    def begin(self) -> object:
        return self._hooks.begin()

    def commit(self) -> object:
        return self._hooks.commit()

    def rollback(self) -> object:
        return self._hooks.rollback()


class Source(ABC):
    """Tools that live elsewhere and may change. Derive from it, and write `list_tools`."""

    @abstractmethod
    def list_tools(self) -> Sequence[Tool]:
        """Asked before every run, so it should be cheap, and give the same objects until they change."""

    @property
    def instructions(self) -> str:
        """Text for the model's prompt."""
        return ""

    @property
    def problems(self) -> Sequence[str]:
        """Why some tools are missing just now. The model is told when it uses a name that is unknown."""
        return ()

    @property
    def warnings(self) -> Sequence[str]:
        """What the owner should look into, though the tools work. `hybrid doctor` shows them."""
        return ()

    @property
    def prefers_csharp(self) -> bool:
        """Whether its project is written in C#. The mode "auto" then offers C# too."""
        return False

    def describe(self, name: str, language: str) -> str:
        """What `read_tools` adds to the definition of one of its tools, or says of a name that is no tool."""
        return ""

    def prepare(self, context: RunContext) -> None:
        """Called before each run's `list_tools`. It may wait, for instance for an editor to reload."""
        return

    def transactions(self, context: RunContext) -> Sequence[Transaction]:
        """The transactions of one run. It must not wait, since that run may not have its turn yet."""
        return ()

    @property
    def history_name(self) -> str:
        """The history files its change sets under this name, so it must be the same after a restart."""
        return type(self).__name__

    @property
    def history_place(self) -> Path | None:
        """The file or folder that it edits, if sources of the same name can edit different ones."""
        return None

    def check_run(self, context: RunContext) -> Sequence[Verdict]:
        """Judge a script that has succeeded and changed something, before it is reviewed and kept."""
        return ()

    def revert_changes(self, changes: Changes, later: Iterable[Changes], context: RunContext) -> None:
        """Take back a past run's change set, inside this run's transaction, and keep later work.

        `later` are the change sets kept since, newest first. Raises ToolError, which names the collision.
        """
        raise ToolError(f"{self.history_name} cannot revert runs. Use its own undo.")

    def draw_changes(
        self, changes: Changes, later: Iterable[Changes], context: RunContext
    ) -> Mapping[str, Image]:
        """A picture of each scene of a change set, before and after it, by the scene's name.

        The change set is this run's own, or a past run's. `later` are those kept since, newest first.
        Raises ToolError, which says why, if it could draw them but cannot just now.
        """
        return {}

    def csharp_engine(self, allow: Sequence[str]) -> Any:
        """What runs C# inside the application, or None if snippets run in Hybrid's own host."""
        return None

    def close(self) -> None:
        """Disconnect."""
        return
