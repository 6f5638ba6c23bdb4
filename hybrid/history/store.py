"""Writes and finds runs.

A run is a row of `runs`, which is written when it starts and again when it ends, and some named parts, each
compressed with zlib: `code`, `calls` and `outcome` (both JSON), `tools` (the number of calls of each),
`picture`, `patch`, and `image 0`, `image 1` and so on.
"""

import contextlib
import json
import sqlite3
import zlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from hybrid.history.database import DamagedError, Database
from hybrid.history.records import Details, Entry, HistoryError, is_alive, this_process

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
        self._most_bytes = int(megabytes * 1e6)

    def close(self) -> None:
        self.database.close()

    def write(self, entry: Entry, parts: Mapping[str, bytes | None]) -> None:
        """Add a run and give it its id, or bring it up to date. A part that is None is noted as left out."""
        packed = self._packed(parts)
        with self.database.transaction(write=True) as sql:
            id = entry.id
            if not sql.execute(f"{_UPDATE} WHERE {_SAME_RUN}", vars(entry)).rowcount:
                id = sql.execute(_INSERT, vars(entry)).lastrowid or 0
            sql.executemany("REPLACE INTO parts VALUES (?, ?, ?)", [(id, *part) for part in packed.items()])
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
        """The newest runs first. Each word of `search` must be somewhere in the run's row."""
        words = search.split()[:10]
        row = "printf('%d %s %s %s %s %s %s', id, title, client, language, status, error, keywords)"
        return self._select(
            f"WHERE id >= ? {f'AND instr(casefold({row}), ?) ' * len(words)} ORDER BY id DESC LIMIT ?",
            min(since, _LARGEST_ID),
            *(word.casefold() for word in words),
            min(limit, _LARGEST_ID),
        )

    def entry(self, id: int) -> Entry:
        found = self._select("WHERE id = ?", min(id, _LARGEST_ID))
        if not found:
            raise HistoryError(f"there is no run {id} in {self.database.path}")
        return found[0]

    def running_before(self, entry: Entry) -> list[Entry]:
        """The runs that began on the same scene before `entry`, and have not ended."""
        found = self._select("WHERE status = 'running' AND scene = ? AND id < ?", entry.scene, entry.id)
        return [other for other in found if other.status == "running"]

    def reverts_since(self, moment: float, entry: Entry) -> list[Entry]:
        """The reverts on the same scene that began before `entry`, and had not ended at `moment`."""
        return self._select(
            "WHERE reverts IS NOT NULL AND scene = ? AND id < ? AND started + ifnull(seconds, 0) > ?",
            entry.scene,
            entry.id,
            moment,
        )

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

    def later_patches(self, entry: Entry) -> list[bytes]:
        """Those of the changes that were made to the run's scene after it, oldest first."""
        with self.database.transaction() as sql:
            rows = sql.execute(
                "SELECT data FROM runs JOIN parts ON run = id AND name = 'patch' "
                "WHERE id > ? AND scene = ? AND status = 'done' AND data IS NOT NULL ORDER BY id",
                [entry.id, entry.scene],
            ).fetchall()
        return [self._unpacked(data) for (data,) in rows]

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
            small = zlib.compress(data, 0 if name.startswith(("picture", "image")) else 1)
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
    query = "SELECT max(id) FROM runs WHERE reverts = ? AND status = 'done'"
    while later := sql.execute(query, chain[-1:]).fetchone()[0]:
        chain.append(later)
    return chain[-1] if len(chain) % 2 == 0 else None
