"""Opens the sources that the options name."""

import contextlib
import importlib
import importlib.util
import logging
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import hybrid
from hybrid import Registry, Source
from hybrid.project.folder import private_folder
from hybrid.workspace.options import SourceOptions, WorkspaceError

if TYPE_CHECKING:
    from hybrid import Editor, History

Warn = Callable[[str], None]

_BRIEF_SECONDS = 2
_FULL_SECONDS = 15


@dataclass(frozen=True)
class Sources:
    registry: Registry
    editor: "Editor | None"


def log_warning(message: str) -> None:
    logging.getLogger("hybrid").warning("Warning: %s", message)


@contextlib.contextmanager
def open_sources(
    options: SourceOptions, *, wait: bool = True, history: "History | None" = None, warn: Warn = log_warning
) -> Iterator[Sources]:
    """Without `wait`, an editor or a server that is not ready joins later. Raises WorkspaceError."""
    if options.launch and not options.attach:
        raise WorkspaceError("--launch needs --attach PROJECT_DIR")
    if options.effect and not options.mcp:
        raise WorkspaceError("--effect is for the tools of --mcp")
    if options.save_scripts and not options.scripts:
        raise WorkspaceError("--save-scripts needs --scripts DIR, the folder in which to save them")
    with contextlib.ExitStack() as opened:
        try:
            editor = hybrid.Editor(options.scene, assets=options.assets) if _wants_editor(options) else None
            own = _load_registry(options.tools) if options.tools else None
            registry = editor.registry if editor else Registry() if own is None else own
            opened.callback(registry.close)
            if editor and own is not None:
                registry.include(own)
            if options.mcp:
                registry.add_source(_open_servers(options, options.mcp, wait))
            if options.attach:
                registry.add_source(_attach(options, options.attach, wait))
            if options.attach and history and (options.attach / "project.godot").is_file():
                from hybrid.history.tools import HistoryTools

                registry.add_source(HistoryTools(history))
            if options.scripts:
                registry.add_source(
                    scripts := hybrid.SavedScripts(options.scripts, writable=options.save_scripts)
                )
                for problem in scripts.problems:
                    warn(problem)
        except (OSError, ValueError) as error:
            raise WorkspaceError(str(error)) from error
        yield Sources(registry, editor)


def _wants_editor(options: SourceOptions) -> bool:
    if options.editor or not (options.tools or options.mcp or options.attach):
        return True
    implied = bool(options.scene or options.assets or getattr(options, "out", None))
    if implied and (options.tools or options.attach):
        raise WorkspaceError(
            "--scene, --assets and --out are for the built-in editor: add --editor to offer that too"
        )
    return implied


def _attach(options: SourceOptions, folder: Path, wait: bool) -> Source:
    waits = {"reload_seconds": options.reload_seconds, "stall_seconds": options.stall_seconds}
    given = {name: seconds for name, seconds in waits.items() if seconds is not None}
    return hybrid.AttachedEditor(
        folder,
        launch=options.launch,
        wait=wait,
        keep_open=options.keep_open,
        autosave=options.autosave,
        protected=[options.scripts] if options.scripts else [],
        **given,
    )


def _open_servers(options: SourceOptions, config: Path, wait: bool) -> Source:
    effects: Any = dict(rule.partition("=")[::2] for rule in options.effect or ())
    try:
        shapes = private_folder(options.project) / "shapes.json"
    except OSError:  # in a read-only project they are learned anew at each start
        shapes = None
    seconds = _FULL_SECONDS if wait else _BRIEF_SECONDS
    return hybrid.McpServers(config, effects=effects, startup_seconds=seconds, shapes=shapes)


def _load_registry(spec: str) -> Registry:
    """`spec` is a module's name or a file's path, with `:NAME` unless the module has just one registry."""
    place, _, name = spec.rpartition(":")
    if not place or not name.isidentifier():  # no name, or the colon of a Windows drive
        place, name = spec, ""
    try:
        with contextlib.redirect_stdout(sys.stderr):
            module = _import(place)
    except Exception as error:
        raise WorkspaceError(f"--tools: cannot load {place}: {type(error).__name__}: {error}") from error
    registries = {key: value for key, value in vars(module).items() if isinstance(value, Registry)}
    if not name and len(set(registries.values())) == 1:
        name = next(iter(registries))
    if name not in registries:
        choices = " or ".join(f"{place}:{key}" for key in registries)
        raise WorkspaceError(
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
