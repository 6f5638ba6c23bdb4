"""The lines of a results file."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from hybrid.agent.cost import Cost, Usage

VERSION = 1
MODES = ("json", "json-search", "skills", "python", "csharp", "hybrid", "hybrid-eager", "auto")
"""In the order of the reports, the baseline first."""
FILES = "files"
"""A Godot project's plain files in place of Hybrid's tools. They are offered as in the mode `json`."""
Outcome = Literal["passed", "failed", "provider_error", "stopped"]
"""The last two say nothing about the task, so they are not scored, and are tried again on resumption."""


class Settings(BaseModel, frozen=True):
    """The first line: all that must stay the same for the trials to be comparable."""

    type: Literal["hybrid-bench"] = "hybrid-bench"
    version: int = VERSION
    model: str | None = None
    """None in a replay, whose tokens are estimates."""
    host: str | None = None
    """Where the model was served, if not by its provider."""
    prices: str | None = None
    """The model whose list prices apply, or the user's own prices; None if none are known."""
    min_cache_tokens: int = 512
    seed: int = 0
    max_turns: int = 50
    max_tokens: int | None = None
    third_party: bool = False
    """Whether the tools were offered with no result types and no rollback."""


class Bill(BaseModel):
    usage: Usage
    cost: Cost | None


class Prefix(BaseModel):
    """What a model is shown before the task. Many trials share one."""

    type: Literal["prefix"] = "prefix"
    id: str
    system: str
    tools: list[dict[str, Any]]


class Charge(BaseModel):
    """Written as each reply arrives, so that the cost cap also counts trials that a kill cut short."""

    type: Literal["charge"] = "charge"
    dollars: float


class Trial(BaseModel):
    """One attempt at one task in one mode."""

    type: Literal["trial"] = "trial"
    suite: str
    task: str
    mode: str
    seed: int
    outcome: Outcome
    problems: list[str]
    turns: int
    calls: int
    """Those that reached the dispatcher, from scripts or directly."""
    billed: Bill
    cold: Bill
    """As if nothing had been cached when the trial began."""
    warm: Bill
    """As if the prefix had been."""
    model_seconds: float
    tool_seconds: float
    prefix: str
    picture: Annotated[str, Field(pattern=r"^[0-9a-f]+\.png$")] | None
    transcript: dict[str, Any]

    @property
    def key(self) -> tuple[str, str, str, int]:
        return self.suite, self.task, self.mode, self.seed

    @property
    def scored(self) -> bool:
        return self.outcome in ("passed", "failed")


Line = Annotated[Prefix | Charge | Trial, Field(discriminator="type")]


def presented(mode: str) -> str:
    """The way in which a mode of the benchmark puts its tools before the model."""
    return "json" if mode == FILES else mode
