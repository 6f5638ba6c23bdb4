"""The one place where an application's tools and transactions are declared."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, overload

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.definitions import definitions
from hybrid.catalog.merging import merge
from hybrid.catalog.names import python_function
from hybrid.catalog.rules import Rule
from hybrid.catalog.source import Hooks, Source, Transaction, as_transaction
from hybrid.catalog.tool import Effect, Tool, tool_from_schema

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class AddedTransaction:
    """The arguments of `add_transaction`. `transaction` is what was `given`, with all the members."""

    given: Hooks
    transaction: Transaction
    covers: Rule | None
    main_thread: bool | None
    source: Source | None


class Registry:
    """The tools that scripts can call. Iterate over it, or index it with any name of a tool."""

    def __init__(self) -> None:
        self.sources: list[Source] = []
        self.transactions: list[AddedTransaction] = []
        self._tools: dict[str, Tool] = {}  # by Python name, which is where clashes show
        self._listed: list[list[Tool]] = []
        self._catalog: Catalog | None = None
        self._lock = threading.Lock()

    @overload
    def tool(
        self,
        function: Function,
        /,
        *,
        name: str | None = None,
        effect: Effect = "irreversible",
        group: str = "",
        concurrent: bool = False,
        main_thread: bool = False,
        keywords: str = "",
        pinned: bool = False,
    ) -> Function: ...

    @overload
    def tool(
        self,
        /,
        *,
        name: str | None = None,
        effect: Effect = "irreversible",
        group: str = "",
        concurrent: bool = False,
        main_thread: bool = False,
        keywords: str = "",
        pinned: bool = False,
    ) -> Callable[[Function], Function]: ...

    def tool(
        self,
        function: Function | None = None,
        /,
        *,
        name: str | None = None,
        effect: Effect = "irreversible",
        group: str = "",
        concurrent: bool = False,
        main_thread: bool = False,
        keywords: str = "",
        pinned: bool = False,
    ) -> Function | Callable[[Function], Function]:
        """Register a typed function, sync or async. Use it as a decorator, bare or with options.

        Args:
            name: The tool's name, if not the function's.
            effect: "read", "undoable" (a transaction covers it) or "irreversible".
            group: The heading under which the model sees it listed.
            concurrent: Whether calls of it may overlap other calls.
            main_thread: Whether it must run on the application's main thread.
            keywords: More words to find it by. Only search reads them, so they cost no tokens.
            pinned: Whether the mode "auto" shows its definition from the start.
        """
        from hybrid.catalog.functions import tool_from_function

        def register(function: Function) -> Function:
            if not callable(function):
                raise TypeError(f"tool() takes a function, not {function!r}; to name a tool, pass name=")
            self.add_tool(
                tool_from_function(
                    function,
                    name=name,
                    effect=effect,
                    group=group,
                    concurrent=concurrent,
                    main_thread=main_thread,
                    keywords=keywords,
                    pinned=pinned,
                )
            )
            return function

        return register if function is None else register(function)

    def add_schema(
        self,
        spec: Mapping[str, Any],
        handler: Callable[..., Any],
        *,
        effect: Effect | None = None,
        group: str = "",
        concurrent: bool = False,
        main_thread: bool = False,
        pinned: bool = False,
        takes_context: bool = False,
    ) -> Tool:
        """Register one entry of an MCP `tools/list` reply. `handler` gets the arguments as a dict.

        The options are those of `tool`. Without `effect`, the entry's read-only hint decides.
        With `takes_context`, the handler also gets the `RunContext`, after the dict.
        """
        tool = tool_from_schema(
            spec,
            handler,
            effect=effect,
            group=group,
            concurrent=concurrent,
            main_thread=main_thread,
            pinned=pinned,
            takes_context=takes_context,
        )
        self.add_tool(tool)
        return tool

    def add_tool(self, tool: Tool) -> None:
        """Register a tool of another registry. Raises ValueError if its name is taken."""
        spelt = python_function(tool.name)
        with self._lock:
            if other := self._tools.get(spelt):
                if other.name == tool.name:
                    raise ValueError(f"a tool named {tool.name!r} is already registered")
                raise ValueError(
                    f"{tool.name!r} clashes with {other.name!r}: both would be {spelt} in Python"
                )
            self._tools[spelt] = tool
            self._catalog = None

    def add_source(self, source: Source) -> None:
        """Offer the tools of a `Source`, such as `McpServers` or an `AttachedEditor`. `close` closes it."""
        if not isinstance(source, Source):
            raise TypeError(f"a source must derive from hybrid.Source, which {source!r} does not")
        self.sources.append(source)

    def add_transaction(
        self,
        transaction: Hooks,
        *,
        main_thread: bool | None = None,
        covers: Iterable[str] | None = None,
        source: Source | None = None,
    ) -> None:
        """Have runs call `begin()`, and then `commit()` or `rollback()`, on `transaction`.

        Args:
            main_thread: Whether the three run on the main thread; by default, if an undoable tool does.
            covers: Globs of the tools whose undoable calls it takes back. It then begins at the first such
                call. By default it begins with every run, and is for all the tools that no other covers.
            source: The source that can revert and draw its change sets, if there is one.
        """
        rule = None if covers is None else Rule(covers, wide=False)
        added = AddedTransaction(transaction, as_transaction(transaction), rule, main_thread, source)
        if all(transaction is not known.given for known in self.transactions):
            self.transactions.append(added)

    def include(self, other: "Registry") -> None:
        """Take in the tools, sources and transactions of another. Raises ValueError if two tools clash."""
        for tool in other:
            if tool.source is None:
                self.add_tool(tool)
        self.sources += other.sources
        self.transactions += other.transactions

    def catalog(self) -> Catalog:
        """The tools as they are now. It is the same object for as long as they stay the same."""
        sources = self.sources.copy()
        listed = [list(source.list_tools()) for source in sources]
        with self._lock:
            if self._catalog is None or listed != self._listed:
                self._listed = listed
                pairs = zip(sources, listed, strict=True)
                foreign = [(source, tool) for source, tools in pairs for tool in tools]
                self._catalog = Catalog(merge(self._tools, foreign))
            return self._catalog

    @property
    def instructions(self) -> list[str]:
        """What each source adds to the prompt."""
        return [source.instructions for source in self.sources]

    @property
    def problems(self) -> list[str]:
        """Why some of the sources' tools are missing just now."""
        return [problem for source in self.sources for problem in source.problems]

    def describe(self, name: str, language: str = "python") -> str:
        """What the sources say of a name. Of a tool, or `tool:action`, only its own source is asked."""
        catalog = self.catalog()
        head, colon, action = (name, "", "") if catalog.find(name) else name.partition(":")
        tool = catalog.find(head)
        asked = [source for source in self.sources if not tool or tool.source is source]
        name = tool.original_name + colon + action if tool else name
        return "\n\n".join(filter(None, (source.describe(name, language) for source in asked)))

    def search(self, query: str, limit: int = 5) -> list[Tool]:
        """The tools that best match some plain words, best first."""
        return self.catalog().search(query)[: max(limit, 0)]

    def definitions(self, names: Iterable[str] | None = None, language: str = "python") -> str:
        """The definitions of the named tools (by default all) as "python", "csharp" or "json"."""
        catalog = self.catalog()
        wanted = catalog.tools if names is None else [names] if isinstance(names, str) else names
        return definitions(catalog, list(dict.fromkeys(self[name] for name in wanted)), language)

    def close(self) -> None:
        """Close the sources."""
        for source in self.sources:
            source.close()

    def __getitem__(self, name: str) -> Tool:
        catalog = self.catalog()
        if tool := catalog.find(name):
            return tool
        raise UnknownToolError(catalog.unknown(name))

    def __contains__(self, name: str) -> bool:
        return self.catalog().find(name) is not None

    def __iter__(self) -> Iterator[Tool]:
        return iter(self.catalog())

    def __len__(self) -> int:
        return len(self.catalog())


class UnknownToolError(KeyError, ValueError):
    def __str__(self) -> str:
        return str(self.args[0])
