"""The subcommands. Each is imported and built only when it is needed, so that the others cost nothing."""

import functools
import importlib
from collections.abc import Iterator, Mapping
from typing import Any

import typer
from typer.core import TyperGroup

_COMMANDS = {  # the module in `hybrid.cli` that defines it, and its line in `hybrid --help`
    "init": ("init", "Set a project up: its editor, hybrid.toml and your MCP clients."),
    "install": ("install", "Add Hybrid to a Godot or Unity project."),
    "demo": ("demo", "Build a village in Python and C#."),
    "run": ("run", "Run a script as one transaction."),
    "test": ("test", "Run the play-tests, and keep none of their changes."),
    "diff": ("diff", "Show what differs between two scene files."),
    "report": ("report", "Write a pull request's text, with pictures and play-tests."),
    "tools": ("tools", "List, search and show the tools."),
    "agent": ("agent", "Let a model do a task."),
    "serve": ("serve", "Be an MCP server that offers the tools to scripts."),
    "review": ("review", "Open the page on which you watch, approve, revert and save runs."),
    "log": ("history", "List the recorded runs, newest first."),
    "show": ("history", "Show one run: its script, its changes, its calls and its result."),
    "revert": ("history", "Take back one run's changes, and leave later work alone."),
    "save": ("history", "Save a run's script as a tool that other scripts can call."),
    "bench": ("bench", "Compare cost and success against JSON tool calling."),
    "doctor": ("doctor", "Check the project, its clients, its servers and its editor."),
}

plain_typer = functools.partial(
    typer.Typer, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)


class Commands(TyperGroup):
    def __init__(self, **arguments: Any) -> None:
        arguments["commands"] = _OnDemand()
        super().__init__(**arguments)

    def format_commands(self, ctx: object, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])


class _OnDemand(Mapping[str, object]):
    def __init__(self) -> None:
        self._build = functools.cache(_build)

    def __getitem__(self, name: str) -> object:
        return self._build(name)

    def __iter__(self) -> Iterator[str]:
        return iter(_COMMANDS)

    def __len__(self) -> int:
        return len(_COMMANDS)


def _build(name: str) -> object:
    from hybrid.cli.settings import offer_project

    defined, app = getattr(importlib.import_module(f"hybrid.cli.{_COMMANDS[name][0]}"), name), plain_typer()
    if isinstance(defined, typer.Typer):
        app.add_typer(defined, name=name)
    else:
        app.command(name)(defined)
    built = typer.main.get_group(app).commands[name]
    offer_project(built, _project_option())
    return built


@functools.cache
def _project_option() -> object:
    """Typer makes an option only as part of a command, so this builds one that has no other."""
    from hybrid.cli.flags import with_flags
    from hybrid.workspace.options import ProjectOptions

    app = plain_typer()

    @app.command()
    @with_flags
    def command(flags: ProjectOptions) -> None: ...

    (option,) = typer.main.get_command(app).params
    return option
