"""Lets a model read on in a script's output that was cut, without running the script again."""

import json
import re

from hybrid.dispatch.report import SHOWN_CHARS
from hybrid.dispatch.result import RunResult, encodable

_PAGE_CHARS = 20_000


class Output:
    """Keeps the latest output that was cut. Its pages are named `output:1`, `output:2` and so on."""

    def __init__(self) -> None:
        self._pages: list[str] = []

    def keep(self, result: RunResult) -> str:
        """If the result's text leaves something out, the sentence that says how to read that."""
        value = (
            ""
            if result.value is None
            else json.dumps(result.value, ensure_ascii=False, separators=(",", ":"))
        )
        value = result.value if isinstance(result.value, str) and len(value) > SHOWN_CHARS else value
        long = [text for text in (result.stdout.rstrip("\n"), value) if len(text) > SHOWN_CHARS]
        if not long:
            return ""
        whole = encodable("\n".join(long))
        self._pages = [whole[start : start + _PAGE_CHARS] for start in range(0, len(whole), _PAGE_CHARS)]
        more = f', up to "output:{len(self._pages)}"' * (len(self._pages) > 1)
        return f'To read it whole: read_tools(names=["output:1"]){more}.'

    def page(self, name: str) -> str:
        found = re.fullmatch(r"output:([1-9]\d{0,3})", name)
        return self._pages[int(found[1]) - 1] if found and int(found[1]) <= len(self._pages) else ""
