"""An executor with its sources, its history and its way of asking, as the commands use it."""

import contextlib
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from hybrid import Changes, Executor, Limits, Listener, Registry, RunContext, RunResult, ToolError
from hybrid.catalog.rules import Rule
from hybrid.dispatch.questions import Supervision
from hybrid.history.records import HistoryError
from hybrid.project.folder import private_folder
from hybrid.sources.attach.godot.playing.tests import PlayTests
from hybrid.workspace.asking import Asking, open_asker
from hybrid.workspace.options import RunOptions, SourceOptions, WorkspaceError
from hybrid.workspace.runs import RecordedRuns
from hybrid.workspace.sources import Warn, log_warning, open_sources

if TYPE_CHECKING:
    from hybrid import Editor
    from hybrid.editor.autosave import Autosave


@dataclass(frozen=True)
class Workspace:
    options: RunOptions
    executor: Executor
    editor: "Editor | None"
    autosave: "Autosave | None"
    """Where the built-in editor's scene is kept, if anywhere."""
    runs: RecordedRuns | None
    tests: PlayTests | None

    def run(
        self,
        code: str,
        language: str = "python",
        *,
        dry_run: bool = False,
        args: Mapping[str, Any] | None = None,
        draw: bool = False,
    ) -> RunResult:
        """Run one script. If it succeeds, its result has `changes`, and with `draw` a `preview`.

        The file that `out` names is written even if the script changes nothing. Raises WorkspaceError if a
        scene cannot be saved.
        """
        run, look = self.executor.plan(code, language, dry_run=dry_run, args=args), _Look(draw)
        run.listeners = run.listeners.plus(look)
        result = run.perform()
        if self.autosave and self.options.out and result.ok and not (dry_run or self.autosave.saved):
            with contextlib.suppress(ToolError):
                self.autosave.save()
        if self.autosave and self.autosave.failure:
            raise WorkspaceError(self.autosave.failure)
        if self.editor and look.seen.get("changes") is None:
            look.seen["changes"] = Changes()  # its transaction begins only with the first change
        return replace(result, **look.seen) if result.ok else result


class _Look(Listener):
    """Looks at the changes before a dry run takes them back."""

    def __init__(self, draw: bool) -> None:
        self._draw = draw
        self.seen: dict[str, Any] = {}

    def run_pending(self, run: RunContext) -> None:
        self.seen = {"changes": run.changes(), "preview": run.picture() if self._draw else None}


@contextlib.contextmanager
def open_workspace(
    options: RunOptions,
    *,
    client: str = "",
    lasting: bool = False,
    wait: bool = True,
    asking: Asking | None = None,
    listeners: Sequence[Listener] = (),
    warn: Warn = log_warning,
) -> Iterator[Workspace]:
    """Raises WorkspaceError.

    Args:
        client: Is recorded as the maker of the runs that have no other.
        lasting: It serves many scripts, so the built-in editor must have a file, and replaces none.
        wait: If false, an editor or a server that is not ready joins later.
        asking: Where the owner is asked. With none, whatever needs their answer is refused.
    """
    if options.timeout is not None and not options.timeout > 0:
        raise WorkspaceError(f"--timeout must be more than 0 seconds, not {options.timeout}")
    if options.out and options.out.suffix.lower() not in (".glb", ".gltf"):
        raise WorkspaceError(f"--out must name a .glb or .gltf file, not {options.out}")
    if options.require_tests and not options.tests:
        raise WorkspaceError("--require-tests needs --tests DIR, the folder of the tests")
    if not wait and options.out and not options.scene and options.out.is_file():
        options = replace(options, scene=options.out)  # clients restart their servers often
    with contextlib.ExitStack() as opened:
        if runs := _open_history(options, client, warn):
            opened.callback(runs.history.close)
        history = runs.history if runs else None
        asker = opened.enter_context(open_asker(asking, options, runs)) if asking else None
        sources = opened.enter_context(open_sources(options, wait=wait, history=history, warn=warn))
        if runs:
            runs.live = sources.registry
        tests = None
        if options.tests:
            tests = PlayTests(options.tests, required=options.require_tests, films=options.review)
            sources.registry.add_source(tests)
        executor = Executor(
            sources.registry,
            limits=_limits(options),
            isolation=options.isolation,
            allow=options.allow or None,
            deny=options.deny,
            listeners=[*listeners, history] if history else listeners,
            csharp_allow=options.csharp_allow or (),
            supervision=Supervision(
                Rule(options.ask or (), wide=True), options.review, asker, options.review_code
            ),
        )
        opened.enter_context(executor)
        for sentence in _idle_rules(options, sources.registry):
            warn(sentence)
        autosave = _keep_scene(sources.editor, options, lasting) if sources.editor else None
        yield Workspace(options, executor, sources.editor, autosave, runs, tests)


@contextlib.contextmanager
def open_registry(options: SourceOptions, warn: Warn = log_warning) -> Iterator[Registry]:
    """The tools that a workspace would have, for reading only. Raises WorkspaceError."""
    runs = _open_history(options, "", warn) if options.attach else None
    with open_sources(options, history=runs.history if runs else None, warn=warn) as sources:
        yield sources.registry


def _open_history(options: SourceOptions, client: str, warn: Warn) -> RecordedRuns | None:
    try:
        return RecordedRuns(options, client) if options.history else None
    except HistoryError as error:
        warn(f"{error}. Scripts still run, but are not recorded.")
        return None


def _keep_scene(editor: "Editor", options: RunOptions, lasting: bool) -> "Autosave | None":
    """With nowhere named to save, a new file among the user's data keeps a server's work from being lost."""
    path = options.out or options.scene
    if not lasting:
        is_output = not (options.scene and path and options.scene.resolve() == path.resolve())
        return editor.autosave(path, replace=is_output) if path else None
    path = path or private_folder(None) / "scenes" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.glb"
    return editor.autosave(path, remark=f"The scene is saved to {path.absolute()} after each change.")


def _limits(options: RunOptions) -> Limits:
    """By default a script may take long for as long as its calls keep being answered."""
    if options.timeout is None:
        return Limits(seconds=600, script_seconds=30, call_seconds=30, calls=options.max_calls)
    return Limits(seconds=options.timeout, calls=options.max_calls)


def _idle_rules(options: RunOptions, registry: Registry) -> Iterator[str]:
    """A mistyped rule would otherwise protect nothing, in silence."""
    rules = {"--allow": options.allow, "--deny": options.deny, "--ask": options.ask}
    if not any(rules.values()) or registry.problems:  # its tool may be among those that are missing
        return
    catalog = registry.catalog()
    for flag, globs in rules.items():
        for glob in globs or ():
            if options.attach and "." in glob:  # it may name a member of the editor's own API
                continue
            rule = Rule(glob, wide=flag != "--allow")
            if not any(rule.may_match(catalog.all_names(tool), tool) for tool in catalog):
                yield f"{flag} {glob} matches none of the {len(catalog)} tools."
