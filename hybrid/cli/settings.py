"""Makes the keys of `hybrid.toml` the defaults of the options of the same names, in every command.

A key at the top of the file is for the commands that share the flags of `hybrid.cli.flags`. A key in a
table, such as `[agent]` or `[bench.run]`, is for that command alone.
"""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from hybrid.cli.errors import refuse
from hybrid.project.folder import find_project
from hybrid.project.settings import SettingsError, SettingsFile

CommandPath = tuple[str, ...]
"""Such as `("bench", "run")`."""
_Command = tuple[CommandPath, TyperCommand]
_MOST_FLAGS = ("serve",)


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
            context.default_map = defaults_for(context, project, _path_of(context))
        except SettingsError as error:
            refuse(error)
    return project


def defaults_for(context: typer.Context, project: Path, path: CommandPath) -> dict[str, Any]:
    """What the project sets for a command, by parameter. Any mistake in the file is a SettingsError."""
    file, root = SettingsFile(project), context.find_root().command
    defaults = file.implied
    for table, key, value in sorted(_settings(file, file.values, root), key=lambda found: len(found[0])):
        # Building a command takes time, so a key is checked against only one: this, or the first that has it.
        owners = (
            (owner, options[key])
            for start in (path, _MOST_FLAGS, ())
            for owner, command in _reached_by(table, root, start)
            if key in (options := _options(command))
        )
        owner, option = next(owners, ((), None))
        if option is None:
            raise file.error([*table, key], _unknown_key(key, table, root))
        try:
            checked = _value(context, option, key, value, file)
        except ValueError as error:
            raise file.error([*table, key], f"{key}: {error}") from None
        if owner == path:
            defaults[str(option.name)] = checked
    return defaults


def _path_of(context: Any) -> CommandPath:
    return (*_path_of(context.parent), context.info_name) if context.parent else ()


def _commands(command: object, path: CommandPath = (), start: CommandPath = ()) -> Iterator[_Command]:
    """Those whose paths begin with `start`."""
    if isinstance(command, TyperGroup):
        for name in command.commands:
            if start[len(path) : len(path) + 1] in ((), (name,)):
                yield from _commands(command.commands[name], (*path, name), start)
    elif isinstance(command, TyperCommand) and len(path) >= len(start):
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


def _reached_by(table: CommandPath, root: object, start: CommandPath = ()) -> Iterator[_Command]:
    for path, command in _commands(root, start=start or table):
        if (option := _project_option(command)) and (
            path[: len(table)] == table if table else option.expose_value
        ):
            yield path, command


def _settings(
    file: SettingsFile, values: Mapping[str, Any], root: object, table: CommandPath = ()
) -> Iterator[tuple[CommandPath, str, object]]:
    for key, value in values.items():
        if not isinstance(value, dict):
            yield table, key, value
        elif any(_reached_by((*table, key), root)):
            yield from _settings(file, value, root, (*table, key))
        else:
            paths = (path for path, command in _commands(root, start=table) if _project_option(command))
            names = [path[len(table)] for path in paths if len(path) > len(table)]
            message = f"[{'.'.join((*table, key))}] is not a command that takes settings."
            raise file.error([*table, key], message + _did_you_mean(key, names))


def _unknown_key(key: str, table: CommandPath, root: object) -> str:
    owners = [
        path for path, command in _commands(root) if _project_option(command) and key in _options(command)
    ]
    if owners and not table:
        return f"{key!r} belongs under the heading [{'.'.join(owners[0])}]."
    if owners:
        return (
            f"`hybrid {' '.join(table)}` has no --{key}. A key for all commands goes above the first heading."
        )
    known = [name for _, command in _reached_by(table, root) for name in _options(command)]
    return (
        f"there is no key {key!r}.{_did_you_mean(key, known) or ' The keys are the flags, without the --.'}"
    )


def _value(context: typer.Context, option: TyperOption, key: str, value: object, file: SettingsFile) -> Any:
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
        return file.locate_registry(checked)
    return [file.locate(item) for item in checked] if option.multiple else file.locate(checked)


def _did_you_mean(word: str, candidates: Iterable[str]) -> str:
    near = difflib.get_close_matches(word.lower().replace("_", "-"), set(candidates), n=1)
    return f" Did you mean {near[0]!r}?" if near else ""
