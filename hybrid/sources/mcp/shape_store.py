"""Keeps the learned shapes, for each server, tool and action, in memory and in a file."""

import json
import logging
import os
import re
import threading
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from hybrid.sources.mcp.shapes import LONGEST, Shape, is_shape, learn

VERSION = 1
MOST_SHAPES = 1000
_SAVE_SECONDS = 1
_ACTION = re.compile(r"[\w.-]{1,64}")
_log = logging.getLogger("hybrid")


class Subject(NamedTuple):
    """What gives the results. `definition` is a digest of the tool's, so that a change drops its shapes."""

    server: str
    tool: str
    action: str
    definition: str


class ShapeStore:
    """Any thread may use it. A fault of the file never fails a call: the shapes are learned again."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._shapes = self._read()
        self._unsaved: dict[Subject, Shape] = {}
        self._timer: threading.Timer | None = None

    def of_tool(self, tool: Subject) -> dict[str, Shape]:
        """By action, which is "" for a tool that has none."""
        with self._lock:
            return {s.action: shape for s, shape in self._shapes.items() if s._replace(action="") == tool}

    def observe(self, subject: Subject, value: Any, arguments: Any) -> None:
        with self._lock:
            known = self._shapes.get(subject)
            if subject.action and not _ACTION.fullmatch(subject.action):  # free text, and so perhaps data
                return
            if (shape := learn(known, value, arguments)) == known:
                return
            self._shapes = _updated(self._shapes, {subject: shape})
            if self._path:
                self._unsaved[subject] = shape
                if self._timer is None:
                    self._timer = threading.Timer(_SAVE_SECONDS, self.save)
                    self._timer.daemon = True
                    self._timer.start()

    def save(self) -> None:
        """Adds what is new to the file, which other processes may be writing too."""
        with self._lock:
            if self._timer:
                self._timer.cancel()
            news, self._unsaved, self._timer = self._unsaved, {}, None
            if not (news and (path := self._path)):
                return
            try:
                with FileLock(f"{path}.lock", timeout=_SAVE_SECONDS):
                    rows = [
                        s._asdict() | {"shape": shape} for s, shape in _updated(self._read(), news).items()
                    ]
                    if self._path:
                        draft = Path(f"{path}.tmp")
                        draft.write_text(json.dumps({"version": VERSION, "shapes": rows}), encoding="utf-8")
                        os.replace(draft, path)
            except OSError as error:
                _log.warning("The shapes of the servers' results cannot be kept in %s: %s", path, error)
                self._path = None

    def _read(self) -> dict[Subject, Shape]:
        if self._path is None:
            return {}
        try:
            stored = json.loads(self._path.read_bytes())
            if stored["version"] > VERSION:
                _log.warning("%s was written by a newer Hybrid, and is left as it is.", self._path)
                self._path = None
                return {}
            return {
                Subject(*(str(row[field]) for field in Subject._fields)): row["shape"]
                for row in stored["shapes"][-MOST_SHAPES:]
                if is_shape(row["shape"]) and len(json.dumps(row["shape"])) <= LONGEST
            }
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
            _log.warning("%s cannot be read (%s), so its shapes will be learned again.", self._path, error)
            return {}


def _updated(shapes: dict[Subject, Shape], news: dict[Subject, Shape]) -> dict[Subject, Shape]:
    """Without those of a tool's earlier definitions, and without the oldest if there are too many."""
    current = {subject[:2]: subject.definition for subject in news}
    kept = [(s, shape) for s, shape in shapes.items() if s not in news]
    kept = [(s, shape) for s, shape in kept if current.get(s[:2], s.definition) == s.definition]
    return dict([*kept, *news.items()][-MOST_SHAPES:])
