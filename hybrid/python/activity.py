"""The run that a script's thread belongs to, as the sandbox sees it."""

import contextvars
import functools
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from types import CodeType
from typing import Any, NoReturn, Protocol

from hybrid.dispatch.errors import Stopped
from hybrid.dispatch.limits import Limits
from hybrid.dispatch.result import Failure

_POLL_SECONDS = 0.02


class Port(Protocol):
    """The way out of the sandbox: a `Run` in this process, or the pipe to one."""

    limits: Limits
    args_json: bytes
    stopped: Failure | None
    call: Callable[[str, bytes, int | None], bytes]

    @property
    def state_json(self) -> bytes: ...
    def begin(self) -> None: ...
    def write(self, text: str) -> None: ...
    def exceed(self, message: str) -> NoReturn: ...
    def on_stop(self, callback: Callable[[], object]) -> None: ...


class Activity:
    """Scripts must never get hold of this object, so nothing that they can reach stores it."""

    def __init__(self, port: Port, module_code: CodeType, stack_mb: int) -> None:
        self.port = port
        self.call = port.call
        self.module_code = module_code
        self.filename = module_code.co_filename
        self.stack_mb = stack_mb
        self.tool_context = contextvars.copy_context()
        """The script runs in an empty context, so that it can neither read nor change the host's."""
        self.halted = threading.Event()
        self.interrupting = threading.Lock()
        self.first_thread = threading.current_thread()
        self.threads: list[threading.Thread] = []
        self.daemons: set[threading.Thread] = set()
        self.unawaited: dict[object, Future[Any]] = {}
        """Calls whose outcome was put off until an `await` that has not come yet."""
        self.cleanup = ExitStack()
        self.memo: dict[object, Any] = {}
        """What guards and modules keep for the length of the run."""
        self.last_reply = b""

    def wrap_calls(self, wrapper: Callable[..., bytes]) -> None:
        """From now on, make each tool call as `wrapper(call, ...)`. Asking twice changes nothing."""
        if wrapper not in self.memo:
            self.memo[wrapper] = True
            self.call = functools.partial(wrapper, self.call)

    def take_pending_interrupt(self) -> None:
        """One that `interrupts` is about to raise lands here, and not later, in the commit or rollback."""
        with self.interrupting:
            self.halted.is_set()  # Python delivers it at the next call

    def check(self) -> None:
        if self.halted.is_set():
            raise Stopped

    def sleep(self, seconds: float) -> None:
        about_to_wait()
        self.halted.wait(seconds)
        self.check()

    def wait(self, attempt: Callable[[float], object], timeout: float | None = None) -> bool:
        """Repeat `attempt(seconds)` until it succeeds, `timeout` passes or the run is stopped."""
        if attempt(0):
            return True
        about_to_wait()
        until = float("inf") if timeout is None else time.monotonic() + timeout
        while (left := until - time.monotonic()) > 0:
            self.check()
            if attempt(min(left, _POLL_SECONDS)):
                return True
        return False


class _Here(threading.local):
    activity: Activity | None = None
    on_wait: Callable[[], None] | None = None
    line: int | None = None
    """In a pool's thread, the line that submitted its task."""


here = _Here()


def current() -> Activity:
    if here.activity is None:  # a leftover generator of some script is being collected
        raise Stopped
    return here.activity


def about_to_wait() -> None:
    """Let whoever started this thread's task go on. See `stdlib.futures` for why it had been waiting."""
    if here.on_wait:
        here.on_wait()
