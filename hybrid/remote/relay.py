"""Serves the stream of a script that runs in another process."""

import contextlib
import contextvars
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from hybrid.catalog.errors import ToolError
from hybrid.dispatch.errors import HostError, Stopped
from hybrid.dispatch.outcome import Outcome
from hybrid.dispatch.result import failure_of
from hybrid.dispatch.run import Run
from hybrid.remote import run_pb2
from hybrid.remote.messages import failure_message, read_outcome

_MOST_OVERLAPPING_CALLS = 32


class Stream(Protocol):
    """This side of one run's stream."""

    def send(self, message: run_pb2.Down) -> None:
        """Called by one thread at a time. Does nothing if the other side is gone."""

    def receive(self) -> run_pb2.Up:
        """Raises HostError if the other side is gone."""

    def kill(self) -> None:
        """End the other side by force, so that `receive` raises."""


def relay(stream: Stream, start: run_pb2.Start, run: Run, grace_seconds: float = 0.7) -> Outcome:
    """Run a script to its end. One that has not ended `grace_seconds` after a stop is killed."""
    return _Relay(stream, run, grace_seconds).serve(start)


class _Relay:
    def __init__(self, stream: Stream, run: Run, grace_seconds: float) -> None:
        self._stream = stream
        self._run = run
        self._grace_seconds = grace_seconds
        self._sending = threading.Lock()
        self._over = threading.Event()
        self._pool: ThreadPoolExecutor | None = None

    def serve(self, start: run_pb2.Start) -> Outcome:
        self._send(run_pb2.Down(start=start))
        self._run.on_stop(
            lambda: threading.Thread(target=self._stop, name="hybrid-stop", daemon=True).start()
        )
        try:
            return self._listen()
        except BaseException:
            self._stream.kill()  # it is in the middle of a run that nobody will serve
            raise
        finally:
            with self._sending:
                self._over.set()
            if self._pool:
                self._pool.shutdown(cancel_futures=True)

    def _listen(self) -> Outcome:
        run, receive = self._run, self._stream.receive
        while True:
            message = receive()
            try:
                match message.WhichOneof("message"):
                    case "call":
                        if (call := message.call).overlap and run.gate.overlaps(call.tool):
                            self._pool = self._pool or ThreadPoolExecutor(
                                _MOST_OVERLAPPING_CALLS, "hybrid-call"
                            )
                            self._pool.submit(contextvars.copy_context().run, self._answer, call)
                        else:
                            self._answer(call)
                    case "output":
                        run.write(message.output.text)
                    case "started":
                        run.begin()
                    case "finished":
                        return read_outcome(message.finished)
            except Stopped:
                pass  # the other side is being told, and will say on which line it stopped

    def _answer(self, call: run_pb2.Call) -> None:
        run, tool = self._run, call.tool
        if tool and not run.started and not run.stopped:
            raise HostError("A tool was called before the run had started.")
        try:
            value = run.call(tool, call.arguments_json, call.line or None) if tool else run.state_json
            reply = run_pb2.Reply(id=call.id, value_json=value)
        except ToolError as error:
            reply = run_pb2.Reply(id=call.id, failure=failure_message(failure_of(error)))
        self._send(run_pb2.Down(reply=reply))

    def _send(self, message: run_pb2.Down) -> None:
        with self._sending:
            if not self._over.is_set():
                self._stream.send(message)

    def _stop(self) -> None:
        # Sending blocks if the other side has stopped reading, so the kill must not wait for it.
        threading.Thread(target=self._send, args=[run_pb2.Down(stop=run_pb2.Stop())], daemon=True).start()
        # While a tool is busy on the listening thread, a prompt `Finished` lies unread: no reason to kill.
        while not self._over.wait(self._grace_seconds):
            if not self._run.journal.running():
                with contextlib.suppress(HostError):
                    self._stream.kill()
                return
