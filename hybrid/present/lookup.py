"""How a model finds tools: the index of names, and definitions on demand."""

from collections.abc import Callable, Sequence

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.definitions import definitions
from hybrid.catalog.names import did_you_mean
from hybrid.catalog.prose import one_line
from hybrid.catalog.tool import Tool
from hybrid.executor import Executor

INSTRUCTIONS = "instructions"
"""The name by which the prompt can be read."""

_MOST_INDEXED = 300
_MOST_FOUND = 5
_MOST_TOPICS = 20
_UNGROUPED = "general"


class Lookup:
    """The tools that an executor permits now, as `language` spells them, for a model that runs `scripts`.

    `texts` gives what else can be read by a name, or nothing.
    """

    def __init__(
        self, executor: Executor, language: str, scripts: Sequence[str], texts: Callable[[str], str]
    ) -> None:
        self._runners = [f"run_{each}" for each in scripts]
        self._texts = texts
        self._registry = executor.registry
        self._language = language
        self.catalog: Catalog = executor.registry.catalog()
        self.tools = executor.offered_tools()
        self._permitted = {tool.name for tool in self.tools}
        self.has_short_forms = language == "python" and any(tool.short_form for tool in self.tools)
        self._descriptions: dict[str, str] = {}
        self._groups: dict[str, list[Tool]] = {}
        for tool in self.tools:
            self._groups.setdefault(one_line(tool.group) or _UNGROUPED, []).append(tool)

    def spelling(self, tool: Tool) -> str:
        table = {"python": self.catalog.python_names, "csharp": self.catalog.csharp_names}
        return table[self._language][tool.name] if self._language in table else one_line(tool.name)

    def topics(self) -> str:
        """What the tools are for, which is all that a client that defers tools shows at first."""
        named = [group for group in self._groups if group != _UNGROUPED][:_MOST_TOPICS]
        return f" ({', '.join(named)})" if named else ""

    def index(self, room: int | None = None) -> str:
        """The names by group. Where they are too many, the groups, and as many whole names as fit `room`."""
        few = len(self.tools) <= _MOST_INDEXED
        if few and (room is None or len(self._all_names()) <= room):
            return self._all_names()
        sizes = ", ".join(f"{group} ({len(tools)})" for group, tools in self._groups.items())
        text = f"Not all tools are named here. Give a group's name to list its tools: {sizes}"
        if few:
            text = "\n".join([text, *map(self._listing, self._groups)])
        if room is None or len(text) <= room:
            return text
        return text[: room - len(" ...")].rpartition(" ")[0] + " ..."

    def find(self, names: Sequence[str], query: str) -> tuple[list[Tool], list[str]]:
        """The tools that were asked for, and a remark on each request that names none."""
        found, remarks = [], []
        for name in names:
            tool = self.catalog.find(name.removeprefix("Tools.").removeprefix("tools."))
            if tool and tool.name in self._permitted:
                found.append(tool)
            elif name in self._groups:
                remarks.append(self._listing(name))
            elif name in self._runners:
                remarks.append(f"Call {name} itself, with a script as `code`. {self.index()}")
            elif name == "read_tools" and self._runners:
                remarks.append("read_tools is the tool that you have just used.")
            elif not self._described(name):
                hint = did_you_mean(name, map(self.spelling, self.tools))
                remarks.append(f"There is no tool named {name!r}.{hint}")
        if query:
            matches, remark = self._search(query)
            found += matches
            remarks += [remark] if remark else []
        return list(dict.fromkeys(found)), remarks

    def _search(self, query: str) -> tuple[list[Tool], str]:
        """One shared word makes a match, so a query that is mostly about something else is told so."""
        matches = [tool for tool in self.catalog.search(query) if tool.name in self._permitted][:_MOST_FOUND]
        unknown, words = self.catalog.index.unheard_of(query)
        if not matches:
            return [], f"No tool matches {query!r}."
        if not unknown or self.catalog.find(query):
            return matches, ""
        missing = f"none mentions {' or '.join(unknown)}"
        if 2 * len(unknown) < words:
            return matches, f"These are the nearest tools, but {missing}."
        return [], f"No tool matches {query!r}: {missing}. Nearest: {' '.join(map(self.spelling, matches))}"

    def read(self, names: Sequence[str], query: str) -> tuple[bool, str]:
        """Whether anything was found, and the text for the model. Asking for nothing lists all names."""
        if not names and not query:
            return True, self._all_names()
        found, remarks = self.find(names, query)
        others = [name for name in names if not self.catalog.find(name) and name not in self._groups]
        described = list(filter(None, map(self._described, [*(tool.name for tool in found), *others])))
        shown = [*([self.definitions(found)] if found else []), *described]
        if found and f"run_{self._language}" in self._runners:
            remarks.append(self._next_step(found[0]))
        return bool(shown or {*self._groups, *self._runners} & set(names)), "\n\n".join([*shown, *remarks])

    def _next_step(self, tool: Tool) -> str:
        """A weak model takes a definition for the call's result, or copies it, unless it is shown a call."""
        required = [parameter.name for parameter in tool.parameters if parameter.required]
        if self._language == "python":
            comment, call = "#", f"({', '.join(f'{tool.python_parameters[name]}=...' for name in required)})"
        else:
            comment, call = (
                "//",
                f"({', '.join(f'{tool.csharp_parameters[name]}: ...' for name in required)});",
            )
        return (
            f"{comment} These are definitions, not results. The functions exist, so do not define them. "
            f'Call run_{self._language} like this: {{"code": "{self.spelling(tool)}{call}"}}'
        )

    def definitions(self, tools: Sequence[Tool]) -> str:
        return definitions(self.catalog, tools, self._language)

    def _described(self, name: str) -> str:
        """What the sources add about a tool, or say of another name, such as `tool:action` or a class."""
        tool = self.catalog.find(name) or self.catalog.find(name.partition(":")[0])
        if not tool and (text := self._texts(name)):
            return text
        if name not in self._descriptions:
            hidden = tool and tool.name not in self._permitted
            self._descriptions[name] = "" if hidden else self._registry.describe(name, self._language)
        return self._descriptions[name]

    def _all_names(self) -> str:
        return "\n".join(["Tools:", *map(self._listing, self._groups)]) if self.tools else "No tools yet."

    def _listing(self, group: str) -> str:
        entries = (
            self.spelling(tool) + tool.short_form * self.has_short_forms for tool in self._groups[group]
        )
        return f"{group}: {' '.join(entries)}"
