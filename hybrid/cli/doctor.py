"""`hybrid doctor`: check each link from a client to the editor, and say how to mend what is broken."""

import dataclasses
import json
import os
import platform
import shutil
import sys
import sysconfig
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer
from typer.core import TyperGroup

from hybrid.cli.flags import SourceFlags
from hybrid.cli.settings import defaults_for
from hybrid.project.folder import SETTINGS_FILE, find_project
from hybrid.project.settings import SettingsError
from hybrid.setup.clients import Client, command_of, known_clients, project_of
from hybrid.setup.starter import recognise

if TYPE_CHECKING:
    from hybrid.csharp.sdk.toolchain import Sdk

_PROCESSORS = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64", "arm64": "arm64", "win32": "x86"}


class Finding(NamedTuple):
    label: str
    text: object
    remedy: str = ""
    """Only a fault has one."""


def doctor(
    context: typer.Context,
    project: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="By default the working folder, if it has a hybrid.toml."),
    ] = None,
) -> None:
    """Check the project, its clients, its servers and its editor. Check, and set up, what C# needs."""
    faults = _report(_check_project(context, find_project(project)))
    csharp_faults = _report(_check_csharp())
    typer.echo(
        "C# is not ready. Python scripts work without it." if csharp_faults else "C# is ready.",
        err=bool(csharp_faults),
    )
    if faults:
        typer.echo(
            f"The project has {faults} {'fault' if faults == 1 else 'faults'}, marked above.", err=True
        )
    raise typer.Exit(1 if faults or csharp_faults else 0)


def _report(findings: Iterator[Finding]) -> int:
    """Returns the number of faults."""
    faults = 0
    for label, text, remedy in findings:
        if remedy:
            faults += 1
            typer.secho(f"{label:<14} FAULT: {text}\n{'':<14} {remedy}", err=True, fg="red")
        else:
            typer.echo(f"{label:<14} {text}")
    return faults


def _check_project(context: typer.Context, project: Path | None) -> Iterator[Finding]:
    if project is None:
        yield Finding("Project", f"none: there is no {SETTINGS_FILE} here. `hybrid init` sets one up.")
        return
    commands = context.find_root().command
    assert isinstance(commands, TyperGroup)
    settings = None
    try:
        settings = defaults_for(context, project, commands.commands["serve"])
        yield Finding("Project", project)
    except SettingsError as error:
        yield Finding("Project", error, "Correct that, and the servers and the editor can be checked.")
    for client in known_clients(project):
        if client.is_installed:
            yield from _check_client(client, project)
    if settings is not None:
        yield from _check_sources(project, settings)


def _check_client(client: Client, project: Path) -> Iterator[Finding]:
    from hybrid.setup.entries import servers_in
    from hybrid.setup.moving import editor_servers
    from hybrid.setup.plan import Plan, cause

    files, init, found = Plan(), f"`hybrid init --client {client.name}`", False
    for place in client.lists:
        try:
            listed = servers_in(files, place)
        except (OSError, ValueError) as error:
            yield Finding(client.title, f"{place.path}: {cause(error)}", "Correct that file.")
            continue
        for name, entry in listed.items():
            served, where = project_of(entry), f"{name!r} in {place.path}"
            if served is None or (served != project and place.is_global):
                continue
            found, program = True, command_of(entry)[0]
            if served != project:
                yield Finding(client.title, f"{where} is for {served}", f"Run {init} to point it here.")
            elif not (os.path.isabs(program) and shutil.which(program)):
                yield Finding(
                    client.title,
                    f"{where} starts {program}, which is not a program's full path",
                    f"Run {init}.",
                )
            elif entry.get("disabled") is True or entry.get("enabled") is False:
                yield Finding(client.title, f"{where} is switched off", "Switch it on in the client.")
            else:
                other = "" if program == sys.executable else f", from another installation: {program}"
                yield Finding(client.title, f"starts Hybrid as {where}{other}")
    if not found:
        yield Finding(client.title, f"has no entry for this project. {init} adds one.")
        return
    for server in editor_servers(files, client):
        if server.is_for(recognise(project)):
            yield Finding(
                client.title, f"also starts {server.name!r}, out of Hybrid's reach. {init} offers to move it."
            )


