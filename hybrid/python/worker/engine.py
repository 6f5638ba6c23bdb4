"""Runs Python scripts in a warm worker process."""

import functools
import threading
import weakref
from subprocess import Popen

from google.protobuf.message import DecodeError

from hybrid.catalog.catalog import Catalog
from hybrid.dispatch.errors import HostError
from hybrid.dispatch.limits import Limits
from hybrid.dispatch.outcome import Outcome
from hybrid.dispatch.run import Run
from hybrid.python.memory import MemoryWatch, size_with_children
from hybrid.python.signatures import Signatures
from hybrid.python.worker.starting import worker_process
from hybrid.remote import run_pb2
from hybrid.remote.messages import start_message
from hybrid.remote.pipe import Pipe
from hybrid.remote.relay import relay

_LOST = "The Python worker was replaced, so the variables of earlier scripts are gone; `state` is not."
_START_SECONDS = 60


class WorkerEngine:
    def __init__(self) -> None:
        self._worker: _Worker | None = None
        self._lock = threading.Lock()
        self._restore = self._reset = False
        self._has_variables = False

    def warm_up(self, catalog: Catalog, limits: Limits) -> None:
        self._live_worker()

    def execute(self, code: str, run: Run) -> Outcome:
        worker = self._live_worker()
        if worker.catalog is None and self._has_variables:
            run.note(_LOST)
        start = start_message(code, None, run.limits, run.args_json)
        start.restore, start.reset = self._restore, self._reset
        self._restore = self._reset = False
        if start.reset or worker.catalog is not run.catalog:
            start.catalog_json, worker.catalog = Signatures.of(run.catalog).to_json(), run.catalog
        run.probe = MemoryWatch(run, functools.partial(size_with_children, worker.process.pid))
        had_variables, self._has_variables = self._has_variables, True
        try:
            return relay(worker, start, run)
        except HostError:
            run.journal.notes += [_LOST] * had_variables
            self._has_variables = False
            raise

    def restore(self) -> None:
        self._restore = True

    def reset(self) -> None:
        self._reset, self._has_variables = True, False

    def close(self) -> None:
        with self._lock:
            if self._worker:
                self._worker.kill()
            self._worker = None

    def _live_worker(self) -> "_Worker":
        with self._lock:
            if self._worker is None or self._worker.process.poll() is not None:
                self._worker = _Worker()
            return self._worker


class _Worker:
    """The process, as the stream of whichever run it is serving."""

    def __init__(self) -> None:
        try:
            self.process = process = worker_process()
        except OSError as error:
            raise HostError(f"The Python worker could not be started: {error}") from error
        weakref.finalize(self, _dispose, process)
        self.catalog: Catalog | None = None
        self._pipe = Pipe.to_child(process)
        impatience = threading.Timer(_START_SECONDS, process.kill)
        impatience.start()
        try:
            self.receive()  # it speaks once it is ready
        finally:
            impatience.cancel()

    def send(self, message: run_pb2.Down) -> None:
        self._pipe.send(message.SerializeToString())

    def receive(self) -> run_pb2.Up:
        try:
            return run_pb2.Up.FromString(self._pipe.receive())
        except (EOFError, DecodeError):
            self.kill()
            last_words = self.process.stderr.read().decode(errors="replace") if self.process.stderr else ""
            status = self.process.returncode
            raise HostError(
                f"The Python worker ended with status {status}. {last_words[-600:]}".strip()
            ) from None

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


def _dispose(process: "Popen[bytes]") -> None:
    with process:
        process.kill()
