"""Gives a model much of a project in one answer, in as few tokens as will do."""

import itertools
import json
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.sources.attach.godot.looking import search
from hybrid.sources.attach.link import Link

_MOST_CHARS = 40_000
_MOST_NODES = 200
_MOST_MATCHES = 60
_MOST_ITEMS = 40
_LONGEST_WORD = 200
_LONGEST_TEXT = 4000
_OUTLINED = (".tscn", ".scn", ".tres", ".res")
_ID = "resource_id"
_UPRIGHT = {"x": [1, 0, 0], "y": [0, 1, 0], "z": [0, 0, 1]}

_json = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))


class Reading:
    def __init__(self, link: Link, context: RunContext) -> None:
        self._link, self._context = link, context
        self._whole: set[str] = set()
        """The files whose every line is in the answer."""
        self._listed: set[str] = set()
        """What a pattern has found, which is no folder."""
        self._map_of = cache(lambda folder: self._call("get_project_map", folder=folder))

    def read(self, wanted: Sequence[str], pattern: str) -> str:
        if not wanted:
            state = self._map_of("res://")
            wanted = ["res://", *filter(None, [state["open_scene"] or state["main_scene"]])]
        paths = list(dict.fromkeys(path for each in wanted for path in self._expanded(each)))
        sections, left_out, room = [], [], _MOST_CHARS
        for path in paths:
            section = f"## {path}\n{self._text(path)}" if room > 0 else ""
            if section and len(section) <= room:
                sections.append(section)
                room -= len(section)
            else:
                left_out.append(path)
                self._whole.discard(path)
                room -= _MOST_CHARS // 4  # or every file of a large project would be loaded
        if left_out:
            named = ", ".join(left_out[:_MOST_ITEMS]) + ", ..." * (len(left_out) > _MOST_ITEMS)
            sections.append(
                f"## Left out, to stay under {_MOST_CHARS:,} characters\n{named}\n"
                "Ask for fewer, or use read_file or get_node in a script."
            )
        if pattern:
            sections.append("\n".join(["## Search", *self._matches(pattern)]))
        return "\n".join(sections)

    def _expanded(self, wanted: str) -> list[str]:
        path = wanted if "://" in wanted else f"res://{wanted}"
        if "*" not in path and "?" not in path:
            return [path]
        glob = path.removeprefix("res://")
        found: list[str] = self._call("list_readable_files", name=glob if "/" not in glob else path)
        self._listed.update(found)
        return found or [path]

    def _text(self, path: str) -> str:
        """One wrong name should not cost the model all the rest."""
        try:
            if "*" in path or "?" in path:
                return "No file matches."
            if path.endswith("/") or (path not in self._listed and self._call("is_folder", path=path)):
                return "\n".join(_map(self._map_of(path)))
            if path.endswith(_OUTLINED):
                return self._outline(path)
            return self._file(path)
        except ToolError as error:
            return str(error)

    def _file(self, path: str) -> str:
        text: str = self._call("read_file", path=path)
        self._whole.add(path)
        return text.rstrip("\n")

    def _outline(self, path: str) -> str:
        try:
            outline = self._call("get_outline", path=path, most_nodes=_MOST_NODES)
        except ToolError as error:  # the text of a damaged scene shows what is wrong with it
            text = self._file(path)
            return f"{error} Its text is:\n{text}"
        shown: set[str] = set()
        lines = [_line(node, shown) for node in outline["nodes"]]
        if more := outline["total"] - len(lines):
            lines.append(f"... and {more} more nodes. See find_nodes.")
        return "\n".join(lines)

    def _matches(self, pattern: str) -> Iterator[str]:
        paths = [path for path in self._call("list_readable_files", name="") if path not in self._whole]
        found = search.matches(self._link.project, paths, pattern, True, self._context)
        shown = list(itertools.islice(found, _MOST_MATCHES))
        for path, group in itertools.groupby(shown, lambda match: match.path):
            yield path
            yield from (f" {match.line}: {match.text.strip()}" for match in group)
        if next(found, None):
            yield "... and more. See search_files."
        elif not shown:
            yield "No other file has it." if self._whole else "No file has it."

    def _call(self, tool: str, **arguments: Any) -> Any:
        return self._link.call(tool, arguments, self._context)


def _map(found: dict[str, Any]) -> Iterator[str]:
    for key, value in found.items():
        if value and isinstance(value, dict):
            yield f"{key}:"
            yield from (f" {name}: {about}" for name, about in value.items())
        elif value:
            yield f"{key}: {value}"


def _line(node: dict[str, Any], shown: set[str]) -> str:
    parts = [node["path"], f"({node['scene'] or node['type']})"]
    if node["path"] == "." and node["name"]:
        parts.append(f"named {node['name']}")
    values = node["properties"]
    if isinstance(place := values.get("transform"), dict) and place.get("basis") == _UPRIGHT:
        values = {"position": values.pop("transform")["origin"], **values}
    if values:
        parts.append(_short(values, shown))
    if node["groups"]:
        parts.append(f"in groups {', '.join(node['groups'])}")
    for options in node["connections"]:
        parts.append(f"{options.pop('signal_name')} -> {options.pop('target')}:{options.pop('method')}")
        if options:
            parts.append(_short(options, shown))
    return " ".join(parts)


def _short(value: Any, shown: set[str]) -> str:
    """Like JSON, with bare keys. What is long is cut, and a resource that was `shown` is only named."""
    if isinstance(value, dict):
        if "path" in value and isinstance(keys := value.get("keys"), list):  # an animation's track
            value = value | {"keys": [_as_pair(key) for key in keys]}
        if isinstance(name := value.get(_ID), str):
            value = {_ID: name} if name in shown else value
            shown.add(name)
        pairs = (
            f"{key if key.isidentifier() else _json(key)}:{_short(item, shown)}"
            for key, item in value.items()
        )
        return f"{{{','.join(pairs)}}}"
    if isinstance(value, list):
        more = [f"...{len(value) - _MOST_ITEMS} more"] if len(value) > _MOST_ITEMS else []
        return f"[{','.join([*(_short(item, shown) for item in value[:_MOST_ITEMS]), *more])}]"
    if isinstance(value, str):
        if " " not in value and len(value) > _LONGEST_WORD:  # cells and meshes, in base64
            return f"...{len(value)} characters"
        if len(value) > _LONGEST_TEXT:
            return f"{_json(value[:_LONGEST_TEXT])}...{len(value) - _LONGEST_TEXT} more"
    return _json(int(value) if isinstance(value, float) and value.is_integer() else value)


def _as_pair(key: Any) -> Any:
    return [key["time"], key["value"]] if isinstance(key, dict) and key.keys() == {"time", "value"} else key
