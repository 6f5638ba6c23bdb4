"""Brings the history of an earlier release up to date. Each step takes it to the next version."""

import json
import re
import sqlite3
import zlib

from hybrid.changes import storage
from hybrid.changes.changeset import Changes

CHANGE_SET_TABLES = (
    """CREATE TABLE change_sets (
        run INTEGER REFERENCES runs ON DELETE CASCADE, source TEXT, place TEXT, data BLOB)""",
    "CREATE INDEX change_sets_of_run ON change_sets (run)",
    "CREATE INDEX change_sets_of_source ON change_sets (source, run)",
    "CREATE TABLE reverts (run INTEGER REFERENCES runs ON DELETE CASCADE, reverted INTEGER)",
    "CREATE INDEX reverts_by_run ON reverts (run)",
    "CREATE INDEX reverts_of_run ON reverts (reverted)",
)


def _from_version_1(sql: sqlite3.Connection) -> None:
    """It kept lines of text in a run's outcome, and a part named `patch` for the built-in editor."""

    def part(run: int, name: str) -> bytes:
        row = sql.execute("SELECT data FROM parts WHERE run = ? AND name = ?", [run, name]).fetchone()
        return zlib.decompress(row[0]) if row and row[0] else b""

    for index in ("reverts", "scene_reverts", "running"):
        sql.execute(f"DROP INDEX {index}")
    sql.execute("ALTER TABLE runs ADD acted INTEGER")
    sql.execute("UPDATE runs SET acted = call_count AND scene IS NULL OR added OR changed OR removed")
    for statement in CHANGE_SET_TABLES:
        sql.execute(statement)
    sql.execute(
        "INSERT INTO reverts SELECT id, reverts FROM runs WHERE reverts IS NOT NULL AND status = 'done'"
    )
    for run, scene in sql.execute("SELECT id, scene FROM runs").fetchall():
        outcome = json.loads(part(run, "outcome") or "{}")
        changes = Changes(**outcome.get("changes", {}), record=part(run, "patch"))
        if changes:
            row = [run, "built-in editor" if scene else "", scene, zlib.compress(storage.to_bytes(changes))]
            sql.execute("INSERT INTO change_sets VALUES (?, ?, ?, ?)", row)
        if re.search(rb"(?<!\")\$\{[A-Za-z][\w-]*\}|\"\$\{[A-Z][\w-]*\}", part(run, "code")):
            data = zlib.compress(json.dumps(outcome | {"held_secret": True}).encode())
            sql.execute("REPLACE INTO parts VALUES (?, 'outcome', ?)", [run, data])
    sql.execute("UPDATE parts SET name = 'changes' WHERE name = 'patch' AND data IS NULL")
    sql.execute("DELETE FROM parts WHERE name = 'patch'")
    sql.execute("UPDATE parts SET name = 'picture ' WHERE name = 'picture'")


STEPS = {1: _from_version_1}
