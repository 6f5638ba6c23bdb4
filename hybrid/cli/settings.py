"""Makes the keys of `hybrid.toml` the defaults of the options of the same names, in every command.

A key at the top of the file is for the commands that share the flags of `hybrid.cli.flags`. A key in a
table, such as `[agent]` or `[bench.run]`, is for that command alone.
"""

import difflib
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from hybrid.cli.errors import refuse
from hybrid.project.folder import PRIVATE_FOLDER, SERVERS_FILE, find_project
from hybrid.project.settings import SettingsError, SettingsFile

CommandPath = tuple[str, ...]
"""Such as `("bench", "run")`."""


def offer_project(group_or_command: object, option: Any) -> None:
    """Give `option`, which is `--project`, to the commands that have options but none of the shared flags."""
    option.expose_value = False
    for _, command in _commands(group_or_command):
        if _options(command) and all(parameter.name != "project" for parameter in command.params):
            command.params.append(option)


def apply_settings(context: typer.Context, named: Path | None) -> Path | None:
    """The callback of `--project`, which is read before any other option."""
    project = find_project(named)
    if project:
        try:
            context.default_map = defaults_for(context, project, context.command)
        except SettingsError as error:
            refuse(error)
    return project


def defaults_for(context: typer.Context, project: Path, command: object) -> dict[str, Any]:
    """What the project sets for `command`, by parameter. Any mistake in the file is a SettingsError."""
    if not project.is_dir():
        raise SettingsError(f"the project {project} is not a folder")
    commands = dict(_commands(context.find_root().command))
    file = SettingsFile(project)
    defaults: dict[CommandPath, dict[str, Any]] = defaultdict(dict)
    for table, key, value in sorted(_settings(file, file.values, commands), key=lambda found: len(found[0])):
        options = {path: _options(commands[path]) for path in _reached_by(table, commands)}
        if all(key not in known for known in options.values()):
            raise file.error([*table, key], _unknown_key(key, table, commands))
        for path, known in options.items():
            if option := known.get(key):
                try:
                    defaults[path][option.name] = _value(context, option, key, value, project)
                except ValueError as error:
                    raise file.error([*table, key], f"{key}: {error}") from None
    found = next(defaults[path] for path, candidate in commands.items() if candidate is command)
    if (moved := project / PRIVATE_FOLDER / SERVERS_FILE).is_file():
        found.setdefault("mcp", moved)
    return found


def _commands(command: object, path: CommandPath = ()) -> Iterator[tuple[CommandPath, TyperCommand]]:
    if isinstance(command, TyperGroup):
        for name, member in command.commands.items():
            yield from _commands(member, (*path, name))
    elif isinstance(command, TyperCommand):
        yield path, command


def _project_option(command: TyperCommand) -> TyperOption | None:
    """`init` and `doctor` have none of this kind, since they must work with a broken file."""
    options = (parameter for parameter in command.params if isinstance(parameter, TyperOption))
    return next((option for option in options if option.name == "project" and option.is_eager), None)


def _options(command: TyperCommand) -> dict[str, TyperOption]:
    return {
        flag.removeprefix("--"): option
        for option in command.params
        if isinstance(option, TyperOption) and option.name != "project"
        for flag in (*option.opts, *option.secondary_opts)
        if flag.startswith("--")
    }


def _reached_by(table: CommandPath, commands: Mapping[CommandPath, TyperCommand]) -> list[CommandPath]:
    return [
        path
        for path, command in commands.items()
        if (option := _project_option(command))
        and (path[: len(table)] == table if table else option.expose_value)
    ]


def _settings(
    file: SettingsFile,
    values: Mapping[str, Any],
    commands: Mapping[CommandPath, TyperCommand],
    table: CommandPath = (),
) -> Iterator[tuple[CommandPath, str, object]]:
    for key, value in values.items():
        if isinstance(value, dict) and _reached_by((*table, key), commands):
            yield from _settings(file, value, commands, (*table, key))
        elif isinstance(value, dict):
            names = [path[len(table)] for path in _reached_by(table, commands) if len(path) > len(table)]
            names += [path[0] for path in commands if not table and _reached_by(path, commands)]
            message = f"[{'.'.join((*table, key))}] is not a command that takes settings."
            raise file.error([*table, key], message + _did_you_mean(key, names))
        else:
            yield table, key, value


def _unknown_key(key: str, table: CommandPath, commands: Mapping[CommandPath, TyperCommand]) -> str:
    owners = [
        path for path, command in commands.items() if _project_option(command) and key in _options(command)
    ]
    if owners and not table:
        return f"{key!r} belongs under the heading [{'.'.join(owners[0])}]."
    if owners:
        return (
            f"`hybrid {' '.join(table)}` has no --{key}. A key for all commands goes above the first heading."
        )
    known = [name for path in _reached_by(table, commands) for name in _options(commands[path])]
    return (
        f"there is no key {key!r}.{_did_you_mean(key, known) or ' The keys are the flags, without the --.'}"
    )


def _value(context: typer.Context, option: TyperOption, key: str, value: object, project: Path) -> Any:
    """Checked as the flag's would be, and with its paths taken from the project. Raises ValueError."""
    if option.envvar:
        raise ValueError(f"this file is committed, so it holds no secret. Set {option.envvar} instead.")
    if isinstance(value, list) and not option.multiple:
        raise ValueError("give one value, not a list.")
    items = value if isinstance(value, list) else [value]
    if not option.is_flag and any(isinstance(item, bool) for item in items):
        raise ValueError("it takes a value, not true or false.")
    try:
        checked = option.process_value(context, items if option.multiple else value)
    except typer.BadParameter as error:
        choices = [str(choice) for choice in option.type_descriptor.choices or ()]
        complaint = error.message.removeprefix("Value error, ").partition(" for <class")[0].rstrip(".")
        raise ValueError(f"{complaint}.{_did_you_mean(str(value), choices)}") from None
    if f"--{key}" in option.secondary_opts:
        return not checked
    if option.name == "tools":
        return _registry_in(project, checked)
    return [_located(item, project) for item in checked] if option.multiple else _located(checked, project)


def _located(value: object, project: Path) -> object:
    """The file is shared between systems, so Windows's separator counts on all of them."""
    return project / Path(str(value).replace("\\", "/")).expanduser() if isinstance(value, Path) else value


def _registry_in(project: Path, spec: str) -> str:
    """`--tools` names a file or a module, and either is looked for in the project."""
    if spec.endswith(".py") or ".py:" in spec:
        return str(_located(Path(spec), project))
    if str(project) not in sys.path:
        sys.path.append(str(project))
    return spec


def _did_you_mean(word: str, candidates: Iterable[str]) -> str:
    near = difflib.get_close_matches(word.lower().replace("_", "-"), set(candidates), n=1)
    return f" Did you mean {near[0]!r}?" if near else ""
