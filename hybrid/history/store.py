"""Writes and finds runs.

A run is a row of `runs`, which is written when it starts and again when it ends, and some named parts, each
compressed with zlib: `code`, `calls` and `outcome` (both JSON), `tools` (the number of calls of each),
`picture SCENE`, and `image 0`, `film 0` and so on. Each source's change set is a row of `change_sets`, in the
form of `changes/storage.py`. The table `reverts` says which runs each run took back, and
`searching.py` describes the table `words`.
"""

import contextlib
import json
import re
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from hybrid.changes import storage
from hybrid.changes.changeset import Changes, Origin
from hybrid.history import searching
from hybrid.history.database import DamagedError, Database
from hybrid.history.records import Details, Entry, HistoryError, is_alive, this_process
from hybrid.project.folder import PRIVATE_FOLDER

FILE_NAME = "history.sqlite3"
DEFAULT_MEGABYTES = 256

_COLUMNS = [column.name for column in fields(Entry) if column.name not in ("id", "reverted_by")]
_SELECT = f"SELECT id, {', '.join(_COLUMNS)} FROM runs"
_INSERT = f"INSERT INTO runs ({', '.join(_COLUMNS)}) VALUES ({', '.join(f':{c}' for c in _COLUMNS)})"
_UPDATE = f"UPDATE runs SET {', '.join(f'{c} = :{c}' for c in _COLUMNS)}"
_SAME_RUN = "id = :id AND started = :started"  # the file may have been replaced since the run began
_LARGEST_ID = 2**63 - 1


