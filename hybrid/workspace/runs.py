"""A project's recorded runs, with what the commands and the page can do to them."""

import contextlib
import json
import re
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import hybrid
from hybrid import Executor, Registry
from hybrid.history.recorder import PATIENT, History
from hybrid.history.records import Entry, HistoryError
from hybrid.history.redaction import looks_secret
from hybrid.history.reverting import revertible
from hybrid.history.store import FILE_NAME
from hybrid.project.folder import private_folder
from hybrid.workspace.options import SourceOptions, WorkspaceError
from hybrid.workspace.sources import open_sources

_LOOK_FOR_EDITOR_SECONDS = 2


class RecordedRuns:
    """Each fault is a HistoryError.

    Args:
        client: Is recorded as the maker of a run that has no other, such as a revert.
    """

    def __init__(self, options: SourceOptions, client: str = "") -> None:
        try:
            path = private_folder(options.project) / FILE_NAME
        except OSError as error:
            raise HistoryError(f"cannot keep a history in {error.filename}: {error.strerror}") from error
        self.history = History(path, settings=server_settings(options.mcp), client=client)
        self.store, self.redaction = self.history.store, self.history.redaction
        self.live: Registry | None = None
        """The sources that this process has open already, if any."""
        self._options = options
        self._one_at_a_time = threading.Lock()

    def find(self, run: str) -> Entry:
        """By its number, or by the word `last`."""
        if run == "last":
            if newest := self.store.entries(1):
                return newest[0]
            raise HistoryError(f"no runs are in {self.store.database.path}")
        if not run.removeprefix("#").isdecimal() or len(run) > 20:
            raise HistoryError(f"RUN is a number from `hybrid log`, or `last`, not {run!r}")
        return self.store.entry(int(run.removeprefix("#")))

    def pictures(self, entry: Entry) -> dict[str, bytes]:
        """A PNG of each scene before and after the run, by the scene's name."""
        drawable = entry.status == "done" and any(c.record for _, c in self.store.change_sets(entry.id))
        if (drawn := self.store.pictures(entry.id)) or not drawable:
            return drawn
        with self._sources_of(entry) as registry:
            return self.history.pictures(entry.id, registry)

    def picture(self, entry: Entry) -> bytes | None:
        return next(iter(self.pictures(entry).values()), None)

    def revert(self, entry: Entry) -> tuple[Entry, list[str]]:
        """Returns the revert's own run, and any remarks for the user."""
        revertible(self.store, entry)
        with self._sources_of(entry) as registry:
            result = self.history.revert(entry.id, registry)
        if own := self.store.entry(entry.id).reverted_by:
            return self.store.entry(own), result.notes
        raise HistoryError(f"run {entry.id} was reverted, but that could not be recorded")

    def script_to_save(self, entry: Entry) -> str:
        if not entry.ok or entry.language not in ("python", "csharp"):
            raise HistoryError(f"run {entry.id} is not a script that succeeded, so it cannot be saved")
        details = self.store.details(entry.id)
        if details.held_secret:
            raise HistoryError(f"the script of run {entry.id} held a secret. Pass that in `args` instead")
        return details.code

    def parameters(self, entry: Entry) -> list[dict[str, Any]]:
        """Those that the run's script would have as a tool. Nothing is written."""
        with self._saving(entry) as (scripts, code, called):
            return scripts.preview("unnamed", code, entry.language, entry.title, called=called).parameters

    def save(self, entry: Entry, name: str, description: str) -> Path:
        with self._saving(entry) as (scripts, code, called):
            return scripts.save(name, code, entry.language, description or entry.title, called=called)

    def save_test(self, entry: Entry, name: str) -> Path:
        """The test is run first, so the editor must be open, or be launched."""
        from hybrid.sources.attach.godot.playing.tests import PlayTests

        code, options = self.script_to_save(entry), self._options
        if not options.tests:
            raise HistoryError(
                'no folder is named for tests: set tests = "tests" in hybrid.toml, or pass --tests'
            )
        try:
            with open_sources(options) as sources, Executor(sources.registry, limits=PATIENT) as executor:
                return PlayTests(options.tests).save(executor, name, code, entry.language)
        except (OSError, ValueError) as error:
            raise HistoryError(str(error)) from error

    @contextlib.contextmanager
    def _saving(self, entry: Entry) -> Iterator[tuple["hybrid.SavedScripts", str, list[str]]]:
        """Gives the folder of scripts, the run's script, and the tools that it called."""
        code = self.script_to_save(entry)
        if not self._options.scripts:
            raise HistoryError(
                'no folder is named for scripts: set scripts = "scripts" in hybrid.toml, or pass --scripts'
            )
        called = list(json.loads(self.store.part(entry.id, "tools") or "{}"))
        try:
            yield hybrid.SavedScripts(self._options.scripts), code, called
        except (OSError, ValueError) as error:
            raise HistoryError(str(error)) from error

    @contextlib.contextmanager
    def _sources_of(self, entry: Entry) -> Iterator[Registry]:
        """An editor is opened anew at the place that the run changed. Other sources are the options'."""
        options = SourceOptions(self._options.project, assets=self._options.assets)
        placeless = False
        for origin, _ in self.store.change_sets(entry.id):
            if origin.name == "built-in editor" and (scene := origin.place or self._options.scene):
                options = replace(options, editor=True, scene=scene)
            elif origin.name == "built-in editor":
                raise HistoryError(f"run {entry.id} saved no scene. If its work is in a file, pass --scene")
            elif origin.name == "AttachedEditor":
                seconds = self._options.reload_seconds or _LOOK_FOR_EDITOR_SECONDS
                options = replace(options, attach=origin.place, reload_seconds=seconds)
                options = replace(options, launch=self._options.launch, autosave=self._options.autosave)
            else:
                placeless = True
        if placeless and self.live is not None:
            yield self.live
            return
        if placeless:
            options = replace(options, tools=self._options.tools, mcp=self._options.mcp)
        try:
            with (
                self._one_at_a_time,
                open_sources(options if options.scene else replace(options, assets=None)) as sources,
            ):
                if sources.editor and options.scene:
                    sources.editor.autosave(options.scene)
                yield sources.registry
        except WorkspaceError as error:
            raise HistoryError(str(error)) from error


