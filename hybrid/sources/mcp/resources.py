"""The resources of all the servers, as the two tools `list_resources` and `read_resource`."""

import glob
import re
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.catalog.names import did_you_mean
from hybrid.catalog.prose import one_line
from hybrid.catalog.tool import Tool, tool_from_schema
from hybrid.sources.mcp.connection import list_resources
from hybrid.sources.mcp.envelopes import Json
from hybrid.sources.mcp.link import UpstreamLink
from hybrid.sources.mcp.results import unpack_resource
from hybrid.sources.mcp.shape_store import ShapeStore, Subject
from hybrid.sources.mcp.shapes import render
from hybrid.sources.mcp.tools import delivered, digest, observed

READ, LIST = "read_resource", "list_resources"
_MOST_SHOWN = 60
_MOST_SEARCHED = 500
_VARIABLE = re.compile(r"\{[^{}]*\}")
_TEXT = {"type": "string"}
_ENTRY = {
    "title": "Resource",
    "type": "object",
    "properties": dict.fromkeys(("uri", "name", "description", "server"), _TEXT),
    "required": ["uri", "name", "description", "server"],
}


class Resources:
    """Made anew whenever a server's list changes. A template counts as a resource with `{...}` in its URI."""

    def __init__(self, links: Sequence[UpstreamLink], shapes: ShapeStore) -> None:
        self._shapes = shapes
        self._links = [link for link in links if link.upstream.resources and link.upstream.entry.offers(READ)]
        self._known = [(link, resource) for link in self._links for resource in link.upstream.resources]

    def tools(self) -> list[Tool]:
        if not self._known:
            return []
        words = " ".join(f"{r['name']} {_summary(r)}" for _, r in self._known[:_MOST_SEARCHED])
        shared: dict[str, Any] = {"effect": "read", "group": "resources", "concurrent": True}
        listing = {
            "name": LIST,
            "description": f"List what {READ} can read.",
            "inputSchema": {"type": "object", "properties": {}},
            "outputSchema": {
                "type": "object",
                "properties": {"result": {"type": "array", "items": _ENTRY}},
                "required": ["result"],
            },
        }
        server = {"server": _TEXT | {"description": "Needed only if several servers have the URI."}}
        parameters = {"uri": _TEXT} | (server if len(self._links) > 1 else {})
        reading = {
            "name": READ,
            "description": self._description(),
            "inputSchema": {"type": "object", "properties": parameters, "required": ["uri"]},
        }
        return [
            tool_from_schema(listing, self._list, takes_context=True, **shared),
            tool_from_schema(reading, self._read, takes_context=True, keywords=words, **shared),
        ]

    def describe(self, name: str, language: str) -> str:
        """For `read_resource`, the shapes seen so far. For a URI, all that is known of it."""
        lines = []
        for link, resource in self._known[:_MOST_SEARCHED] if name == READ else self._matching(name)[:1]:
            if name != READ:
                lines.append(
                    f"{resource['uri']} is read with {READ}. {resource.get('description', '')}".strip()
                )
            for shape in self._shapes.of_tool(_subject(link, resource)).values():
                lines.append(observed(resource["uri"], render(shape, language)))
        return "\n".join(lines)

    def _description(self) -> str:
        lines = [f"{r['uri']}: {_summary(r) or r['name']}" for _, r in self._known[:_MOST_SHOWN]]
        if (more := len(self._known) - _MOST_SHOWN) > 0:
            lines.append(f"{LIST} gives these and {more:,} more.")
        return "\n".join(["Read a resource. Put a value in place of each {...} in its URI.", "", *lines])

    def _list(self, _: object, run: RunContext) -> Json:
        entries = []
        for link in self._links:
            resources = link.upstream.resources
            if link.upstream.connection:  # asked again, since few servers announce a change
                with suppress(ToolError):
                    resources = link.request(run, LIST, list_resources)
            server = {"server": link.upstream.name}
            entries += [
                {key: r.get(key, "") for key in ("uri", "name", "description")} | server for r in resources
            ]
        return {"result": entries}

    def _read(self, arguments: Json, run: RunContext) -> Any:
        uri = arguments["uri"]
        link, resource = self._owner(uri, arguments.get("server"))
        try:
            result = link.request(run, READ, lambda client: client.read_resource(uri))
        except ToolError as error:
            hint = "" if resource else did_you_mean(uri, [known["uri"] for _, known in self._known])
            raise ToolError(f"{error}{hint}") from None
        unpacked = unpack_resource(result)
        if resource and isinstance(unpacked.value, dict | list):
            filled_in = set(uri.split("/")) - set(resource["uri"].split("/"))
            self._shapes.observe(_subject(link, resource), unpacked.value, list(filled_in))
        return delivered(unpacked, run)

    def _owner(self, uri: str, server: str | None) -> tuple[UpstreamLink, Json | None]:
        """A server may have resources that it does not list, so failing a match, the scheme decides."""
        links = [link for link in self._links if server in (None, link.upstream.name)]
        matching = [(link, resource) for link, resource in self._matching(uri) if link in links]
        scheme = uri.partition(":")[0] + ":"
        alike = [
            link for link, resource in self._known if link in links and resource["uri"].startswith(scheme)
        ]
        owners = list(dict.fromkeys([link for link, _ in matching] or alike or links))
        if len(owners) != 1:
            names = " or ".join(repr(link.upstream.name) for link in owners or self._links)
            raise ToolError(f"To read {uri}, say which server has it: give {names} as `server`.")
        return owners[0], matching[0][1] if matching else None

    def _matching(self, uri: str) -> list[tuple[UpstreamLink, Json]]:
        """Those with exactly this URI, or else the templates that fit it, the most specific first."""
        if exact := [known for known in self._known if known[1]["uri"] == uri]:
            return exact
        patterns = ((_VARIABLE.sub("*", glob.escape(r["uri"])), link, r) for link, r in self._known)
        fitting = sorted(
            (found for found in patterns if fnmatchcase(uri, found[0])), key=lambda f: -len(f[0])
        )
        return [(link, resource) for _, link, resource in fitting]


def _summary(resource: Json) -> str:
    first_paragraph = one_line(resource.get("description", "").partition("\n\n")[0])
    return first_paragraph.partition(". ")[0][:120]


def _subject(link: UpstreamLink, resource: Json) -> Subject:
    """A URI may be data, such as a file's name, so only its digest is kept."""
    return Subject(link.upstream.name, f"resource {digest(resource['uri'])}", "", digest(resource))
