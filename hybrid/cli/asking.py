"""Puts a run's questions to the person at the terminal."""

import os
import sys
import threading
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress

from hybrid.cli.terminal import printable
from hybrid.dispatch.questions import Answer, Question


def ask_in_terminal(question: Question) -> Future[Answer]:
    answer: Future[Answer] = Future()
    choices = "[y]es, [n]o, or [a]ll its calls in this script" if question.call else "[y]es or [n]o"

    def read() -> None:
        print(f"{printable(question.text)}\n{choices}: ", end="", file=sys.stderr, flush=True)
        typed = b""
        # Unbuffered, because a thread that waits in sys.stdin would crash the exit after Ctrl-C.
        with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as keyboard:
            typed = keyboard.readline().strip().lower()
        if not os.isatty(0):  # nothing has echoed the line's end
            print(file=sys.stderr)
        for_script = typed in (b"a", b"all")
        with suppress(InvalidStateError):  # the run has stopped meanwhile
            answer.set_result(Answer(for_script or typed in (b"y", b"yes"), for_script))

    threading.Thread(target=read, name="hybrid-approval", daemon=True).start()
    return answer
