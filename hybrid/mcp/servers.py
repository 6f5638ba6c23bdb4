"""MCP servers as a source of tools."""

import asyncio
import atexit
import functools
import logging
import os
import secrets
import threading
import time
from collections.abc import Coroutine, Mapping, Sequence
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any, Self, TypeVar, get_args

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import OutcomeUnknownError, PartlyDoneError, ToolError
from hybrid.catalog.names import spellings_of
from hybrid.catalog.rules import Rule
from hybrid.catalog.source import Source
from hybrid.catalog.tool import Effect, Tool, tool_from_schema
from hybrid.dispatch.errors import Stopped, StoppedWaiting
from hybrid.mcp.config import parse_config, project_folder, read_config
from hybrid.mcp.results import unpack
from hybrid.mcp.upstream import Upstream

_LINEAGE = "HYBRID_MCP_PARENTS"
_RELISTING_SECONDS = 2
_CLOSING_SECONDS = 15
_LONGEST_INSTRUCTIONS = 2000
_THREAD = "hybrid-mcp"
_log = logging.getLogger("hybrid")

# The SDK logs a traceback for each stray line that a server prints, and then goes on unharmed.
logging.getLogger("mcp.client.stdio").addFilter(
    lambda record: not (record.threadName == _THREAD and record.exc_info) or "HYBRID_MCP_LOG" in os.environ
)

T = TypeVar("T")


