"""Describes a framework's tool as `Registry.add_schema` wants it."""

import contextlib
import typing
from collections.abc import Mapping
from typing import Any

from pydantic import PydanticUserError, TypeAdapter


def spec_of(
    name: str,
    description: str | None,
    inputs: Mapping[str, Any],
    function: object,
    needs: Mapping[str, object],
) -> dict[str, Any]:
    """`needs` has what only the framework can give the tool. If any holds, this raises ValueError.

    The function's return annotation, if it has a JSON form, becomes the type of the result.
    """
    if lacking := [what for what, needed in needs.items() if needed]:
        raise ValueError(
            f"{name} cannot be called from a script, because it needs {' and '.join(lacking)}. "
            "Keep it among the agent's own tools."
        )
    spec = {"name": name, "description": description, "inputSchema": dict(inputs)}
    with contextlib.suppress(KeyError, NameError, TypeError, PydanticUserError):
        spec["outputSchema"] = TypeAdapter(typing.get_type_hints(function)["return"]).json_schema(
            mode="serialization"
        )
    return spec
