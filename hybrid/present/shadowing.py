"""Notices a script that defines a tool for itself, as weak models do once they have read its definition."""

import re
from collections.abc import Sequence

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.tool import Tool

_PYTHON = re.compile(r"^(?:async +)?def +(\w+)", re.MULTILINE)
_CSHARP = re.compile(r"[\w>\]?] (?<!\bnew )(\w+) ?\((?:[^()]|\([^()]*\))*\)\s*(?:\{|=>)")


def hidden_tools(code: str, language: str, catalog: Catalog, offered: Sequence[Tool]) -> list[str]:
    """A warning for each tool that the script has hidden behind a function of its own."""
    pattern, spelt, holder = (
        (_CSHARP, catalog.csharp_names, "Tools")
        if language == "csharp"
        else (_PYTHON, catalog.python_names, "tools")
    )
    return [
        f"Warning: the script defines its own {name}, which is not the tool. The tool exists already: "
        f"call it as {holder}.{name}(...), with no definition."
        for name in dict.fromkeys(pattern.findall(code))
        if (tool := catalog.find(name)) and spelt[tool.name] == name and tool in offered
    ]
