"""The history's SQLite file: its tables, its version, and what happens when it is damaged."""

import contextlib
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from hybrid.history.migration import NEW_IN_VERSION_2, STEPS
from hybrid.history.records import HistoryError

VERSION = 2
_APPLICATION_ID = int.from_bytes(b"Hybr")
_BUSY_SECONDS = 3
_TABLES = (
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, started REAL, process TEXT, language TEXT, client TEXT,
        title TEXT, scene TEXT, reverts INTEGER, status TEXT, seconds REAL, error TEXT, call_count INTEGER,
        added INTEGER, changed INTEGER, removed INTEGER, progress TEXT, acted INTEGER)""",
    """CREATE TABLE parts (
        run INTEGER REFERENCES runs ON DELETE CASCADE, name TEXT, data BLOB, PRIMARY KEY (run, name))""",
    "CREATE TABLE started_calls (run INTEGER REFERENCES runs ON DELETE CASCADE, call BLOB)",
    "CREATE INDEX started_calls_of_run ON started_calls (run)",
    "CREATE TABLE open_pages (process TEXT PRIMARY KEY)",
    *NEW_IN_VERSION_2,
)


class DamagedError(HistoryError):
    """The file is no database, or a broken one."""


class Database:
    """Any thread, and any number of processes on one machine, may use the file at once.

    It is opened on first use, and again if it has been deleted or replaced. Each fault is a HistoryError.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._opened: int | None = None

    @contextlib.contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                with self._connect() as connection:
                    connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                    yield connection
            except (sqlite3.Error, OSError) as error:
                self.close()
                if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    raise DamagedError(f"the history in {self.path} is damaged: {error}") from error
                reason = getattr(error, "strerror", None) or error
                raise HistoryError(f"cannot use the history in {self.path}: {reason}") from error

    def set_aside(self) -> Path:
        """Rename a damaged file, so that a new one is started. Only the latest such file is kept."""
        aside = self.path.with_name(f"{self.path.name}.damaged")
        with self._lock:
            self.close()
            if self._inode() == self._opened:  # else another process has been quicker
                for suffix in ("-shm", "-wal", ""):
                    with contextlib.suppress(OSError):
                        os.replace(f"{self.path}{suffix}", f"{aside}{suffix}")
        return aside

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _inode(self) -> int | None:
        try:
            return self.path.stat().st_ino
        except OSError:
            return None

    def _connect(self) -> sqlite3.Connection:
        if self._connection and self._inode() == self._opened:
            return self._connection
        self.close()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            self.path.touch(mode=0o600, exist_ok=False)
        self._opened = self._inode()
        self._connection = connection = sqlite3.connect(
            self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            self._check_version(connection)
        except HistoryError:
            self.close()
            raise
        # With a write-ahead log, NORMAL survives any crash of the process, and needs no flush for each run.
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute(f"PRAGMA journal_size_limit = {4 << 20}")
        connection.create_function("casefold", 1, str.casefold)  # SQLite's own `lower` knows only ASCII
        return connection

    def _check_version(self, connection: sqlite3.Connection) -> None:
        if _is_empty(connection):
            _create(connection)
        application, version = connection.execute(
            "SELECT * FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if application != _APPLICATION_ID:
            raise HistoryError(f"{self.path} is another program's database, not a history")
        if version in STEPS:
            _migrate(connection)
        elif version != VERSION:
            raise HistoryError(
                f"the history in {self.path} has version {version}, and this Hybrid reads version {VERSION}"
            )


def _is_empty(connection: sqlite3.Connection) -> bool:
    return connection.execute("SELECT 1 FROM sqlite_master").fetchone() is None


def _create(connection: sqlite3.Connection) -> None:
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:  # for this one statement, SQLite does not wait by itself
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if _is_empty(connection):
            for statement in _TABLES:
                connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {VERSION}")


def _migrate(connection: sqlite3.Connection) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        while step := STEPS.get(version := connection.execute("PRAGMA user_version").fetchone()[0]):
            step(connection)
            connection.execute(f"PRAGMA user_version = {version + 1}")


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
