"""`hybrid agent`: let a model do a task."""

import contextlib
import json
import sys
from typing import Annotated

import typer

from hybrid.cli.errors import refuse
from hybrid.cli.flags import with_flags
from hybrid.workspace.options import ModeOptions

_INTERRUPTED = 130


@with_flags
def agent(
    flags: ModeOptions,
    task: Annotated[str, typer.Argument(help="What to do, in plain words.")],
    model: Annotated[
        str,
        typer.Option(metavar="PROVIDER:NAME", help="anthropic:NAME, or openai:NAME for any compatible API."),
    ],
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="The API's address.")] = None,
    max_turns: Annotated[int, typer.Option(metavar="N", min=1, help="Stop after this many replies.")] = 50,
    max_cost: Annotated[
        float | None, typer.Option(metavar="DOLLARS", help="Stop once this much is spent.")
    ] = None,
    max_tokens: Annotated[int | None, typer.Option(metavar="N", min=1, help="The longest reply.")] = None,
    prices: Annotated[
        str | None,
        typer.Option(
            metavar="IN,OUT", help="Dollars for a million tokens, or PROVIDER:NAME for that model's prices."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole transcript as JSON.")] = False,
) -> None:
    """Let a model do a task. Ctrl-C rolls back the script that is running, and keeps the earlier ones."""
    import asyncio

    from hybrid.agent.agent import Agent, loop_for
    from hybrid.agent.display import Display
    from hybrid.cli.recording import workspace_for

    display, interrupted = Display(stderr=as_json), False
    with (
        workspace_for("agent", flags) as workspace,
        contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout),
    ):
        try:
            made = Agent(
                workspace.executor,
                model,
                flags.mode,
                instructions=flags.instructions,
                base_url=base_url,
                max_turns=max_turns,
                max_cost=max_cost,
                max_tokens=max_tokens,
                pins=flags.pin or (),
                prices=prices,
            )
            loop = loop_for(made, task, display)
        except ValueError as error:
            refuse(error)
        try:
            asyncio.run(loop.run())
        except KeyboardInterrupt:
            interrupted = True
        if workspace.editor:
            display.line(f"Scene: {workspace.editor.changes()}")
    result = loop.result
    display.summary(result)
    if as_json:
        typer.echo(json.dumps(result.to_dict()))
    if not result.ok:
        typer.echo(result.message, err=True)
        raise typer.Exit(_INTERRUPTED if interrupted else 1)
