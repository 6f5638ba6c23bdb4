"""What lasts from one of a client's runs to the next, besides its variables."""

from hybrid.catalog.registry import Registry
from hybrid.dispatch.control import Control
from hybrid.dispatch.limits import Limits
from hybrid.dispatch.locks import RunLock, Shared
from hybrid.dispatch.permissions import Permissions
from hybrid.dispatch.resuming import FailedRun
from hybrid.dispatch.state import State


class Session:
    def __init__(self, registry: Registry, limits: Limits, permissions: Permissions) -> None:
        self.registry = registry
        self.limits = limits
        self.permissions = permissions
        self.shared = Shared.of(registry)
        self.one_run_at_a_time = RunLock()
        self.state = State()
        self.runs: set[Control] = set()
        """Those that are being performed."""
        self.last_failed: FailedRun | None = None
        """The last script that failed and left changes behind."""
        self.closed = False
