"""Compiles C# in the host, and runs it in the editor."""

import base64
import hashlib
import json
import os
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from hybrid.catalog.catalog import Catalog
from hybrid.csharp.client.compilation import Compilation
from hybrid.csharp.client.connection import Host
from hybrid.csharp.client.pool import hosts
from hybrid.dispatch.errors import HostError
from hybrid.dispatch.limits import Limits
from hybrid.dispatch.outcome import Outcome
from hybrid.dispatch.result import Failure
from hybrid.dispatch.run import Run
from hybrid.remote.host_pb2 import Compiled
from hybrid.remote.messages import read_outcome, start_message
from hybrid.remote.relay import relay
from hybrid.remote.run_pb2 import Start
from hybrid.sources.attach.finder import Finder
from hybrid.sources.attach.handshake import Announcement
from hybrid.sources.attach.request import NotStartedError, Request
from hybrid.sources.attach.stream import SnippetStream
from hybrid.sources.attach.transaction import EditorTransaction

_KEPT_BUILDS = 32
_TIMED_REGEX = "Regex = Hybrid.Scripting.TimedRegex"
_UNKNOWN_NAME = re.compile(r"\bCS0(012|103|234|246):")


@dataclass(frozen=True)
class _Build:
    editor: Announcement
    compilation_key: str
    bindings: bytes
    compiled: Compiled

    def refusal(self) -> Outcome:
        outcome = read_outcome(self.compiled.refusal)
        if self.editor.unlocated and _UNKNOWN_NAME.search(self.compiled.refusal.failure.message):
            return replace(outcome, notes=(*outcome.notes, _unlocated(self.editor)))
        return outcome


class AttachedEngine:
    """`allow` has the executor's additions to the editor's own allowlist."""

    def __init__(
        self, finder: Finder, transaction_of: Callable[[Run], EditorTransaction], allow: Sequence[str]
    ) -> None:
        self._finder = finder
        self._transaction_of = transaction_of
        self._allow = tuple(allow)
        self._latest: tuple[Catalog, Announcement, Compilation] | None = None
        self._builds: dict[str, _Build] = {}  # by code, the least recently used first
        # A run that comes during the warm-up waits for that host rather than start another.
        self._compiling = threading.Lock()

    def warm_up(self, catalog: Catalog, limits: Limits) -> None:
        self._build(start_message("", b"", limits), catalog, self._finder.latest.announcement, limits)

    def execute(self, code: str, run: Run) -> Outcome:
        editor = self._finder.connection(run).announcement
        if run.dry_run and not editor.undoes:
            return Outcome(
                failure=Failure("denied", f"{editor.name} has no undo, so C# cannot run dry in it.")
            )
        start = start_message(code, run.state_json, run.limits, run.args_json)
        build = self._build(start, run.catalog, editor, run.limits)
        if build.compiled.HasField("refusal"):
            return build.refusal()
        run.begin()
        return self._transaction_of(run).ask(True, lambda request: self._run(request, start, build, run))

    def restore(self) -> None:
        """No variable outlives a snippet."""

    reset = close = restore

    def _run(self, request: Request, start: Start, build: _Build, run: Run) -> Outcome:
        connection = request.connection
        if connection.announcement is not build.editor:  # it has reloaded since
            with run.clock_paused():
                build = self._build(start, run.catalog, connection.announcement, run.limits)
            if build.compiled.HasField("refusal"):
                return build.refusal()
        if build.compilation_key not in connection.bindings_sent:
            name = f"Hybrid.Bindings.{build.compilation_key}"
            request.send("bindings", base64.b64encode(build.bindings), name=name)
            connection.bindings_sent.add(build.compilation_key)
        key = hashlib.sha256((build.compilation_key + start.code).encode()).hexdigest()
        stream = SnippetStream(request, run, key, json.loads(build.compiled.snippet_json))
        run.journal.acts_directly = self._transaction_of(run).ran_snippet = True
        try:
            # The user's editor is never killed: a snippet that is slow to stop is waited for.
            outcome = relay(stream, start, run, grace_seconds=threading.TIMEOUT_MAX)
        except NotStartedError:
            run.journal.acts_directly = self._transaction_of(run).ran_snippet = False
            raise
        connection.changed_by = run
        return outcome

    def _build(self, start: Start, catalog: Catalog, editor: Announcement, limits: Limits) -> _Build:
        with self._compiling:
            if self._latest is None or self._latest[0] is not catalog or self._latest[1] is not editor:
                references = list(filter(os.path.isfile, editor.assemblies))
                if not references:
                    unreadable = f"None of the assemblies of {editor.name} can be read from here."
                    raise HostError(_unlocated(editor) if editor.unlocated else unreadable)
                allow, usings = [*editor.allow, *self._allow], [*editor.usings, _TIMED_REGEX]
                compilation = Compilation.of(catalog, allow, references, usings)
                self._latest = catalog, editor, compilation
                self._builds.clear()
            compilation = self._latest[2]
            if (build := self._builds.pop(start.code, None)) is None:
                with hosts.borrow(limits.memory_mb) as host:
                    bindings = _bind(host, compilation, editor)
                    build = _Build(editor, compilation.key, bindings, host.compile(compilation, start))
            self._builds[start.code] = build
            if len(self._builds) > _KEPT_BUILDS:
                del self._builds[next(iter(self._builds))]
            return build


def _bind(host: Host, compilation: Compilation, editor: Announcement) -> bytes:
    try:
        return host.bind(compilation)
    except HostError as error:
        if not editor.unlocated:
            raise
        raise HostError(f"{_unlocated(editor)} {error}") from error


def _unlocated(editor: Announcement) -> str:
    names = ", ".join(editor.unlocated[:5]) + ", ..." * (len(editor.unlocated) > 5)
    return (
        f"C# cannot use these assemblies, which {editor.name} loaded from memory: {names}. "
        "RunnerOptions.LocateAssembly can tell the runner their files."
    )
