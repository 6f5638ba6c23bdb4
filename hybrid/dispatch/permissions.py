"""The owner's rules on which tools may be called, and on what must be approved first."""

from collections.abc import Awaitable, Callable, Collection, Iterable
from typing import Any

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.rules import Rule
from hybrid.catalog.tool import Tool
from hybrid.dispatch.questions import Supervision
from hybrid.dispatch.result import RunResult

Approve = Callable[[str, dict[str, Any]], bool | Awaitable[bool]]
Review = Callable[[RunResult], bool | Awaitable[bool]]

_DENIED = "it is on the deny list"
_NOT_ALLOWED = "it is not on the allow list"


class Permissions:
    def __init__(
        self,
        allow: Iterable[str] | None = None,
        deny: Iterable[str] | None = None,
        approve: Approve | None = None,
        review: Review | None = None,
        supervision: Supervision | None = None,
    ) -> None:
        if approve is not None and not callable(approve):
            raise TypeError(f"approve must be a function of a tool's name and arguments, not {approve!r}")
        if review is not None and not callable(review):
            raise TypeError(f"review must be a function of a RunResult, not {review!r}")
        self.allow = None if allow is None else Rule(allow, wide=False)
        self.deny = Rule(deny or (), wide=True)
        self.approve = approve
        self.review = review
        self.supervision = supervision or Supervision()

    def refusal(self, catalog: Catalog, tool: Tool, action: str = "") -> str | None:
        """Why this tool, or this action of it, may never be called. Deny wins."""
        if self.deny and self.deny.matches(catalog.restricted_by(tool), action):
            return _DENIED
        if self.allow is not None and not self.allow.matches(catalog.spellings(tool), action):
            return _NOT_ALLOWED
        return None

    def refusal_outside_catalog(self, names: Collection[str]) -> str | None:
        """`refusal`, for a direct call of an application's own API."""
        if self.deny.matches(names):
            return _DENIED
        return None if self.allow is None or self.allow.matches(names) else _NOT_ALLOWED

    def offers(self, catalog: Catalog, tool: Tool) -> bool:
        """Whether some call of it may be made, so that a model should know of it."""
        if not self.deny and self.allow is None:
            return True
        if tool.actions:
            return any(not self.refusal(catalog, tool, action) for action in tool.actions)
        if self.deny.matches(catalog.restricted_by(tool)):
            return False
        return self.allow is None or self.allow.may_match(catalog.spellings(tool), tool)

    def offered(self, catalog: Catalog) -> list[Tool]:
        return [tool for tool in catalog if self.offers(catalog, tool)]
