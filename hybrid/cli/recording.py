"""The workspace of a command."""

from contextlib import AbstractContextManager

from hybrid.cli.errors import warn
from hybrid.workspace.options import RunOptions
from hybrid.workspace.workspace import Workspace, open_workspace


def workspace_for(command: str, options: RunOptions) -> AbstractContextManager[Workspace]:
    serves = command == "serve"
    return open_workspace(
        options,
        client=f"hybrid {command}",
        lasting=command in ("serve", "agent"),
        wait=not serves,
        asking="page" if serves else "terminal",
        warn=warn,
    )