class Store:
    """The runs in one file. When they fill more than `megabytes`, the oldest are deleted."""

    def __init__(self, path: Path, megabytes: float = DEFAULT_MEGABYTES) -> None:
        self.database = Database(path)
        self._root = path.parent.parent.resolve() if path.parent.name == PRIVATE_FOLDER else None
        self._most_bytes = int(megabytes * 1e6)

    def close(self) -> None:
        self.database.close()

    def write(
        self,
        entry: Entry,
        parts: Mapping[str, bytes | None],
        change_sets: Sequence[tuple[Origin, bytes]] = (),
        reverted: Iterable[int] = (),
        words: str = "",
    ) -> None:
        """Add a run and give it its id, or bring it up to date. A part that is None is noted as left out.

        With the part `code`, the run is filed for searching: under that, its row and the `words`.
        """
        packed = self._packed({**parts, **{f"changes {n}": data for n, (_, data) in enumerate(change_sets)}})
        sets = [
            (origin.name, self.place_of(origin), packed.pop(f"changes {n}"))
            for n, (origin, _) in enumerate(change_sets)
        ]
        if not all(data for _, _, data in sets):
            packed["changes"], sets = None, []
        with self.database.transaction(write=True) as sql:
            id = entry.id
            if not sql.execute(f"{_UPDATE} WHERE {_SAME_RUN}", vars(entry)).rowcount:
                id = sql.execute(_INSERT, vars(entry)).lastrowid or 0
            sql.executemany("REPLACE INTO parts VALUES (?, ?, ?)", [(id, *part) for part in packed.items()])
            sql.executemany("INSERT INTO change_sets VALUES (?, ?, ?, ?)", [(id, *row) for row in sets])
            sql.executemany("INSERT INTO reverts VALUES (?, ?)", [(id, other) for other in reverted])
            if (code := parts.get("code")) is not None:
                row = [entry.title, entry.client, entry.language, entry.status, entry.error or ""]
                searching.index(sql, id, " ".join([*row, code.decode(), words]))
            if entry.status != "running":
                sql.execute("DELETE FROM started_calls WHERE run = ?", [id])
                self._prune(sql, id)
        entry.id = id

    def add_started_call(self, entry: Entry, call_json: bytes) -> None:
        with self.database.transaction(write=True) as sql:
            sql.execute(
                f"INSERT INTO started_calls SELECT id, :call FROM runs WHERE {_SAME_RUN}",
                vars(entry) | {"call": call_json},
            )

    def delete(self, entry: Entry) -> None:
        with self.database.transaction(write=True) as sql:
            sql.execute(f"DELETE FROM runs WHERE {_SAME_RUN}", vars(entry))

    def entries(self, limit: int, *, since: int = 0, search: str = "") -> list[Entry]:
        """The newest runs first. A `search` that is a run's number has that run before the others."""
        since, limit = min(since, _LARGEST_ID), min(limit, _LARGEST_ID)
        if not search.strip():
            return self._select("WHERE id >= ? ORDER BY id DESC LIMIT ?", since, limit)
        hits = "SELECT rowid FROM words WHERE words MATCH ? AND rowid >= ? ORDER BY rowid DESC LIMIT ?"
        found = self._select(f"WHERE id IN ({hits}) ORDER BY id DESC", searching.query(search), since, limit)
        if not (number := re.fullmatch(r"(?:run *)?#?(\d{1,18})", search.strip().lower())):
            return found
        itself = self._select("WHERE id = ? AND id >= ?", int(number[1]), since)
        return [*itself, *(entry for entry in found if entry not in itself)][:limit]

    def entry(self, id: int) -> Entry:
        found = self._select("WHERE id = ?", min(id, _LARGEST_ID))
        if not found:
            raise HistoryError(f"there is no run {id} in {self.database.path}")
        return found[0]

    def reverts_since(self, moment: float) -> list[Entry]:
        """The latest runs that took others back, and had not ended at `moment`."""
        latest = "SELECT run FROM reverts ORDER BY run DESC LIMIT 20"
        return self._select(f"WHERE id IN ({latest}) AND started + seconds > ?", moment)

    def details(self, id: int) -> Details:
        with self.database.transaction() as sql:
            sizes = dict(sql.execute("SELECT name, length(data) FROM parts WHERE run = ?", [id]))
            started = sql.execute("SELECT call FROM started_calls WHERE run = ? ORDER BY rowid", [id])
            calls = b"[%s]" % b",".join(call for (call,) in started)
        return Details(
            code=(self.part(id, "code") or b"").decode(),
            calls=json.loads(self.part(id, "calls") or calls, parse_constant=str),
            parts=[name for name, size in sizes.items() if size],
            left_out=[name for name, size in sizes.items() if not size],
            **json.loads(self.part(id, "outcome") or "{}", parse_constant=str),
        )

    def part(self, id: int, name: str) -> bytes | None:
        with self.database.transaction() as sql:
            row = sql.execute("SELECT data FROM parts WHERE run = ? AND name = ?", [id, name]).fetchone()
        return self._unpacked(row[0]) if row and row[0] else None

    def place_of(self, origin: Origin) -> str | None:
        """A path within the project still names the right file after the project is moved or copied."""
        place = origin.place
        if place and self._root and place.is_relative_to(self._root):
            place = place.relative_to(self._root)
        return place.as_posix() if place else None

    def change_sets(self, id: int) -> list[tuple[Origin, Changes]]:
        with self.database.transaction() as sql:
            rows = sql.execute("SELECT source, place, data FROM change_sets WHERE run = ?", [id]).fetchall()
        return [(self._origin(source, place), self._changes(data)) for source, place, data in rows]

    def changes(self, id: int) -> Changes:
        """All of a run's change sets together."""
        return sum((changes for _, changes in self.change_sets(id)), Changes())

    def later(self, entry: Entry, origin: Origin) -> Iterator[tuple[int, Changes]]:
        """That source's change sets that were kept after the run, newest first, each with its run."""
        query = (
            "SELECT run, place, data FROM change_sets JOIN runs ON run = id "
            "WHERE source = ? AND run > ? AND run < ? AND status = 'done' ORDER BY run DESC LIMIT 50"
        )
        before = _LARGEST_ID
        while True:
            with self.database.transaction() as sql:
                rows = sql.execute(query, [origin.name, entry.id, before]).fetchall()
            if not rows:
                return
            for before, place, data in rows:
                if self._origin(origin.name, place) == origin:
                    yield before, self._changes(data)

    def pictures(self, id: int) -> dict[str, bytes]:
        """The pictures before and after that have been drawn, by scene."""
        query = "SELECT name, data FROM parts WHERE run = ? AND name LIKE 'picture %' AND data NOT NULL"
        with self.database.transaction() as sql:
            rows = sql.execute(f"{query} ORDER BY rowid", [id]).fetchall()
        return {name.removeprefix("picture "): self._unpacked(data) for name, data in rows}

    def _origin(self, source: str, place: str | None) -> Origin:
        return Origin(source, ((self._root or Path()) / place).resolve() if place else None)

    def _changes(self, data: bytes) -> Changes:
        try:
            return storage.from_bytes(self._unpacked(data))
        except ValueError as error:
            raise HistoryError(f"cannot read the history in {self.database.path}: {error}") from error

    def much_used_tools(self) -> dict[str, float]:
        """The tools worth pinning, each with the share of the latest successful runs that called it."""
        with self.database.transaction() as sql:
            rows = sql.execute(
                "SELECT data FROM runs JOIN parts ON run = id AND name = 'tools' "
                "WHERE status = 'done' AND call_count ORDER BY id DESC LIMIT 500"
            ).fetchall()
        runs = Counter(tool for (data,) in rows for tool in json.loads(self._unpacked(data)))
        enough = max(3, len(rows) / 5)
        return {tool: count / len(rows) for tool, count in runs.most_common(8) if count >= enough}

    def set_page_open(self, is_open: bool) -> None:
        """Tell other processes whether somebody has this one's page before them."""
        with self.database.transaction(write=True) as sql:
            for (process,) in sql.execute("SELECT process FROM open_pages").fetchall():
                if process == this_process() or not is_alive(process):
                    sql.execute("DELETE FROM open_pages WHERE process = ?", [process])
            if is_open:
                sql.execute("INSERT INTO open_pages VALUES (?)", [this_process()])

    def has_open_page(self) -> bool:
        """False too if the store cannot be read, since no other process's page could read it either."""
        with contextlib.suppress(HistoryError), self.database.transaction() as sql:
            return any(is_alive(process) for (process,) in sql.execute("SELECT process FROM open_pages"))
        return False

    def _select(self, condition: str, *values: Any) -> list[Entry]:
        with self.database.transaction() as sql:
            rows = sql.execute(f"{_SELECT} {condition}", values).fetchall()
            entries = [
                Entry(id=id, reverted_by=_reverted_by(sql, id), **dict(zip(_COLUMNS, row, strict=True)))
                for id, *row in rows
            ]
        for entry in entries:
            if entry.status == "running" and not is_alive(entry.process):
                entry.status = "cut off"
        return entries

    def _packed(self, parts: Mapping[str, bytes | None]) -> dict[str, bytes | None]:
        """One run may fill a quarter of the store. Beyond that, its largest parts are stored as NULL."""
        room = self._most_bytes // 4
        packed: dict[str, bytes | None] = dict.fromkeys(parts)
        for _, name, data in sorted(
            (len(data), name, data) for name, data in parts.items() if data is not None
        ):
            small = zlib.compress(data, 0 if name.startswith(("picture", "image", "film")) else 1)
            room -= len(small)
            packed[name] = small if room >= 0 else None
        return packed

    def _unpacked(self, data: bytes) -> bytes:
        try:
            return zlib.decompress(data)
        except zlib.error as error:
            raise DamagedError(f"the history in {self.database.path} is damaged: {error}") from error

    def _prune(self, sql: sqlite3.Connection, keep: int) -> None:
        def pragma(name: str) -> int:
            return int(sql.execute(f"PRAGMA {name}").fetchone()[0])

        oldest = "DELETE FROM runs WHERE id = (SELECT min(id) FROM runs WHERE id != ?)"
        while (pragma("page_count") - pragma("freelist_count")) * pragma("page_size") > self._most_bytes:
            if not sql.execute(oldest, [keep]).rowcount:
                break


def _reverted_by(sql: sqlite3.Connection, id: int) -> int | None:
    """A revert that is reverted puts the run back, so every second link of the chain takes it away."""
    chain = [id]
    query = "SELECT max(run) FROM reverts WHERE reverted = ?"
    while later := sql.execute(query, chain[-1:]).fetchone()[0]:
        chain.append(later)
    return chain[-1] if len(chain) % 2 == 0 else None