def server_settings(config: Path | None) -> list[tuple[str, str]]:
    """What may be secret in the MCP servers' entries. Faults in their file are reported when it is opened."""
    if not config:
        return []
    from hybrid.sources.mcp.config import project_folder, read_config

    found: list[tuple[str, str]] = []
    with contextlib.suppress(OSError, ValueError):
        for key, entry in read_config(config).items():
            with contextlib.suppress(OSError, ValueError):
                server = entry.resolved(project_folder(config))
                found += [(name, str(value)) for name, value in (server.env | server.headers).items()]
                found += [pair for pair in _parts_of(key, [server.url, *server.args]) if looks_secret(*pair)]
    return found


def _parts_of(server: str, words: list[str]) -> Iterator[tuple[str, str]]:
    """The values in a server's address and arguments, each with the best name for it."""
    for before, word in zip(["", *words], words, strict=False):
        if "://" in word:
            url = urlsplit(word[word.find("=") + 1 :] if word.startswith("-") else word)
            yield "PASSWORD", url.password or ""
            yield from parse_qsl(url.query)
            yield from ((server, piece) for piece in [url.username or "", *url.path.split("/")])
        elif named := re.fullmatch(r"-*([\w-]+)(?:=|: *)([^\\/].*)", word):
            yield named[1], named[2]
        elif before.startswith("-") and not word.startswith("-") and not Path(word).is_absolute():
            yield before.lstrip("-"), word
        elif re.fullmatch(r"[\w+=-]+", word) and not word.startswith("-"):
            yield server, word
