"""A source of one's own: a guest list with two tools, an undo and a line for the prompt."""

from hybrid import Changes, Executor, Registry, RunContext, Source, Tool, Transaction


class GuestList(Source, Transaction):
    instructions = "Guests are known by their first names."

    def __init__(self) -> None:
        self.guests: list[str] = []
        self._tools = Registry()
        self._tools.tool(self.invite, effect="undoable", group="party")
        self._tools.tool(self.list_guests, effect="read", group="party")

    def invite(self, name: str) -> None:
        """Add a guest to the list."""
        self.guests.append(name)

    def list_guests(self) -> list[str]:
        """Everyone who is invited."""
        return self.guests

    def list_tools(self) -> list[Tool]:
        return list(self._tools)

    def transactions(self, context: RunContext) -> list[Transaction]:
        return [self]

    def begin(self) -> None:
        self._before = len(self.guests)

    def commit(self) -> None:
        """The list already is as it should be."""

    def rollback(self) -> None:
        del self.guests[self._before :]

    def changes(self) -> Changes:
        return Changes(added=self.guests[self._before :])


registry = Registry()
registry.add_source(party := GuestList())

if __name__ == "__main__":
    with Executor(registry) as executor:
        print(executor.run("invite('Knight'); invite('Dragon'); 1 / 0").text)
        print(executor.run("invite('Knight'); list_guests()").text)
