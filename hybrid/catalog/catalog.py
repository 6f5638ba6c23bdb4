"""A fixed set of tools with its name table. A registry makes a new one whenever its tools change."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from hybrid.catalog import names
from hybrid.catalog.tool import Tool
from hybrid.catalog.types import Named, named_types, shape_of

if TYPE_CHECKING:
    from hybrid.catalog.search import SearchIndex

_RESERVED_TYPE_NAMES = ("Any", "Literal", "None", "True", "False", "Types", "Tools", "Task", "List", "Json")


class Catalog:
    def __init__(self, tools: Iterable[Tool]) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.python_names = {name: names.python_function(name) for name in self.tools}
        self.csharp_names = _csharp_names(self.tools)
        self._aliases = {
            alias: self.tools[name]
            for table in (self.csharp_names, self.python_names)
            for name, alias in table.items()
        } | self.tools

    def __iter__(self) -> Iterator[Tool]:
        return iter(self.tools.values())

    def __len__(self) -> int:
        return len(self.tools)

    def find(self, name: str) -> Tool | None:
        """The tool that has `name` on the wire, in Python or in C#."""
        return self._aliases.get(name) or self._aliases.get(name.removesuffix("Async"))

    def search(self, query: str) -> list[Tool]:
        """The tools that match some plain words, best first."""
        named = self.find(query.strip())
        ranked = [tool for tool in self.index.rank(query) if tool is not named]
        return [named, *ranked] if named else ranked

    def spellings(self, tool: Tool) -> tuple[str, str, str]:
        return tool.name, self.python_names[tool.name], self.csharp_names[tool.name]

    def all_names(self, tool: Tool) -> set[str]:
        """Also the names that it had before a clash gave it a prefix, which must not free it from a rule."""
        return {*self.spellings(tool), *names.spellings_of(tool.original_name)}

    def restricted_by(self, tool: Tool) -> set[str]:
        """The names through which a rule can deny it, or have it asked about."""
        return self.all_names(tool).union(*map(names.spellings_of, tool.counts_as))

    def unknown(self, name: str, among: Iterable[Tool] | None = None) -> str:
        """The message for a name that `find` does not know."""
        known = self.tools if among is None else [tool.name for tool in among]
        return f"There is no tool named {name!r}.{names.did_you_mean(name, known)}"

    @cached_property
    def type_names(self) -> dict[Named, str]:
        """A name for every record and shared choice. Those of the same shape get the same name."""
        used = {*_RESERVED_TYPE_NAMES, *self.python_names.values()}
        last_number: dict[str, int] = {}
        by_shape: dict[object, str] = {}
        table: dict[Named, str] = {}
        for named in types_used_by(self):
            shape = shape_of(named)
            if shape not in by_shape:
                name = title = names.pascal_case(named.title)
                while name in used:
                    last_number[title] = last_number.get(title, 1) + 1
                    name = f"{title}{last_number[title]}"
                used.add(name)
                by_shape[shape] = name
            table[named] = by_shape[shape]
        return table

    def declarations(self, tools: Iterable[Tool]) -> dict[str, Named]:
        """The types that must be declared beside `tools`, each once, by name."""
        declared: dict[str, Named] = {}
        for named in types_used_by(tools):
            declared.setdefault(self.type_names[named], named)
        return declared

    @cached_property
    def changes_on_main_thread(self) -> bool:
        """Whether some undoable tool must run on the main thread, and so its transaction too."""
        return any(tool.main_thread and tool.effect == "undoable" for tool in self)

    @cached_property
    def index(self) -> "SearchIndex":
        from hybrid.catalog.search import SearchIndex

        return SearchIndex(list(self))


def types_used_by(tools: Iterable[Tool]) -> Iterator[Named]:
    return named_types(type_ for tool in tools for type_ in (*(p.type for p in tool.parameters), tool.result))


def _csharp_names(wires: Iterable[str]) -> dict[str, str]:
    """Each tool takes two C# names, its own and its `Async` twin's. A later clash gains a trailing `_`."""
    used: set[str] = set()
    table: dict[str, str] = {}
    for wire in wires:
        name = names.csharp_method(wire)
        while name in used or name + "Async" in used:
            name += "_"
        used |= {name, name + "Async"}
        table[wire] = name
    return table
