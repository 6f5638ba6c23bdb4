"""All that can be decided about a tool once a run, to keep it out of each call."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hybrid.catalog.errors import ArgumentError
from hybrid.catalog.tool import Tool
from hybrid.dispatch.arguments.validation import Validator, validator_for
from hybrid.dispatch.calling import Calling
from hybrid.dispatch.control import Control
from hybrid.dispatch.encoding import ResultEncoder
from hybrid.dispatch.journal import Target
from hybrid.dispatch.permissions import Permissions
from hybrid.dispatch.transactions import Transactions

DRY_RUN = "this is a dry run, and its effect could not be rolled back"


@dataclass(slots=True)
class Route:
    tool: Tool
    target: Target
    validate: Validator
    refusal: str | None
    asks_person: bool
    exclusive: bool
    """Whether its calls must not overlap others."""
    invoke: Callable[[dict[str, Any]], Any]
    encode: Callable[[Any], bytes]
    is_open: bool = False
    """Whether a valid call can go straight to the tool. The gate finds that out at the first call."""


class Routes:
    def __init__(
        self, run: Control, permissions: Permissions, calling: Calling, transactions: Transactions
    ) -> None:
        self.by_name: dict[str, Route] = {}
        self._by_action: dict[tuple[str, str], Route] = {}
        self._run = run
        self._permissions = permissions
        self._calling = calling
        self._transactions = transactions
        self._encoder = ResultEncoder(run.journal.images, run.note)

    def first(self, name: str) -> Route:
        """The route for a name that is not in `by_name` yet. Raises ArgumentError."""
        catalog = self._run.catalog
        if (tool := catalog.find(name)) is None:
            raise ArgumentError(catalog.unknown(name, self._permissions.offered(catalog)))
        return self.by_name.setdefault(name, self._route(tool, ""))

    def of_action(self, tool: Tool, raw: bytes) -> Route:
        key = tool.name, tool.action_in(json.loads(raw))
        return self._by_action.get(key) or self._by_action.setdefault(key, self._route(tool, key[1]))

    def _route(self, tool: Tool, action: str) -> Route:
        run, effect = self._run, tool.effect_of(action)
        covered = effect == "undoable" and not tool.delegates
        coverage = self._transactions.covering(run.catalog, tool, action) if covered else ()
        target = Target(
            tool.name, effect, action, coverage, tool.concurrent, tool.delegates, tool.sets_state, tool.source
        )
        refusal = self._permissions.refusal(run.catalog, tool, action)
        if not refusal and run.dry_run and target.irreversible:
            refusal = DRY_RUN
        supervision = self._permissions.supervision
        listed = bool(supervision.ask) and supervision.ask.matches(run.catalog.restricted_by(tool), action)
        listed = listed or tool.asking(action) in ("always", *["with code"] * supervision.review_code)
        return Route(
            tool,
            target,
            json.loads if refusal else validator_for(tool),
            refusal,
            listed or (supervision.review and target.irreversible),
            not (tool.concurrent or tool.delegates),
            self._calling.handler_of(tool),
            self._encoder.for_tool(tool),
        )
