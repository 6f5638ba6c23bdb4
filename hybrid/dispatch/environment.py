"""What lasts from one run of an executor to the next."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager

from hybrid.catalog.contents import Contents
from hybrid.dispatch.engine import Runner
from hybrid.dispatch.limits import Limits
from hybrid.dispatch.listener import Listeners
from hybrid.dispatch.locks import RunLock, Shared
from hybrid.dispatch.permissions import Permissions
from hybrid.dispatch.resuming import FailedRun
from hybrid.dispatch.state import State
from hybrid.dispatch.threads import WarmThreads


class Environment(ABC):
    def __init__(
        self, contents: Contents, limits: Limits, permissions: Permissions, listeners: Listeners
    ) -> None:
        self.contents = contents
        self.limits = limits
        self.permissions = permissions
        self.own_listeners = listeners
        self.shared = Shared.of(contents)
        self.one_run_at_a_time = RunLock()
        self.threads = WarmThreads()
        self.state = State()
        self.last_failed: FailedRun | None = None
        """The last script that failed and left changes behind."""

    @property
    def listeners(self) -> Listeners:
        return self.own_listeners

    @abstractmethod
    def spare_engine(self, language: str) -> AbstractContextManager[Runner]:
        """Lends an engine with no variables, for a script that a tool runs."""
