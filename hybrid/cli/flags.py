"""The flags that several commands share."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from hybrid.cli.settings import apply_settings


@dataclass(frozen=True)
class ProjectFlags:
    """Which project a command works on."""

    project: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="The project. By default the working folder, if it has a hybrid.toml.",
            is_eager=True,
            callback=apply_settings,
        ),
    ] = None


@dataclass(frozen=True)
class SourceFlags(ProjectFlags):
    """Where the tools come from. With no `tools`, `mcp` or `attach`, from the built-in editor."""

    tools: Annotated[
        str | None, Option(metavar="MODULE:REGISTRY", help="Use a Registry from a module or a .py file.")
    ] = None
    mcp: Annotated[Path | None, Option(metavar="CONFIG.json", help="Use the tools of these MCP servers.")] = (
        None
    )
    attach: Annotated[
        Path | None, Option(metavar="PROJECT_DIR", help="Use the editor that has this project open.")
    ] = None
    launch: Annotated[bool, Option(help="With --attach: start Godot, and end it afterwards.")] = False
    reload_seconds: Annotated[
        float | None,
        Option(metavar="SECONDS", min=0, help="How long to wait for an editor that is reloading."),
    ] = None
    stall_seconds: Annotated[
        float | None, Option(metavar="SECONDS", min=0, help="How long to wait for an editor that is busy.")
    ] = None
    editor: Annotated[bool, Option(help="Offer the built-in editor beside --tools, --mcp or --attach.")] = (
        False
    )
    scripts: Annotated[Path | None, Option(metavar="DIR", help="Offer the saved scripts in this folder.")] = (
        None
    )
    effect: Annotated[
        list[str] | None,
        Option(metavar="GLOB=EFFECT", help="Say that these MCP tools are `read` or `irreversible`."),
    ] = None
    scene: Annotated[
        Path | None, Option(metavar="FILE", help="Built-in editor: open this .glb or .gltf scene.")
    ] = None
    assets: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Built-in editor: a folder of models to place.")
    ] = None


@dataclass(frozen=True)
class RunFlags(SourceFlags):
    """Also how scripts are run, and where their work goes."""

    out: Annotated[
        Path | None, Option(metavar="FILE", help="Built-in editor: save here, not over --scene.")
    ] = None
    timeout: Annotated[
        float | None,
        Option(
            metavar="SECONDS",
            help="A script's time limit. By default 600, with 30 for one call and 30 for its own work.",
        ),
    ] = None
    max_calls: Annotated[int, Option(metavar="N", min=0, help="The call limit of a script.")] = 10_000
    isolation: Annotated[Literal["inprocess", "process"], Option(help="Where Python runs.")] = "inprocess"
    allow: Annotated[list[str] | None, Option(metavar="GLOB", help="Allow only these tools.")] = None
    deny: Annotated[list[str] | None, Option(metavar="GLOB", help="Refuse these tools.")] = None
    ask: Annotated[list[str] | None, Option(metavar="GLOB", help="Ask before calling these tools.")] = None
    csharp_allow: Annotated[
        list[str] | None, Option(metavar="NAMESPACE", help="Let C# use this namespace or type too.")
    ] = None
    review: Annotated[bool, Option(help="Ask before keeping what a script has changed.")] = False
    history: Annotated[bool, Option(help="Record each run, for `hybrid log`.")] = True
    save_scripts: Annotated[bool, Option(help="Let the model save scripts in the folder of --scripts.")] = (
        False
    )


@dataclass(frozen=True)
class ModeFlags(RunFlags):
    """Also how the tools are put before a model."""

    mode: Annotated[
        Literal["auto", "hybrid", "python", "csharp", "hybrid-eager", "json", "json-search", "skills"],
        Option(help="What the model is offered."),
    ] = "hybrid"
    pin: Annotated[
        list[str] | None, Option(metavar="GLOB", help="Put these tools' definitions in the prompt.")
    ] = None
    instructions: Annotated[str, Option(metavar="TEXT", help="Add this to the prompt.")] = ""


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command one option for each field of the class of its `flags` parameter."""
    parameters = dict(inspect.signature(command, eval_str=True).parameters)
    kind = parameters.pop("flags").annotation
    shared = [
        inspect.Parameter(
            field.name, inspect.Parameter.KEYWORD_ONLY, default=field.default, annotation=field.type
        )
        for field in dataclasses.fields(kind)
    ]

    @functools.wraps(command)
    def wrapper(**given: Any) -> None:
        command(flags=kind(**{option.name: given.pop(option.name) for option in shared}), **given)

    wrapper.__signature__ = inspect.Signature([*parameters.values(), *shared])  # type: ignore[attr-defined]
    wrapper.__annotations__ = {p.name: p.annotation for p in (*parameters.values(), *shared)}
    return wrapper
