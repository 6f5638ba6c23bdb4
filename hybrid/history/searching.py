"""The words by which a run is found. They are in the full-text table `words`, under the run's id."""

import re
import sqlite3
import unicodedata

TABLES = (
    """CREATE VIRTUAL TABLE words USING fts5(text, tokenize = "ascii tokenchars '_'", detail = none)""",
    "CREATE TRIGGER words_of_run AFTER DELETE ON runs BEGIN DELETE FROM words WHERE rowid = old.id; END",
)

_WORD = re.compile(r"\w{1,64}")
# Where a word begins within a name: in snake_case, in CamelCase, and in scripts that are written unspaced.
_INNER = re.compile(
    r"(?<=_)[^_]|(?<=[a-z\d])[A-Z]|(?<=[A-Z])[A-Z](?=[a-z])|(?<=.)[\u0e00-\u0eff\u3040-\u9fff]"
)
_MOST_SOUGHT = 10


def index(sql: sqlite3.Connection, run: int, text: str) -> None:
    words = set(_words(text))
    inner = {word[start.start() :] for word in words for start in _INNER.finditer(word)}
    sql.execute("REPLACE INTO words (rowid, text) VALUES (?, ?)", [run, " ".join(words | inner).casefold()])


def query(search: str) -> str:
    """Each word must begin a word of the run, and a number must be whole. With no word, nothing matches."""
    words = [word.casefold() for word in _words(search)[:_MOST_SOUGHT]]
    return " ".join(f'"{word}"' if word.isdecimal() else f'"{word}"*' for word in words) or '""'


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text))
