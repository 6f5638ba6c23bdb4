"""Keeps each client's variables apart."""

import re
from collections import OrderedDict, deque
from collections.abc import Callable
from dataclasses import dataclass, field

from mcp.server.session import ServerSession

from hybrid.dispatch.result import RunResult
from hybrid.present.presenter import Presenter
from hybrid.session import Session

_MOST_CLIENTS = 64
_MOST_REMEMBERED = 4096
_READS_STATE = re.compile(r"\bin state\b|\b[sS]tate\.(get|setdefault|Get|TryGet|Contains)")
_UNKNOWN_NAME = re.compile("NameError|KeyError|KeyNotFound|CS0103")
_EVICTED = "Your variables and state are gone: they were dropped to make room for other clients."
_RECONNECTED = "This is the first script on this connection. Variables and state of any earlier one are gone."


@dataclass
class Client:
    presenter: Presenter
    listener: ServerSession | None = None
    """Where to announce a change of tools, in the protocols that have sessions."""
    unheard: list[str] = field(default_factory=list)
    """What the client has missed, to be told with its next result."""
    has_run: bool = False

    def refresh(self) -> bool:
        """Returns whether the tools have changed. A client reads the instructions only when it connects."""
        earlier = set(self.presenter.prompt.splitlines())
        changed = self.presenter.refresh()
        said = "\n".join(self.presenter.session.contents.instructions).splitlines()
        if changed and (new := [line for line in said if line not in earlier]):
            self.unheard.append(
                "\n".join(["Since you connected, this has been added to the instructions:", *new])
            )
        return changed

    def note_first_script(self, code: str, result: RunResult) -> None:
        """Some clients connect anew for each call. A script that seems to expect earlier work is told so."""
        misses_a_name = result.error and not result.error.tool and _UNKNOWN_NAME.search(result.error.message)
        if not self.has_run and (misses_a_name or _READS_STATE.search(code)):
            self.unheard.append(_RECONNECTED)
        self.has_run = True


class Clients:
    """The key None is the session that was given. Every other key gets a sibling of it."""

    def __init__(self, session: Session, present: Callable[[Session], Presenter]) -> None:
        self._session, self._present = session, present
        self.first = Client(present(session))
        self._others: OrderedDict[str, Client] = OrderedDict()
        self._evicted: deque[str] = deque(maxlen=_MOST_REMEMBERED)

    def __getitem__(self, key: str | None) -> Client:
        if key is None:
            return self.first
        if key not in self._others:
            self._make_room()
            presenter = self._present(self._session.sibling())
            evicted = key in self._evicted
            self._others[key] = Client(presenter, unheard=[_EVICTED] * evicted, has_run=evicted)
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
            if self._others[idle[0]].has_run:
                self._evicted.append(idle[0])
            self.forget(idle[0])
