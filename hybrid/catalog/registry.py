"""The one place where an application's tools and transactions are declared."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar, overload

from hybrid.catalog.adapters import Hooks, Listing, as_source, as_transaction
from hybrid.catalog.contents import AddedTransaction, Contents
from hybrid.catalog.definitions import definitions
from hybrid.catalog.rules import Rule
from hybrid.catalog.tool import Effect, Tool, tool_from_schema

Function = TypeVar("Function", bound=Callable[..., Any])


class Registry:
    """The tools that scripts can call. Iterate over it, or index it with any name of a tool."""

    def __init__(self) -> None:
        self._contents = Contents()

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
            self._contents.add(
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
        self._contents.add(tool)
        return tool

    def add_source(self, source: Listing) -> None:
        """Offer the tools of a `Source`, such as `McpServers` or an `AttachedEditor`. `close` closes it."""
        self._contents.sources.append(as_source(source))

    def add_transaction(
        self, transaction: Hooks, *, main_thread: bool | None = None, covers: Iterable[str] | None = None
    ) -> None:
        """Have runs call `begin()`, and then `commit()` or `rollback()`, on `transaction`.

        Args:
            main_thread: Whether the three run on the main thread; by default, if an undoable tool does.
            covers: Globs of the tools whose undoable calls it takes back. It then begins at the first such
                call. By default it begins with every run, and is for all the tools that no other covers.
        """
        rule = None if covers is None else Rule(covers, wide=False)
        added = AddedTransaction(transaction, as_transaction(transaction), rule, main_thread)
        if all(transaction is not known.given for known in self._contents.transactions):
            self._contents.transactions.append(added)

    def search(self, query: str, limit: int = 5) -> list[Tool]:
        """The tools that best match some plain words, best first."""
        return self._contents.catalog().search(query)[: max(limit, 0)]

    def definitions(self, names: Iterable[str] | None = None, language: str = "python") -> str:
        """The definitions of the named tools (by default all) as "python", "csharp" or "json"."""
        catalog = self._contents.catalog()
        wanted = catalog.tools if names is None else [names] if isinstance(names, str) else names
        return definitions(catalog, list(dict.fromkeys(self[name] for name in wanted)), language)

    def close(self) -> None:
        """Close the sources."""
        for source in self._contents.sources:
            source.close()

    def __getitem__(self, name: str) -> Tool:
        catalog = self._contents.catalog()
        if tool := catalog.find(name):
            return tool
        raise UnknownToolError(catalog.unknown(name))

    def __contains__(self, name: str) -> bool:
        return self._contents.catalog().find(name) is not None

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._contents.catalog())

    def __len__(self) -> int:
        return len(self._contents.catalog())


def contents_of(registry: Registry) -> Contents:
    """The inside of a registry, for the rest of this package."""
    return registry._contents  # noqa: SLF001


class UnknownToolError(KeyError, ValueError):
    def __str__(self) -> str:
        return str(self.args[0])