class McpServers(Source):
    """The tools of the servers in an `mcpServers` file, for `Registry.add_source`. It connects at once.

    Args:
        config: The file's path, or its content as a dict.
        effects: Globs of tools' names, each with the effect that overrides the servers' hints.
        startup_seconds: How long to wait for the servers. The tools of a later one appear when it is up.

    Raises:
        ValueError: The file cannot be read, or is not such a file. A server that is down raises nothing.
    """

    def __init__(
        self,
        config: str | os.PathLike[str] | Mapping[str, Any],
        *,
        effects: Mapping[str, Effect] | None = None,
        startup_seconds: float = 15,
    ) -> None:
        self._effects = dict(effects or {})
        for glob, effect in self._effects.items():
            if effect not in get_args(Effect):
                raise ValueError(f"the effect of {glob!r} must be one of {get_args(Effect)}, not {effect!r}")
        self.mark = secrets.token_hex(8)
        self._upstreams: list[Upstream] = []
        self._unusable: list[str] = []
        self._prepare(config)
        self._specs: list[object] = []
        self._tools: Sequence[Tool] = ()
        self._lock = threading.Lock()
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._closed = False
        self._thread = threading.Thread(target=self._keep_connected, name=_THREAD, daemon=True)
        self._thread.start()
        atexit.register(self.close)
        deadline = time.monotonic() + startup_seconds
        for upstream in self._upstreams:
            if not upstream.tried.wait(max(0, deadline - time.monotonic())):
                _log.warning(
                    "%s has not answered in %g s. Going on without it.", upstream.label, startup_seconds
                )

    @property
    def instructions(self) -> str:
        """What the servers want a model to know, and which of them are missing."""
        said = [
            f"{u.name}: {u.instructions.strip()[:_LONGEST_INSTRUCTIONS]}"
            for u in self._upstreams
            if u.instructions
        ]
        return "\n".join([*self.problems, *said])

    def list_tools(self) -> Sequence[Tool]:
        deadline = time.monotonic() + _RELISTING_SECONDS
        for upstream in self._upstreams:
            if not upstream.listed.wait(max(0, deadline - time.monotonic())):
                upstream.listed.set()  # a slow server holds up one run, not every one
        with self._lock:
            specs = [upstream.specs for upstream in self._upstreams]
            if list(map(id, specs)) != list(map(id, self._specs)):
                self._specs = [*specs]
                pairs = zip(self._upstreams, specs, strict=True)
                self._tools = [
                    self._tool(u, spec) for u, own in pairs for spec in own if _is_offered(u, spec)
                ]
            return self._tools

    def close(self) -> None:
        """Disconnect, and end the servers' processes."""
        with self._lock:
            if self._closed:
                return
            self._closed = True
        atexit.unregister(self.close)
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(_CLOSING_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def problems(self) -> list[str]:
        missing = [u for u in self._upstreams if u.problem and not u.specs]
        return [*self._unusable, *(f"{u.label} is unavailable: {u.problem}" for u in missing)]

    def _prepare(self, config: str | os.PathLike[str] | Mapping[str, Any]) -> None:
        lineage = os.environ.get(_LINEAGE, "").split(os.pathsep)
        if isinstance(config, Mapping):
            entries, folder = parse_config(config), Path.cwd()
        else:
            path = Path(config).expanduser().absolute()
            if os.path.realpath(path) in lineage:  # through a wrapper that hides the command
                raise ValueError(f"{path} starts Hybrid on that same file; disable that entry")
            entries, folder = read_config(path), project_folder(path)
            lineage.append(os.path.realpath(path))
        for name, entry in entries.items():
            try:
                entry = entry.resolved(folder)
            except ValueError as error:
                self._unusable.append(f"The MCP server {name!r} is unavailable: {error}")
                _log.warning("%s", self._unusable[-1])
            else:
                entry.env[_LINEAGE] = os.pathsep.join(lineage)
                self._upstreams.append(Upstream(name, entry, self.mark))

    def _keep_connected(self) -> None:
        async def maintain_all() -> None:
            tasks = [asyncio.create_task(upstream.maintain()) for upstream in self._upstreams]
            await self._closing.wait()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(maintain_all())

    def _tool(self, upstream: Upstream, spec: dict[str, Any]) -> Tool:
        name = spec["name"]
        rules = [*self._effects.items(), *upstream.entry.effects.items()]
        names = (*spellings_of(name), f"{upstream.name}_{name}")
        chosen = next((effect for glob, effect in rules if Rule(glob, wide=True).matches(names)), None)
        reads = chosen == "read" if chosen else spec.get("annotations", {}).get("readOnlyHint") is True
        handler = functools.partial(self._call, upstream, name, not reads)
        return tool_from_schema(
            spec, handler, effect=chosen, group=upstream.name, concurrent=reads, takes_context=True
        )

    def _call(
        self, upstream: Upstream, name: str, changing: bool, arguments: dict[str, Any], run: RunContext
    ) -> Any:
        async def on_progress(progress: float, total: float | None, message: str | None) -> None:
            run.progress(f"{name}: {progress:g}{f' of {total:g}' if total else ''} {message or ''}".strip())

        if self._closed:
            raise ToolError(f"{upstream.label} has been closed.")
        if not upstream.is_connected and self._wait(upstream.connected(), run) is None:
            run.note(f"{upstream.label} was still being reconnected.")
            raise Stopped
        result = self._wait(upstream.call(name, arguments, on_progress, changing=changing), run)
        if result is None:
            error = upstream.unanswered(f"had not answered {name}, and was asked to cancel it", changing)
            run.note(str(error))
            raise error
        try:
            value, images = unpack(result, changing=changing)
        except ToolError as error:
            if changing and not isinstance(
                error, OutcomeUnknownError
            ):  # such as a batch that stopped halfway
                raise PartlyDoneError(str(error)) from None
            raise
        if value is None and images:
            return images[0] if len(images) == 1 else images
        for image in images:  # beside the value, which must keep its declared shape
            run.show(image)
        return value

    def _wait(self, work: Coroutine[Any, Any, T], run: RunContext) -> T | None:
        """None if the run was stopped first. The server is then told, and a late answer is dropped."""
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return run.wait(future)
        except (StoppedWaiting, CancelledError):
            return None if future.cancel() else future.result()


def _is_offered(upstream: Upstream, spec: dict[str, Any]) -> bool:
    name, entry = spec["name"], upstream.entry
    return (
        bool(name.strip())
        and name not in entry.excluded
        and (entry.included is None or name in entry.included)
    )
