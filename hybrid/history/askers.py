"""The two ways in which Hybrid itself reaches its user: the terminal and the page."""

import contextlib
import os
import sys
import tempfile
import threading
import time
import webbrowser
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, wait
from pathlib import Path
from typing import TYPE_CHECKING

from hybrid.changes.listing import one_line
from hybrid.dispatch.questions import Answer, Asker, Question
from hybrid.history.store import Store

if TYPE_CHECKING:
    from hybrid.history.page.server import PageServer

ANSWER_SECONDS = 600
_LOOK_SECONDS = 0.5
_READING_SECONDS = 2


class TerminalAsker:
    """Asks on standard error, and reads standard input. A page that is open can answer as well."""

    def __init__(self, post: Asker) -> None:
        self._post = post
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._lock = threading.Lock()
        self._answer: Future[Answer] | None = None
        """Where the next line goes. It is set for as long as a thread is waiting for one."""
        self._too_soon_until = 0.0

    def __call__(self, question: Question) -> Future[Answer]:
        lines = [question.text, *self._picture_lines(question)]
        if question.text.count("\n") > 5:
            lines.append(question.ask)  # the first line may have scrolled away
        choices = "[y]es, [n]o, [a]ll its calls in this script" if question.call else "[y]es, [n]o"
        lines.append(f'{choices}, or "no" and your reason: ')
        answer = self._post(question)
        with self._lock:
            _discard_typing()
            print("\n".join(lines), end="", file=sys.stderr, flush=True)
            if self._answer is None:
                threading.Thread(target=self._read, name="hybrid-keyboard", daemon=True).start()
            elif os.isatty(0):  # the last question was not answered here, so an answer to it may be coming
                self._too_soon_until = time.monotonic() + _READING_SECONDS
            self._answer = answer
        answer.add_done_callback(self._end_line)
        return answer

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()

    def _picture_lines(self, question: Question) -> list[str]:
        pictures = {
            f"Before and after, {scene}".rstrip(", "): one for scene, one in question.pictures.items()
        }
        pictures |= {f"Film of {verdict.name}": verdict.film for verdict in question.verdicts if verdict.film}
        lines = [f"No picture: {question.no_pictures}"] if question.no_pictures else []
        with contextlib.suppress(OSError):
            for number, (label, picture) in enumerate(pictures.items(), 1):
                self._folder = self._folder or tempfile.TemporaryDirectory(
                    prefix="hybrid-", ignore_cleanup_errors=True
                )
                ending = ".webp" if picture.mime_type == "image/webp" else ".png"
                file = Path(self._folder.name, f"review{f'-{number}' * (number > 1)}{ending}")
                file.write_bytes(picture.data)
                lines.append(f"{label}: {file}")
        return [one_line(line) for line in lines]

    def _read(self) -> None:
        while (typed := _typed_line()) and time.monotonic() < self._too_soon_until:
            print("This is a new question. Read it, and answer again: ", end="", file=sys.stderr, flush=True)
        with self._lock:
            answer, self._answer = self._answer, None
        if answer:
            with contextlib.suppress(InvalidStateError):
                answer.set_result(typed_answer(typed))

    def _end_line(self, answer: Future[Answer]) -> None:
        if self._answer is answer or not os.isatty(0):  # no Enter has been echoed
            print(file=sys.stderr)


def _typed_line() -> str:
    """Unbuffered, because a thread that waits in sys.stdin would crash the exit after Ctrl-C."""
    with contextlib.suppress(OSError), open(0, "rb", buffering=0, closefd=False) as keyboard:
        return keyboard.readline().decode(os.device_encoding(0) or "utf-8", "replace")
    return ""


def _discard_typing() -> None:
    """What a person typed before a question was shown is no answer to it. What is piped in is kept."""
    if not os.isatty(0):
        return
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(0, termios.TCIFLUSH)


def typed_answer(line: str) -> Answer:
    """Only a plain yes allows. Any other words refuse, and are the reason."""
    said = line.strip()
    if said.lower() in ("y", "yes", "a", "all"):
        return Answer(True, for_script=said.lower().startswith("a"))
    first, _, rest = said.partition(" ")
    return Answer(False, reason=rest.strip() if first.lower().rstrip(",.:") in ("n", "no") else said)


class PageAsker:
    """Asks on a page. If none is open, it serves one and starts the browser.

    A client may show its model what Hybrid writes on standard error, or keep that in a file. So the link is
    written there only if it is a terminal. Nothing that the run gets back names the page.
    """

    def __init__(self, post: Asker, serve: Callable[[], "PageServer"], store: Store | None) -> None:
        """Through the `store`, the page of another process can show the questions too."""
        self._post, self._serve, self._store = post, serve, store
        self._server: PageServer | None = None

    def __call__(self, question: Question) -> Future[Answer]:
        answer = self._post(question)
        question.run.progress("Waiting for the user's answer")
        threading.Thread(target=self._attend, args=(answer,), name="hybrid-asker", daemon=True).start()
        return answer

    def close(self) -> None:
        if self._server:
            self._server.close()

    def _attend(self, answer: Future[Answer]) -> None:
        deadline, called = time.monotonic() + ANSWER_SECONDS, False
        try:
            while not answer.done():
                if not called and not self._is_watched():
                    self._call_user()
                    called = True
                if time.monotonic() > deadline:
                    raise TimeoutError(f"the user did not answer within {ANSWER_SECONDS / 60:g} minutes")
                wait([answer], _LOOK_SECONDS)
        except OSError as error:
            with contextlib.suppress(InvalidStateError):
                answer.set_exception(error)

    def _is_watched(self) -> bool:
        return bool((self._server and self._server.is_open) or (self._store and self._store.has_open_page()))

    def _call_user(self) -> None:
        server = self._server = self._server or self._serve()
        if sys.stderr.isatty():
            print(f"A script is waiting for your answer at {server.link}", file=sys.stderr)
        elif self._store:
            print(
                "A script is waiting for your answer. If no page opens, run `hybrid review`.", file=sys.stderr
            )
        if not open_browser(server) and not sys.stderr.isatty() and not self._store:
            raise OSError("this client cannot put questions to its user, and there is no browser to do it")


def open_browser(server: "PageServer") -> bool:
    """Whether there is one. With no desktop, `webbrowser` would put a text browser on the terminal."""
    has_desktop = sys.platform in ("win32", "darwin") or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")
    if not (has_desktop or os.getenv("BROWSER")):
        return False
    # Some browsers' commands return only when their window is closed.
    threading.Thread(target=webbrowser.open, args=(server.one_time_link(),), daemon=True).start()
    return True
