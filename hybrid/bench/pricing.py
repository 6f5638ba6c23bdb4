"""Estimates what an outside agent's recorded uses of tools would have cost, by the rules of a replay.

A server cannot see which uses came in one reply, so there are two bounds: all in one, and each in its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from hybrid.agent.cost import Usage
from hybrid.bench import billing
from hybrid.bench.records import Bill, Settings
from hybrid.bench.replay.meter import FRAMING, prefix_tokens
from hybrid.bench.tokens import compact, estimate
from hybrid.present.model_tools import Loaded
from hybrid.present.presenter import Presenter, definition

LIMITS = (
    "This is an estimate of the tools' share alone, with this version's prompt. It leaves out the agent's "
    "own prompt, its reasoning and text, and pictures."
)


class Recorded(Protocol):
    name: str
    arguments: dict[str, Any]
    text: str


@dataclass(frozen=True)
class Estimate:
    turns: int
    cold: Bill
    warm: Bill


def bounds(
    presenter: Presenter, task: str, uses: Sequence[Recorded], prices: str
) -> tuple[Estimate, Estimate]:
    """The least and the most."""
    prefix = prefix_tokens(presenter.prompt, presenter.tools())
    start, least_cached = prefix + estimate(task), Settings().min_cache_tokens
    each = [_tokens(presenter, use) for use in uses]
    together = [(sum(written for written, _ in each), sum(read for _, read in each))] if each else []

    def priced(turns: list[tuple[int, int]]) -> Estimate:
        requests = list(_requests(start, turns, least_cached))
        warm = billing.warm(requests, prefix / start, least_cached)
        return Estimate(len(requests), billing.bill(requests, prices), billing.bill(warm, prices))

    return priced(together), priced(each)


def _tokens(presenter: Presenter, use: Recorded) -> tuple[int, int]:
    """What the model wrote, and what it then read."""
    texts = [use.text]
    if use.name == "load_tools" and isinstance(loaded := presenter.plan(use.name, use.arguments), Loaded):
        texts = [compact(definition(presenter.model_tools[name], "anthropic")) for name in loaded.names]
    return FRAMING + estimate(use.name) + estimate(compact(use.arguments)), FRAMING + sum(
        map(estimate, texts)
    )


def _requests(size: int, turns: list[tuple[int, int]], least_cached: int) -> Iterator[Usage]:
    cached = 0
    for written, read in [*turns, (estimate("Done."), 0)]:
        if size < least_cached:
            yield Usage(uncached=size, output=written)
        else:
            yield Usage(cache_write=size - cached, cache_read=cached, output=written)
            cached = size
        size += written + read
