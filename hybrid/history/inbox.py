"""The questions that wait for a person, whichever process is asking them."""

import contextlib
import json
import secrets
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError, wait
from typing import Any, NamedTuple

from hybrid.catalog.image import Image
from hybrid.dispatch.questions import Answer
from hybrid.history.records import HistoryError, is_alive, this_process
from hybrid.history.store import Store

_POLL_SECONDS = 0.1
_MOST_ENDINGS = 50
_GONE = "This question is no longer waiting."
_WITHDRAWN = "This question was withdrawn."
_STOPPED = f"{_WITHDRAWN} The Hybrid that asked it has stopped."


class _Asked(NamedTuple):
    body: str
    images: Sequence[Image]
    answer: Future[Answer]


class Inbox:
    """A process holds its own questions in memory, so that it can ask with no store, or with a broken one.

    It also copies them to the store, where the page of another process can find and answer them.
    """

    def __init__(self, store: Store | None) -> None:
        self._store = store
        self._own: dict[str, _Asked] = {}
        self._endings: deque[tuple[str, str]] = deque(maxlen=_MOST_ENDINGS)

    def ask(self, body: str, images: Sequence[Image] = (), why: Callable[[], str] = str) -> Future[Answer]:
        """`body` is the JSON that the page shows. Cancelling the future withdraws it, and `why` says why."""
        id, asked = secrets.token_hex(8), _Asked(body, images, Future())
        self._own[id] = asked
        asked.answer.add_done_callback(lambda answer: self._end(id, _ending(answer, why)))
        for other, process in self._query("SELECT id, process FROM questions WHERE ending IS NULL"):
            if not is_alive(process):
                self._end(other, _STOPPED)
        if self._store:
            with contextlib.suppress(HistoryError), self._store.database.transaction(write=True) as sql:
                sql.execute("INSERT INTO questions VALUES (?, ?, ?, NULL, NULL)", [id, this_process(), body])
                rows = [(id, place, image.data, image.mime_type) for place, image in enumerate(images)]
                sql.executemany("INSERT INTO question_images VALUES (?, ?, ?, ?)", rows)
        threading.Thread(target=self._watch, args=(id, asked), name="hybrid-question", daemon=True).start()
        return asked.answer

    def waiting(self) -> list[str]:
        """The ids of the questions that have no answer yet, oldest first."""
        rows = self._query("SELECT id, process FROM questions WHERE answer IS NULL AND ending IS NULL")
        others = [id for id, process in rows if process != this_process() and is_alive(process)]
        return [*others, *self._own.copy()]

    def read(self, id: str) -> dict[str, Any]:
        """A question's body. `own` says whether it ends with this process."""
        asked = self._own.get(id)
        rows = (
            [asked] if asked else self._query("SELECT body FROM questions WHERE id = ? AND body NOT NULL", id)
        )
        if not rows:
            raise HistoryError(_GONE)
        return {**json.loads(rows[0][0], parse_constant=str), "own": asked is not None}

    def image(self, id: str, place: int) -> Image | None:
        if asked := self._own.get(id):
            return asked.images[place] if place < len(asked.images) else None
        rows = self._query(
            "SELECT data, type FROM question_images WHERE question = ? AND place = ?", id, place
        )
        return Image(*rows[0]) if rows else None

    def answer(self, id: str, answer: Answer) -> None:
        if asked := self._own.get(id):
            with contextlib.suppress(InvalidStateError):
                return asked.answer.set_result(answer)
        elif self._store and id in self.waiting():
            with self._store.database.transaction(write=True) as sql:
                update = "UPDATE questions SET answer = ? WHERE id = ? AND answer IS NULL AND ending IS NULL"
                if sql.execute(update, [json.dumps(vars(answer)), id]).rowcount:
                    return None
        raise HistoryError(self.ending(id))

    def ending(self, id: str) -> str:
        """What became of a question that no longer waits."""
        if known := dict(self._endings.copy()).get(id):
            return known
        for ending, answer in self._query("SELECT ending, answer FROM questions WHERE id = ?", id):
            return str(ending or (_answered(Answer(**json.loads(answer))) if answer else _STOPPED))
        return _GONE

    def _watch(self, id: str, asked: _Asked) -> None:
        while id in self._own:
            wait([asked.answer], _POLL_SECONDS)
            for (given,) in self._query("SELECT answer FROM questions WHERE id = ? AND answer NOT NULL", id):
                with contextlib.suppress(InvalidStateError):
                    asked.answer.set_result(Answer(**json.loads(given)))

    def _end(self, id: str, ending: str) -> None:
        self._endings.append((id, ending))
        self._query("UPDATE questions SET body = NULL, ending = ? WHERE id = ?", ending, id)
        self._query("DELETE FROM question_images WHERE question = ?", id)
        older = "rowid < (SELECT max(rowid) FROM questions) - ?"
        self._query(f"DELETE FROM questions WHERE ending NOT NULL AND {older}", _MOST_ENDINGS)
        self._own.pop(id, None)

    def _query(self, statement: str, *values: object) -> list[Any]:
        """The store is only a copy, so its faults are no reason to stop asking."""
        if self._store:
            write = not statement.startswith("SELECT")
            with contextlib.suppress(HistoryError), self._store.database.transaction(write=write) as sql:
                return sql.execute(statement, values).fetchall()
        return []


def _ending(answer: Future[Answer], why: Callable[[], str]) -> str:
    if answer.cancelled():
        return f"{_WITHDRAWN} {why()}".strip()
    if error := answer.exception():
        return f"{_WITHDRAWN} Asking failed: {error}."
    return _answered(answer.result())


def _answered(answer: Answer) -> str:
    return f"This was {'approved' if answer.allowed else 'refused'} in a terminal or on another page."
