from collections.abc import Sequence

from hybrid.catalog.source import Source
from hybrid.catalog.tool import Tool
from hybrid.sources.attach.link import Link


class Looking(Source):
    def __init__(self, link: Link) -> None:
        self._link = link

    def list_tools(self) -> Sequence[Tool]:
        return ()
