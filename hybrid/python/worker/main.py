"""The worker process: confines itself, then runs one script after another."""

import contextlib
import importlib
import json
import os
import sys
import time
from dataclasses import replace

from pydantic_core import to_json

from hybrid.dispatch.errors import Stopped
from hybrid.dispatch.limits import Limits
from hybrid.dispatch.outcome import Outcome
from hybrid.dispatch.result import Failure
from hybrid.dispatch.threads import start_thread
from hybrid.python.modules import NAMES
from hybrid.python.sandbox import Sandbox
from hybrid.python.signatures import Signatures
from hybrid.python.stdlib.views import Importer
from hybrid.python.worker import confinement
from hybrid.python.worker.port import ParentPipe, PipePort
from hybrid.remote import run_pb2
from hybrid.remote.messages import finished_message
from hybrid.remote.pipe import Pipe

# What the allowed modules import only when it is first needed. Not every Python version has all of them.
_IMPORTED_LATE = """
    _strptime _pylong _sha2 _colorize copyreg html.entities rapidfuzz.fuzz rapidfuzz.process
    encodings.ascii encodings.latin_1 encodings.cp1252 encodings.utf_8_sig encodings.utf_16 encodings.utf_32
    encodings.utf_16_le encodings.utf_16_be encodings.unicode_escape encodings.raw_unicode_escape
"""
_THREAD_STACK_MB = 4  # stacks count against the memory limit


def main() -> None:
    pipe = Pipe.to_parent()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    _load_all_that_scripts_need()
    sys.stderr = sys.stdout  # the parent reads the real one only for last words, so warnings would fill it
    link = ParentPipe(pipe)
    start_thread(lambda: _serve(link), "hybrid-run")
    link.listen_while_script_computes()


def _load_all_that_scripts_need() -> None:
    """Once confined, the process cannot read a module's file."""
    importer = Importer()
    for name in NAMES:
        importer(name)
    for name in _IMPORTED_LATE.split():
        with contextlib.suppress(ModuleNotFoundError):
            importlib.import_module(name)
    time.localtime()
    to_json(object(), serialize_unknown=True)  # imports the modules of all the types that it knows


def _serve(link: ParentPipe) -> None:
    try:
        link.send(run_pb2.Up(started=run_pb2.Started()))
        sandbox = Sandbox(_THREAD_STACK_MB)
        start = link.next_start()
        limits = Limits(**json.loads(start.limits_json))
        confinement.confine(limits.memory_mb)
        while True:
            if start.reset:
                sandbox = Sandbox(_THREAD_STACK_MB)
            outcome = _execute(sandbox, start, PipePort(link, limits, start))
            link.send(run_pb2.Up(finished=finished_message(outcome)))
            start = link.next_start()
    except BaseException as error:
        os.write(2, f"{type(error).__name__}: {error}".encode(errors="replace"))
    finally:
        os._exit(1)


def _execute(sandbox: Sandbox, start: run_pb2.Start, port: PipePort) -> Outcome:
    if start.restore:
        sandbox.restore()
    if start.catalog_json:
        sandbox.offer(Signatures.from_json(start.catalog_json))
    try:
        with port, confinement.deadline(port.limits.seconds):
            outcome = sandbox.execute(start.code, port)
    except Stopped:
        outcome = Outcome()
    except MemoryError:
        outcome = Outcome(failure=Failure("limit", "The script ran out of memory."))
    if port.stopped:
        line = outcome.failure.line if outcome.failure else None
        return replace(outcome, failure=replace(port.stopped, line=line))
    return outcome
