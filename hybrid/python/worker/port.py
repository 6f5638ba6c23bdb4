"""The worker's end of the stream."""

import functools
import itertools
import os
import threading
import time
from collections.abc import Callable
from typing import Any, NoReturn, Self

from hybrid.dispatch.errors import Stopped
from hybrid.dispatch.limits import Limits
from hybrid.dispatch.result import Failure, error_of
from hybrid.python.activity import here
from hybrid.remote import run_pb2
from hybrid.remote.messages import read_failure
from hybrid.remote.pipe import Pipe

_LISTEN_SECONDS = 0.03
_START = "start"


class ParentPipe:
    """Whichever thread waits for a message reads the pipe itself, which saves a hand-off on every call."""

    def __init__(self, pipe: Pipe) -> None:
        self.port: PipePort | None = None
        self.busy = threading.Event()
        self._pipe = pipe
        self._sending = threading.Lock()
        self._changed = threading.Condition(threading.Lock())
        self._reading = False
        self._inbox: dict[int | str, Any] = {}

    def send(self, message: run_pb2.Up) -> None:
        with self._sending:
            self._pipe.send(message.SerializeToString())

    def next_start(self) -> run_pb2.Start:
        start: run_pb2.Start = self.wait_for(_START, None)
        return start

    def wait_for(self, key: int | str, port: "PipePort | None") -> Any:
        with self._changed:
            while key not in self._inbox:
                if port and port.stopped:
                    raise Stopped
                if self._reading:
                    self._changed.wait()
                else:
                    self._read()
            return self._inbox.pop(key)

    def listen_while_script_computes(self) -> NoReturn:
        """A script that makes no calls reads nothing, and would never learn of a stop."""
        while True:
            self.busy.wait()
            time.sleep(_LISTEN_SECONDS)
            with self._changed:
                if self.port and not self._reading:
                    self._read()

    def _read(self) -> None:
        """Called with the lock held, which is let go for as long as the read blocks."""
        self._reading = True
        self._changed.release()
        try:
            message = run_pb2.Down.FromString(self._pipe.receive())
        except EOFError:
            os._exit(0)
        finally:
            self._changed.acquire()
            self._reading = False
            self._changed.notify_all()
        if message.HasField("reply"):
            reply = message.reply
            self._inbox[reply.id] = reply
        elif message.HasField("start"):
            self._inbox = {_START: message.start}
        elif self.port:
            self.port.stop(Failure("cancelled", "The run was stopped."))


_call_ids = itertools.count()


class PipePort:
    """Stands in for the parent's `Run`."""

    def __init__(self, link: ParentPipe, limits: Limits, start: run_pb2.Start) -> None:
        self.limits = limits
        self.args_json = start.args_json
        self.stopped: Failure | None = None
        self.call: Callable[[str, bytes, int | None], bytes] = self._call
        self._link = link
        self._output_room = limits.output_chars
        self._on_stop: list[Callable[[], object]] = []

    def __enter__(self) -> Self:
        self._link.port = self
        self._link.busy.set()
        return self

    def __exit__(self, *exception: object) -> None:
        self._link.busy.clear()
        self._link.port = None

    @functools.cached_property
    def state_json(self) -> bytes:
        return self._call("", b"", None)

    def begin(self) -> None:
        self._link.send(run_pb2.Up(started=run_pb2.Started()))

    def write(self, text: str) -> None:
        if not self.stopped:
            # One character too many makes the parent declare the limit.
            self._link.send(run_pb2.Up(output=run_pb2.Output(text=text[: self._output_room + 1])))
            self._output_room -= len(text)
        if self._output_room < 0:
            self.exceed("The script printed too much.")

    def stop(self, reason: Failure) -> None:
        self.stopped = self.stopped or reason
        for callback in self._on_stop:
            callback()

    def exceed(self, message: str) -> NoReturn:
        self.stop(Failure("limit", message))
        raise Stopped

    def on_stop(self, callback: Callable[[], object]) -> None:
        self._on_stop.append(callback)
        if self.stopped:
            callback()

    def _call(self, tool: str, arguments_json: bytes, line: int | None) -> bytes:
        if self.stopped:
            raise Stopped
        number, overlap = next(_call_ids) % 2**32, here.on_wait is not None
        call = run_pb2.Call(id=number, tool=tool, arguments_json=arguments_json, line=line, overlap=overlap)
        self._link.send(run_pb2.Up(call=call))
        reply: run_pb2.Reply = self._link.wait_for(number, self)
        if value := reply.value_json:
            return value
        raise error_of(read_failure(reply.failure))
