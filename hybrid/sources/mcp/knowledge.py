"""Hybrid's own keys in a server's entry. A profile gives defaults for the same keys."""

import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, field_validator

from hybrid.catalog.tool import Effect


class HookCall(BaseModel):
    """One call of one of the server's tools. It has failed unless its result holds `expect`."""

    model_config = ConfigDict(extra="forbid")

    tool: str = Field(min_length=1)
    arguments: dict[str, Any] = {}
    expect: str = ""


class Hooks(BaseModel):
    """The calls that make a script one step of the editor's own undo."""

    model_config = ConfigDict(extra="forbid")

    begin: HookCall | None = None
    commit: HookCall | None = None
    rollback: HookCall
    enabled: bool = True
    not_covered: str = Field("files", alias="notCovered")


class Knowledge(BaseModel):
    effects: dict[str, Effect] = {}
    """Globs of tools and of `tool:action`. The first that matches decides."""
    transaction: Hooks | bool | None = None
    """In an entry, a truth value turns the profile's hooks on or off."""
    failures: list[re.Pattern[str]] = []
    runs_code: list[str] = Field([], alias="runsCode")
    excluded: list[str] = Field([], validation_alias=AliasChoices("disabledTools", "excludeTools"))
    included: list[str] | None = Field(None, alias="includeTools")

    @field_validator("transaction", mode="before")
    @classmethod
    def _read_hooks(cls, given: object) -> object:
        """Left to the union, a mistake in a hook would also be reported as "not a boolean"."""
        return given if isinstance(given, bool | str | None) else Hooks.model_validate(given)

    @field_validator("effects")
    @classmethod
    def _order_effects(cls, effects: dict[str, Effect]) -> dict[str, Effect]:
        return actions_first(effects)

    @property
    def hooks(self) -> Hooks | None:
        return self.transaction if isinstance(self.transaction, Hooks) and self.transaction.enabled else None

    def offers(self, tool: str) -> bool:
        return tool not in self.excluded and (self.included is None or tool in self.included)

    def over(self, profile: "Knowledge | None") -> Self:
        """These keys, with the profile's behind them."""
        if profile is None:
            return self
        hooks = profile.transaction if self.transaction is None else self.transaction
        if hooks is True and isinstance(profile.transaction, Hooks):
            hooks = profile.transaction.model_copy(update={"enabled": True})
        undoes = isinstance(hooks, Hooks) and hooks.enabled
        effects = {
            glob: "irreversible" if effect == "undoable" and not undoes else effect
            for glob, effect in profile.effects.items()
            if glob not in self.effects
        }
        merged = {
            "effects": self.effects | effects,
            "transaction": hooks,
            "failures": self.failures + profile.failures,
            "runs_code": self.runs_code + profile.runs_code,
            "excluded": self.excluded + [t for t in profile.excluded if t not in (self.included or ())],
        }
        return self.model_copy(update=merged)


def actions_first(effects: Mapping[str, Effect]) -> dict[str, Effect]:
    """A rule for some actions is the exception to a rule for their tool, wherever it was written."""
    return dict(sorted(effects.items(), key=lambda rule: ":" not in rule[0]))
