"""Brings the history of an earlier release up to date. Each step takes it to the next version."""

import json
import re
import sqlite3
import zlib

from hybrid.changes import storage
from hybrid.changes.changeset import Changes
from hybrid.history import searching

NEW_IN_VERSION_2 = (
    """CREATE TABLE change_sets (
        run INTEGER REFERENCES runs ON DELETE CASCADE, source TEXT, place TEXT, data BLOB)""",
    "CREATE INDEX change_sets_of_run ON change_sets (run)",
    "CREATE INDEX change_sets_of_source ON change_sets (source, run)",
    "CREATE TABLE reverts (run INTEGER REFERENCES runs ON DELETE CASCADE, reverted INTEGER)",
    "CREATE INDEX reverts_by_run ON reverts (run)",
    "CREATE INDEX reverts_of_run ON reverts (reverted)",
    "CREATE TABLE questions (id TEXT PRIMARY KEY, process TEXT, body TEXT, answer TEXT, ending TEXT)",
    "CREATE TABLE question_images (question TEXT, place INTEGER, data BLOB, type TEXT)",
    *searching.TABLES,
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
    sql.execute("DROP TABLE questions")
    for statement in NEW_IN_VERSION_2:
        sql.execute(statement)
    sql.execute(
        "INSERT INTO reverts SELECT id, reverts FROM runs WHERE reverts IS NOT NULL AND status = 'done'"
    )
    words = "printf('%s %s %s %s %s %s', title, client, language, status, error, keywords)"
    for run, scene, text in sql.execute(f"SELECT id, scene, {words} FROM runs").fetchall():
        outcome = json.loads(part(run, "outcome") or "{}")
        changes = Changes(**outcome.get("changes", {}), record=part(run, "patch"))
        names = [entry.name for entry in changes.entries]
        searching.index(sql, run, " ".join([text, part(run, "code").decode(), *names]))
        if changes:
            row = [run, "built-in editor" if scene else "", scene, zlib.compress(storage.to_bytes(changes))]
            sql.execute("INSERT INTO change_sets VALUES (?, ?, ?, ?)", row)
        if re.search(rb"(?<!\")\$\{[A-Za-z][\w-]*\}|\"\$\{[A-Z][\w-]*\}", part(run, "code")):
            data = zlib.compress(json.dumps(outcome | {"held_secret": True}).encode())
            sql.execute("REPLACE INTO parts VALUES (?, 'outcome', ?)", [run, data])
    sql.execute("ALTER TABLE runs RENAME COLUMN keywords TO progress")
    sql.execute("UPDATE runs SET progress = ''")
    sql.execute("UPDATE parts SET name = 'changes' WHERE name = 'patch' AND data IS NULL")
    sql.execute("DELETE FROM parts WHERE name = 'patch'")
    sql.execute("UPDATE parts SET name = 'picture ' WHERE name = 'picture'")


STEPS = {1: _from_version_1}
