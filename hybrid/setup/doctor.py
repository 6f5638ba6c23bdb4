"""Checks each link from a client to the editor, and says how to mend what is broken."""

import json
import os
import platform
import shutil
import sys
import sysconfig
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hybrid.catalog.registry import Registry
from hybrid.csharp.sdk import build, download, toolchain
from hybrid.csharp.sdk.toolchain import Sdk
from hybrid.dispatch.errors import HostError
from hybrid.executor import Executor
from hybrid.project.folder import SETTINGS_FILE
from hybrid.setup.addons import plan_addon
from hybrid.setup.clients import Client, command_of, known_clients
from hybrid.setup.entries import ONLY_HERE, OwnEntry, own_entries
from hybrid.setup.git import Repository
from hybrid.setup.moving import editor_servers
from hybrid.setup.plan import Plan, cause
from hybrid.setup.starter import recognise
from hybrid.sources.attach.godot import installation
from hybrid.sources.attach.godot.launcher import load_error
from hybrid.sources.attach.godot.program import find_program
from hybrid.sources.attach.handshake import ENDPOINT_FILE
from hybrid.workspace.options import SourceOptions, WorkspaceError
from hybrid.workspace.sources import open_sources

_PROCESSORS = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64", "arm64": "arm64", "win32": "x86"}


class Finding(NamedTuple):
    label: str
    text: object
    remedy: str = ""
    """Only a fault has one."""


def check_clients(project: Path) -> Iterator[Finding]:
    repository = Repository(project)
    for client in known_clients(project):
        if client.is_installed:
            yield from _check_client(client, project, repository)


def _check_client(client: Client, project: Path, repository: Repository) -> Iterator[Finding]:
    files, init = Plan(), f"`hybrid init --client {client.name}`"
    entries: list[OwnEntry] = []
    unreadable: dict[Path, str] = {}
    for place in client.lists:
        try:
            entries += own_entries(files, place)
        except (OSError, ValueError) as error:
            unreadable[place.path] = cause(error)
    for path, reason in unreadable.items():
        yield Finding(client.title, f"{path}: {reason}", "Correct that file.")
    for own in entries:
        where, (program, *words) = f"{own.name!r} in {own.place.path}", command_of(own.entry)
        if repository.shares(own.place.path):
            fault = f"{where} holds one machine's paths, and git tracks that file"
            yield Finding(client.title, fault, f"Run {init} to move the entry, and commit the change.")
        elif own.project != project and own.place.path.is_relative_to(project):
            yield Finding(client.title, f"{where} is for {own.project}", f"Run {init} to point it here.")
        elif own.project != project:
            if ONLY_HERE not in words and not client.lists[0].is_global:
                yield Finding(client.title, f"also offers {where}, which works on {own.project}")
        elif not (os.path.isabs(program) and shutil.which(program)):
            fault = f"{where} starts {program}, which is not a program's full path"
            yield Finding(client.title, fault, f"Run {init}.")
        elif own.entry.get("disabled") is True or own.entry.get("enabled") is False:
            yield Finding(client.title, f"{where} is switched off", "Switch it on in the client.")
        else:
            other = "" if program == sys.executable else f", from another installation: {program}"
            yield Finding(client.title, f"starts Hybrid as {where}{other}")
    if all(own.project != project for own in entries):
        yield Finding(client.title, f"has no entry for this project. {init} adds one.")
        return
    for server in editor_servers(files, client):
        if server.is_for(recognise(project)):
            yield Finding(client.title, f"also lists {server.name!r}, out of Hybrid's reach. See {init}.")


def check_sources(options: SourceOptions) -> Iterator[Finding]:
    """Each source is opened alone, so that one fault does not hide the next."""
    nothing = SourceOptions(options.project)
    if options.tools:
        remedy = f"Correct `tools` in {SETTINGS_FILE}, or that module."
        yield from _check_source("Own tools", replace(nothing, tools=options.tools), remedy)
    if options.mcp:
        remedy = f"Correct its entry in {options.mcp}, or start the editor that it needs."
        yield from _check_source("Servers", replace(nothing, mcp=options.mcp, effect=options.effect), remedy)
    if options.attach:
        yield from _check_editor(options, options.attach.resolve())
    if (
        options.editor
        or options.scene
        or options.assets
        or not (options.tools or options.mcp or options.attach)
    ):
        built_in = replace(nothing, scene=options.scene, assets=options.assets)
        yield from _check_source("Built-in", built_in, f"Correct `scene` and `assets` in {SETTINGS_FILE}.")


def _check_source(label: str, options: SourceOptions, remedy: str) -> Iterator[Finding]:
    try:
        with open_sources(options) as sources:
            groups = Counter(tool.group for tool in sources.registry)
            problems = list(sources.registry.problems)
            warnings = [warning for source in sources.registry.sources for warning in source.warnings]
    except WorkspaceError as error:
        yield Finding(label, error, remedy)
        return
    if groups or not problems:
        shares = ", ".join(f"{count} from {group}" for group, count in groups.items())
        yield Finding(label, f"{groups.total()} tools" + f": {shares}" * bool(options.mcp and groups))
    yield from (Finding(label, problem, remedy) for problem in problems)
    yield from (Finding(label, f"Warning: {warning}") for warning in warnings)


def _check_editor(options: SourceOptions, folder: Path) -> Iterator[Finding]:
    kind = recognise(folder)
    try:
        plan_addon(plan := Plan(), folder, kind)
    except (OSError, ValueError) as error:
        yield Finding("Editor", error, "Correct that file, and run `hybrid init`.")
        return
    if plan.changes:
        fault = "Hybrid's add-on is missing, switched off, or of another version"
        yield Finding("Editor", fault, "Run `hybrid init`, and then reload the project.")
    if kind == "godot" and installation.is_installed(folder):
        yield from _check_godot(folder)
    if kind == "godot" and not (options.launch or (folder / ENDPOINT_FILE).exists()):
        yield Finding("Editor", "is not running. Open the project in Godot, or give a command --launch.")
        return
    waiting = options.reload_seconds if options.launch else 1
    attached = SourceOptions(options.project, attach=folder, launch=options.launch, reload_seconds=waiting)
    yield from _check_source(
        "Editor", attached, "Open the project in its editor, and wait until it has loaded."
    )


def _check_godot(folder: Path) -> Iterator[Finding]:
    """An editor in which the plug-in has failed to load looks just like one that is closed."""
    if problem := installation.version_problem(folder):
        yield Finding("Godot", problem, "Then run `hybrid doctor` again.")
        return
    try:
        program, error = find_program(), load_error(folder)
    except OSError as missing:
        yield Finding("Godot", f"{missing} Only --launch, and a check that the plug-in compiles, need it.")
        return
    if error:
        remedy = "Run `hybrid init` to restore the plug-in, and use Godot 4.5 or later."
        yield Finding("Godot", f"{program} cannot load Hybrid's plug-in:\n{error}", remedy)
    else:
        yield Finding("Godot", f"{program} compiles Hybrid's plug-in")


def check_csharp() -> Iterator[Finding]:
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


def _check_processor(sdk: Sdk) -> Finding:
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
