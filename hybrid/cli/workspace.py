"""Opens what the shared flags name."""

import contextlib
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import typer

from hybrid import Executor, Limits, Listener, Registry, Source
from hybrid.catalog.registry import contents_of
from hybrid.catalog.rules import Rule
from hybrid.cli.attaching import attach
from hybrid.cli.errors import refuse
from hybrid.cli.flags import RunFlags, SourceFlags
from hybrid.cli.recording import oversight
from hybrid.cli.servers import open_servers
from hybrid.cli.terminal import printable
from hybrid.dispatch.questions import Supervision
from hybrid.executor import session_of

if TYPE_CHECKING:
    from hybrid.cli.reverting import SceneHistory
    from hybrid.editor import TrackedEditor


@dataclass(frozen=True)
class Workspace:
    executor: Executor
    editor: "TrackedEditor | None"
    destination: Path | None
    """Where the built-in editor's scene is to be saved, if anywhere."""
    history: "SceneHistory | None" = None


@contextlib.contextmanager
def open_workspace(
    flags: RunFlags, listeners: Sequence[Listener] = (), *, command: str = "run"
) -> Iterator[Workspace]:
    """A server does not wait for its sources: an editor that is not open yet joins later."""
    if flags.timeout is not None and not flags.timeout > 0:
        refuse(f"--timeout must be more than 0 seconds, not {flags.timeout}")
    if flags.out and flags.out.suffix.lower() not in (".glb", ".gltf"):
        refuse(f"--out must name a .glb or .gltf file, not {flags.out}")
    if flags.save_scripts and not flags.scripts:
        refuse("--save-scripts needs --scripts DIR, the folder in which to save them")
    with (
        oversight(flags, command) as (history, asker),
        open_sources(flags, wait=command != "serve") as (registry, editor),
    ):
        executor = Executor(
            registry,
            limits=_limits(flags),
            isolation=flags.isolation,
            allow=flags.allow or None,
            deny=flags.deny,
            listeners=[*listeners, history] if history else listeners,
            csharp_allow=flags.csharp_allow or (),
        )
        ask = Rule(flags.ask or (), wide=True)
        session_of(executor).permissions.supervision = Supervision(ask, flags.review, asker)
        with executor:
            _warn_of_idle_rules(flags, registry)
            yield Workspace(executor, editor, flags.out or flags.scene, history)


def _limits(flags: RunFlags) -> Limits:
    """By default a script may take long for as long as its calls keep being answered."""
    if flags.timeout is None:
        return Limits(seconds=600, script_seconds=30, call_seconds=30, calls=flags.max_calls)
    return Limits(seconds=flags.timeout, calls=flags.max_calls)


def _warn_of_idle_rules(flags: RunFlags, registry: Registry) -> None:
    """A mistyped rule would otherwise protect nothing, in silence."""
    if contents_of(registry).problems:  # its tool may be among those that are missing
        return
    for flag, globs in (("--allow", flags.allow), ("--deny", flags.deny), ("--ask", flags.ask)):
        for glob in globs or ():
            if flags.attach and "." in glob:  # it may name a member of the editor's own API
                continue
            catalog, rule = contents_of(registry).catalog(), Rule(glob, wide=flag != "--allow")
            if not any(rule.may_match(catalog.all_names(tool), tool) for tool in catalog):
                typer.echo(f"Warning: {flag} {glob} matches none of the {len(catalog)} tools.", err=True)


@contextlib.contextmanager
def open_sources(
    flags: SourceFlags, *, wait: bool = True
) -> Iterator[tuple[Registry, "TrackedEditor | None"]]:
    if flags.launch and not flags.attach:
        refuse("--launch needs --attach PROJECT_DIR")
    if flags.effect and not flags.mcp:
        refuse("--effect is for the tools of --mcp")
    built_in = flags.editor or not (flags.tools or flags.mcp or flags.attach)
    if not built_in and (flags.scene or flags.assets or getattr(flags, "out", None)):
        if flags.tools or flags.attach:
            refuse("--scene, --assets and --out are for the built-in editor: add --editor to offer that too")
        built_in = True
    editor = _open_editor(flags) if built_in else None
    registry = editor.registry if editor else _load_registry(flags.tools) if flags.tools else Registry()
    with contextlib.closing(registry):
        try:
            if editor and flags.tools:
                contents_of(registry).absorb(contents_of(_load_registry(flags.tools)))
            if flags.mcp:
                registry.add_source(open_servers(flags, wait=wait))
            if flags.attach:
                registry.add_source(attach(flags, wait=wait))
            if flags.scripts:
                registry.add_source(
                    _open_scripts(flags.scripts, writable=getattr(flags, "save_scripts", False))
                )
        except (OSError, ValueError) as error:
            refuse(error)
        yield registry, editor


def _open_scripts(folder: Path, writable: bool) -> Source:
    from hybrid import SavedScripts

    scripts = SavedScripts(folder, writable=writable)
    for problem in scripts.problems:
        typer.echo(f"Warning: {printable(problem)}", err=True)
    return scripts


def _open_editor(flags: SourceFlags) -> "TrackedEditor":
    from hybrid.editor import SceneError, TrackedEditor

    try:
        return TrackedEditor(flags.scene, assets=flags.assets)
    except SceneError as error:
        refuse(error)


def _load_registry(spec: str) -> Registry:
    """`spec` is a module's name or a file's path, with `:NAME` unless the module has just one registry."""
    place, _, name = spec.rpartition(":")
    if not place or not name.isidentifier():  # no name, or the colon of a Windows drive
        place, name = spec, ""
    try:
        with contextlib.redirect_stdout(sys.stderr):
            module = _import(place)
    except Exception as error:
        refuse(f"--tools: cannot load {place}: {type(error).__name__}: {error}")
    registries = {key: value for key, value in vars(module).items() if isinstance(value, Registry)}
    if not name and len(set(registries.values())) == 1:
        name = next(iter(registries))
    if name not in registries:
        choices = " or ".join(f"{place}:{key}" for key in registries)
        refuse(
            f"--tools: {spec} names no Registry. "
            + (f"Try {choices}." if choices else "The module has none.")
        )
    return registries[name]


def _import(place: str) -> ModuleType:
    if not place.endswith(".py"):
        sys.path.insert(0, os.getcwd())
        return importlib.import_module(place)
    path = Path(place).resolve()
    name = path.stem if path.stem not in sys.modules else f"_hybrid_tools_{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    sys.path.append(str(path.parent))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
