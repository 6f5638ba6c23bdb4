"""Playing the game, as a part of what Hybrid offers for Godot."""

import functools
from collections.abc import Sequence

from hybrid.catalog.source import Source
from hybrid.catalog.tool import Tool
from hybrid.sources.attach.godot.playing.tools import PlayTools
from hybrid.sources.attach.link import Link


class Playing(Source):
    def __init__(self, link: Link) -> None:
        self._link = link

    def list_tools(self) -> Sequence[Tool]:
        return self._tools

    @functools.cached_property
    def _tools(self) -> list[Tool]:
        return PlayTools(self._link).as_tools()
