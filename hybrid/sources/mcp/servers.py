"""MCP servers as a source of tools."""

import asyncio
import atexit
import logging
import os
import secrets
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self, get_args

from hybrid.catalog.context import RunContext
from hybrid.catalog.source import Source, Transaction
from hybrid.catalog.tool import Effect, Tool
from hybrid.project.folder import PRIVATE_FOLDER
from hybrid.sources.mcp.config import parse_config, project_folder, read_config
from hybrid.sources.mcp.hooks import HookTransaction
from hybrid.sources.mcp.link import UpstreamLink
from hybrid.sources.mcp.profiles import own_settings
from hybrid.sources.mcp.resources import Resources
from hybrid.sources.mcp.shape_store import ShapeStore
from hybrid.sources.mcp.tools import ServerTools
from hybrid.sources.mcp.upstream import Upstream

_LINEAGE = "HYBRID_MCP_PARENTS"
_RELISTING_SECONDS = 2
_CLOSING_SECONDS = 15
_log = logging.getLogger("hybrid")


class McpServers(Source):
    """The tools of the servers in an `mcpServers` file, for `Registry.add_source`. It connects at once.

    Args:
        config: The file's path, or its content as a dict.
        effects: Globs of tools, or of `tool:action`, each with an effect that overrides the servers' own.
        startup_seconds: How long to wait for the servers. The tools of a later one appear when it is up.
        shapes: A file that keeps the learned shapes of results between starts. By default none is kept.

    Raises:
        ValueError: The file cannot be read, or is not such a file. A server that is down raises nothing.
    """

    def __init__(
        self,
        config: str | os.PathLike[str] | Mapping[str, Any],
        *,
        effects: Mapping[str, Effect] | None = None,
        startup_seconds: float = 15,
        shapes: str | os.PathLike[str] | None = None,
    ) -> None:
        self._effects = dict(effects or {})
        for glob, effect in self._effects.items():
            if effect not in get_args(Effect):
                raise ValueError(f"the effect of {glob!r} must be one of {get_args(Effect)}, not {effect!r}")
        self.mark = secrets.token_hex(8)
        self._upstreams: list[Upstream] = []
        self._unusable: list[str] = []
        self._prepare(config)
        self._loop = asyncio.new_event_loop()
        self._links = [UpstreamLink(upstream, self._loop) for upstream in self._upstreams]
        self._shapes = ShapeStore(None if shapes is None else Path(shapes))
        self._offers = [ServerTools(link, self._effects, self._shapes) for link in self._links]
        self._resources = Resources([], self._shapes)
        self._lists: list[object] = []
        self._tools: Sequence[Tool] = ()
        self._lock = threading.Lock()
        self._closing = asyncio.Event()
        self._closed = False
        self._thread = threading.Thread(target=self._keep_connected, name="hybrid-mcp", daemon=True)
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
        said = [f"{u.name}: {u.instructions.strip()}" for u in self._upstreams if u.instructions]
        return "\n".join([*self.problems, *said])

    def list_tools(self) -> Sequence[Tool]:
        deadline = time.monotonic() + _RELISTING_SECONDS
        for upstream in self._upstreams:
            if not upstream.listed.wait(max(0, deadline - time.monotonic())):
                upstream.listed.set()  # a slow server holds up one run, not every one
        with self._lock:
            lists: list[object] = [part for u in self._upstreams for part in (u.specs, u.resources)]
            if list(map(id, lists)) != list(map(id, self._lists)):
                self._lists = lists
                self._rebuild()
            return self._tools

    def describe(self, name: str, language: str) -> str:
        whole = any(name in offer.tools for offer in self._offers)
        tool, _, action = (name, "", "") if whole else name.partition(":")
        offers = [offer for offer in self._offers if tool in offer.tools]
        if not offers:
            return self._resources.describe(name, language)
        prefixes = [f"{offer.tools[tool].group}_" if len(offers) > 1 else "" for offer in offers]
        said = (o.describe(tool, action, language, p + tool) for o, p in zip(offers, prefixes, strict=True))
        return "\n".join(filter(None, said))

    def transactions(self, context: RunContext) -> Sequence[Transaction]:
        """A server that is still starting may turn out to have hooks."""
        links = [
            link for link in self._links if link.upstream.entry.hooks or not link.upstream.tried.is_set()
        ]
        context.data.update({link: HookTransaction(link, context) for link in links})
        return [context.data[link] for link in links]

    def close(self) -> None:
        """Disconnect, and end the servers' processes."""
        with self._lock:
            if self._closed:
                return
            self._closed = True
        atexit.unregister(self.close)
        for link in self._links:
            link.closed = True
        self._shapes.save()
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(_CLOSING_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def problems(self) -> list[str]:
        missing = [u for u in self._upstreams if u.problem and not u.specs]
        refused = [problem for offer in self._offers for problem in offer.refused]
        return [*self._unusable, *(f"{u.label} is unavailable: {u.problem}" for u in missing), *refused]

    @property
    def warnings(self) -> list[str]:
        self.list_tools()
        return [warning for offer in self._offers for warning in offer.warnings]

    @property
    def starting(self) -> bool:
        """Whether some server has neither answered nor failed yet."""
        return not all(upstream.tried.is_set() for upstream in self._upstreams)

    def _prepare(self, config: str | os.PathLike[str] | Mapping[str, Any]) -> None:
        lineage = os.environ.get(_LINEAGE, "").split(os.pathsep)
        if isinstance(config, Mapping):
            entries, folder, default_folder = parse_config(config), Path.cwd(), ""
        else:
            path = Path(config).expanduser().absolute()
            if os.path.realpath(path) in lineage:  # through a wrapper that hides the command
                raise ValueError(f"{path} starts Hybrid on that same file; disable that entry")
            entries, folder = read_config(path), project_folder(path)
            default_folder = str(folder) if path.parent.name == PRIVATE_FOLDER else ""
            lineage.append(os.path.realpath(path))
        for name, entry in entries.items():
            try:
                entry = entry.resolved(folder)
            except ValueError as error:
                self._unusable.append(f"The MCP server {name!r} is unavailable: {error}")
                _log.warning("%s", self._unusable[-1])
            else:
                entry.cwd = entry.cwd or default_folder
                entry.env = {**own_settings([name, entry.command, *entry.args]), **entry.env}
                entry.env[_LINEAGE] = os.pathsep.join(lineage)
                if entry.timeout_doubt:
                    _log.warning("The MCP server %r: %s", name, entry.timeout_doubt)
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

    def _rebuild(self) -> None:
        self._offers = [
            offer if offer.specs is link.upstream.specs else ServerTools(link, self._effects, self._shapes)
            for link, offer in zip(self._links, self._offers, strict=True)
        ]
        self._resources = Resources(self._links, self._shapes)
        tools = [tool for offer in self._offers for tool in offer.tools.values()]
        taken = {tool.name for tool in tools}
        self._tools = tools + [tool for tool in self._resources.tools() if tool.name not in taken]