def _check_sources(project: Path, settings: dict[str, Any]) -> Iterator[Finding]:
    """Each source is opened alone, so that one fault does not hide the next."""
    names = {field.name for field in dataclasses.fields(SourceFlags)}
    flags = SourceFlags(project, **{name: value for name, value in settings.items() if name in names})
    nothing = SourceFlags(project)
    if flags.tools:
        yield from _check_source(
            "Own tools",
            dataclasses.replace(nothing, tools=flags.tools),
            f"Correct `tools` in {SETTINGS_FILE}, or that module.",
        )
    if flags.mcp:
        remedy = f"Correct its entry in {flags.mcp}, or start the editor that it needs."
        yield from _check_source(
            "Servers", dataclasses.replace(nothing, mcp=flags.mcp, effect=flags.effect), remedy
        )
    if flags.attach:
        yield from _check_editor_files(flags.attach.resolve())
        waiting = flags.reload_seconds if flags.launch else 1
        attached = dataclasses.replace(
            nothing, attach=flags.attach, launch=flags.launch, reload_seconds=waiting
        )
        yield from _check_source(
            "Editor", attached, "Open the project in its editor, and wait until it has loaded."
        )
    if flags.editor or flags.scene or flags.assets or not (flags.tools or flags.mcp or flags.attach):
        built_in = dataclasses.replace(nothing, scene=flags.scene, assets=flags.assets)
        yield from _check_source("Built-in", built_in, f"Correct `scene` and `assets` in {SETTINGS_FILE}.")


def _check_source(label: str, flags: SourceFlags, remedy: str) -> Iterator[Finding]:
    from hybrid.catalog.registry import contents_of
    from hybrid.cli.workspace import open_sources

    try:
        with open_sources(flags) as (registry, _):
            groups = Counter(tool.group for tool in registry)
            problems = [problem for source in contents_of(registry).sources for problem in source.problems]
    except typer.Exit:
        yield Finding(label, "it cannot be opened, for the reason above", remedy)
        return
    if groups or not problems:
        shares = ", ".join(f"{count} from {group}" for group, count in groups.items())
        yield Finding(label, f"{groups.total()} tools" + f": {shares}" * bool(flags.mcp and groups))
    for problem in problems:
        yield Finding(label, problem, remedy)


def _check_editor_files(project: Path) -> Iterator[Finding]:
    from hybrid.setup.addons import plan_addon
    from hybrid.setup.plan import Plan

    try:
        plan_addon(plan := Plan(), project, recognise(project))
    except (OSError, ValueError) as error:
        yield Finding("Editor", error, "Correct that file, and run `hybrid init`.")
    if plan.changes:
        fault = "Hybrid's add-on is missing, switched off, or of another version"
        yield Finding("Editor", fault, "Run `hybrid init`, and then reload the project.")


def _check_csharp() -> Iterator[Finding]:
    from hybrid.csharp.sdk import build, download, toolchain
    from hybrid.dispatch.errors import HostError

    yield Finding("Cache", toolchain.cache_dir())
    try:
        sdk = download.require_sdk()
        yield Finding(".NET SDK", f"{sdk.version} in {sdk.root}")
        yield (processor := _check_processor(sdk))
        if not processor.remedy:
            yield Finding("Host", build.build_host(sdk))
            yield from _check_snippets()
    except HostError as error:
        yield Finding("C#", error, "Then run `hybrid doctor` again.")


def _check_processor(sdk: "Sdk") -> Finding:
    """The runtime is loaded into a Python process, so both must be built for the same processor."""
    # On Windows, `machine` names the computer's processor even when Python is emulated.
    machine = sysconfig.get_platform().split("-")[-1] if os.name == "nt" else platform.machine()
    python = _PROCESSORS.get(machine, machine)
    manifest = (
        sdk.root / "shared/Microsoft.NETCore.App" / sdk.runtime_version / "Microsoft.NETCore.App.deps.json"
    )
    try:
        dotnet = json.loads(manifest.read_bytes())["runtimeTarget"]["name"].rpartition("-")[2]
    except (OSError, ValueError, KeyError):
        return Finding("Processor", f"{python} for Python; .NET does not say")
    if dotnet == python or machine not in _PROCESSORS:
        return Finding("Processor", f"{python} for Python, {dotnet} for .NET")
    remedy = f"Install the {python} .NET SDK and set HYBRID_DOTNET to it, or use a Python built for {dotnet}."
    return Finding("Processor", f"Python is built for {python}, but this .NET is for {dotnet}", remedy)


def _check_snippets() -> Iterator[Finding]:
    from hybrid.catalog.registry import Registry
    from hybrid.executor import Executor

    registry = Registry()
    registry.add_schema({"name": "ping", "inputSchema": {"type": "object"}}, lambda arguments: "pong")
    with Executor(registry) as executor:
        for label in ("First snippet", "Next snippet"):
            started = time.perf_counter()
            result = executor.run("return Ping();", language="csharp")
            if result.value != "pong":
                yield Finding(label, result.text, "Delete the cache folder, and run `hybrid doctor` again.")
                return
            yield Finding(label, f"{(time.perf_counter() - started) * 1000:.0f} ms, with one tool call")
