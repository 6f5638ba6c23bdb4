"""What a workspace is opened with. Each field is also a flag of the commands, and a key of `hybrid.toml`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal


class WorkspaceError(ValueError):
    """The options cannot be used. The message is for the user."""


@dataclass(frozen=True)
class Help:
    text: str
    metavar: str | None = None
    least: int | None = None


@dataclass(frozen=True)
class ProjectOptions:
    """Which project to work on."""

    project: Annotated[
        Path | None, Help("The project. By default the working folder, if it has a hybrid.toml.", "DIR")
    ] = None


@dataclass(frozen=True)
class SourceOptions(ProjectOptions):
    """Where the tools come from. With no `tools`, `mcp` or `attach`, from the built-in editor."""

    tools: Annotated[str | None, Help("Use a Registry from a module or a .py file.", "MODULE:REGISTRY")] = (
        None
    )
    mcp: Annotated[Path | None, Help("Use the tools of these MCP servers.", "CONFIG.json")] = None
    attach: Annotated[Path | None, Help("Use the editor that has this project open.", "PROJECT_DIR")] = None
    launch: Annotated[bool, Help("With --attach: start Godot, and end it afterwards.")] = False
    keep_open: Annotated[bool, Help("With --launch: leave Godot running for the next command.")] = False
    reload_seconds: Annotated[
        float | None, Help("How long to wait for an editor that is reloading.", "SECONDS", 0)
    ] = None
    stall_seconds: Annotated[
        float | None, Help("How long to wait for an editor that is busy.", "SECONDS", 0)
    ] = None
    autosave: Annotated[bool, Help("Godot: save the scenes that each script changes.")] = False
    editor: Annotated[bool, Help("Offer the built-in editor beside --tools, --mcp or --attach.")] = False
    scripts: Annotated[Path | None, Help("Offer the saved scripts in this folder.", "DIR")] = None
    save_scripts: Annotated[bool, Help("Let the model save scripts in the folder of --scripts.")] = False
    tests: Annotated[Path | None, Help("The folder of play-tests.", "DIR")] = None
    effect: Annotated[
        list[str] | None, Help("Say that these MCP tools are `read` or `irreversible`.", "GLOB=EFFECT")
    ] = None
    scene: Annotated[Path | None, Help("Built-in editor: open this .glb or .gltf scene.", "FILE")] = None
    assets: Annotated[list[Path] | None, Help("Built-in editor: a folder of models to place.", "DIR")] = None
    history: Annotated[bool, Help("Record each run, for `hybrid log`.")] = True


@dataclass(frozen=True)
class RunOptions(SourceOptions):
    """Also how scripts are run, and where their work goes."""

    out: Annotated[Path | None, Help("Built-in editor: save here, not over --scene.", "FILE")] = None
    timeout: Annotated[
        float | None,
        Help(
            "A script's time limit. By default 600, with 30 for one call and 30 for its own work.", "SECONDS"
        ),
    ] = None
    max_calls: Annotated[int, Help("The call limit of a script.", "N", 0)] = 10_000
    isolation: Annotated[Literal["inprocess", "process"], Help("Where Python runs.")] = "inprocess"
    allow: Annotated[list[str] | None, Help("Allow only these tools.", "GLOB")] = None
    deny: Annotated[list[str] | None, Help("Refuse these tools.", "GLOB")] = None
    ask: Annotated[list[str] | None, Help("Ask before calling these tools.", "GLOB")] = None
    csharp_allow: Annotated[list[str] | None, Help("Let C# use this namespace or type too.", "NAMESPACE")] = (
        None
    )
    review: Annotated[bool, Help("Ask before keeping what a script has changed.")] = False
    review_code: Annotated[bool, Help("Ask before code that a script has written is run or kept.")] = False
    require_tests: Annotated[bool, Help("Keep a script's changes only if the play-tests still pass.")] = False


@dataclass(frozen=True)
class ModeOptions(RunOptions):
    """Also how the tools are put before a model."""

    mode: Annotated[
        Literal["auto", "hybrid", "python", "csharp", "hybrid-eager", "json", "json-search", "skills"],
        Help("What the model is offered."),
    ] = "hybrid"
    pin: Annotated[list[str] | None, Help("Put these tools' definitions in the prompt.", "GLOB")] = None
    instructions: Annotated[str, Help("Add this to the prompt.", "TEXT")] = ""
