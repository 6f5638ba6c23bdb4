"""Keeps each client's variables apart."""

from collections import OrderedDict
from dataclasses import dataclass, field

from mcp.server.session import ServerSession

from hybrid.agent.presenter import Presenter
from hybrid.session import Session

_MOST_CLIENTS = 64


@dataclass
class Client:
    presenter: Presenter
    listener: ServerSession | None = None
    """Where to announce a change of tools, in the protocols that have sessions."""
    unheard: list[str] = field(default_factory=list)
    """What the client has missed, to be told with its next result."""


class Clients:
    """The key None is the session that was given. Every other key gets a sibling of it."""

    def __init__(self, session: Session, mode: str, instructions: str) -> None:
        self._session, self._mode, self._instructions = session, mode, instructions
        self.first = Client(Presenter(session, mode, instructions=instructions))
        self._others: OrderedDict[str, Client] = OrderedDict()

    def __getitem__(self, key: str | None) -> Client:
        if key is None:
            return self.first
        if key not in self._others:
            self._make_room()
            presenter = Presenter(self._session.sibling(), self._mode, instructions=self._instructions)
            self._others[key] = Client(presenter)
        self._others.move_to_end(key)
        return self._others[key]

    def __contains__(self, key: str) -> bool:
        return key in self._others

    def all(self) -> list[Client]:
        return [self.first, *self._others.values()]

    def forget(self, key: str) -> None:
        if client := self._others.pop(key, None):
            client.presenter.session.close()

    def close(self) -> None:
        for key in list(self._others):
            self.forget(key)

    def _make_room(self) -> None:
        """Few clients say goodbye, so the one that has been idle longest goes."""
        idle = [key for key, client in self._others.items() if not client.presenter.session.jobs]
        if idle and len(self._others) >= _MOST_CLIENTS:
            self.forget(idle[0])
