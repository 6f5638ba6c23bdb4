"""Turns a class of options into a command's flags."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args

from typer import Option

from hybrid.cli.errors import refuse
from hybrid.cli.settings import apply_settings
from hybrid.workspace.options import (
    Help,
    WorkspaceError,
)


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command one option for each field of the class of its `flags` parameter."""
    parameters = dict(inspect.signature(command, eval_str=True).parameters)
    kind = parameters.pop("flags").annotation
    shared = [
        inspect.Parameter(
            field.name, inspect.Parameter.KEYWORD_ONLY, default=field.default, annotation=_flag(field)
        )
        for field in dataclasses.fields(kind)
    ]

    @functools.wraps(command)
    def wrapper(**given: Any) -> None:
        try:
            command(flags=kind(**{option.name: given.pop(option.name) for option in shared}), **given)
        except WorkspaceError as error:
            refuse(error)

    wrapper.__signature__ = inspect.Signature([*parameters.values(), *shared])  # type: ignore[attr-defined]
    wrapper.__annotations__ = {p.name: p.annotation for p in (*parameters.values(), *shared)}
    return wrapper


def _flag(field: "dataclasses.Field[Any]") -> object:
    type_, about = get_args(field.type)
    if not isinstance(about, Help):
        return field.type
    more: dict[str, Any] = {"is_eager": True, "callback": apply_settings} if field.name == "project" else {}
    return Annotated[type_, Option(help=about.text, metavar=about.metavar, min=about.least, **more)]
