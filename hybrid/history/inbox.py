"""The questions that wait for a person, whichever process is asking them."""

import contextlib
import json
import secrets
import threading
from concurrent.futures import Future, InvalidStateError, wait
from typing import Any, NamedTuple

from hybrid.dispatch.questions import Answer
from hybrid.history.records import HistoryError, is_alive, this_process
from hybrid.history.store import Store

_POLL_SECONDS = 0.1


class _Asked(NamedTuple):
    body: str
    picture: bytes | None
    answer: Future[Answer]


class Inbox:
    """A process holds its own questions in memory, so that it can ask with no store, or with a broken one.

    It also copies them to the store, where the page of another process can find and answer them.
    """

    def __init__(self, store: Store | None) -> None:
        self._store = store
        self._own: dict[str, _Asked] = {}

    def ask(self, body: str, picture: bytes | None) -> Future[Answer]:
        """`body` is the JSON that the page shows. Cancelling the future withdraws the question."""
        id, asked = secrets.token_hex(8), _Asked(body, picture, Future())
        self._own[id] = asked
        asked.answer.add_done_callback(lambda _: self._withdraw(id))
        for other, process in self._query("SELECT id, process FROM questions"):
            if not is_alive(process):
                self._query("DELETE FROM questions WHERE id = ?", other)
        self._query("INSERT INTO questions VALUES (?, ?, NULL, ?, ?)", id, this_process(), body, picture)
        threading.Thread(target=self._watch, args=(id, asked), name="hybrid-question", daemon=True).start()
        return asked.answer

    def waiting(self) -> list[str]:
        """The ids of the questions that have no answer yet, oldest first."""
        rows = self._query("SELECT id, process FROM questions WHERE answer IS NULL ORDER BY rowid")
        others = [id for id, process in rows if process != this_process() and is_alive(process)]
        return [*others, *self._own.copy()]

    def read(self, id: str) -> tuple[dict[str, Any], bytes | None]:
        """A question's body and its picture."""
        asked = self._own.get(id)
        rows = [asked[:2]] if asked else self._query("SELECT body, picture FROM questions WHERE id = ?", id)
        if not rows:
            raise HistoryError("this question is no longer waiting")
        return json.loads(rows[0][0], parse_constant=str), rows[0][1]

    def answer(self, id: str, answer: Answer) -> None:
        if asked := self._own.get(id):
            with contextlib.suppress(InvalidStateError):
                return asked.answer.set_result(answer)
        elif self._store and id in self.waiting():
            with self._store.database.transaction(write=True) as sql:
                update = "UPDATE questions SET answer = ? WHERE id = ? AND answer IS NULL"
                if sql.execute(update, [json.dumps(vars(answer)), id]).rowcount:
                    return None
        raise HistoryError("this question is no longer waiting")

    def _watch(self, id: str, asked: _Asked) -> None:
        while id in self._own:
            wait([asked.answer], _POLL_SECONDS)
            for (given,) in self._query("SELECT answer FROM questions WHERE id = ? AND answer NOT NULL", id):
                with contextlib.suppress(InvalidStateError):
                    asked.answer.set_result(Answer(**json.loads(given)))

    def _withdraw(self, id: str) -> None:
        self._query("DELETE FROM questions WHERE id = ?", id)
        del self._own[id]

    def _query(self, statement: str, *values: object) -> list[Any]:
        """The store is only a copy, so its faults are no reason to stop asking."""
        if self._store:
            write = not statement.startswith("SELECT")
            with contextlib.suppress(HistoryError), self._store.database.transaction(write=write) as sql:
                return sql.execute(statement, values).fetchall()
        return []
