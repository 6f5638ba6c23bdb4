"""Estimates what an outside agent's recorded uses of tools would have cost, by the rules of a replay.

A server is not told which uses came in one reply. So there are two bounds, all in one and each in its own,
and a figure between them that goes by the pauses: no model is as quick as a client with its next call.
"""

import contextlib
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import PIL.Image

from hybrid.agent.cost import Usage
from hybrid.bench import billing
from hybrid.bench.records import Bill, Settings
from hybrid.bench.replay.meter import FRAMING
from hybrid.bench.tokens import compact, estimate
from hybrid.dispatch.result import RunResult
from hybrid.present.model_tools import Loaded
from hybrid.present.presenter import Presenter, definition

LIMITS = (
    "This is an estimate of the tools' share alone. It leaves out the agent's own prompt, and its reasoning "
    "and text."
)
_SHORTEST_REPLY_SECONDS = 0.5
_PIXELS_A_TOKEN = 750
_LONGEST_SIDE = 1568


class Recorded(Protocol):
    name: str
    arguments: dict[str, Any]
    text: str
    pause: float | None
    unseen_tokens: int


@dataclass(frozen=True)
class Estimate:
    turns: int
    cold: Bill
    warm: Bill


class Estimates(NamedTuple):
    least: Estimate
    timed: Estimate
    most: Estimate


def estimates(prefix: int, task: str, uses: Sequence[Recorded], prices: str) -> Estimates:
    """`prefix` is the number of tokens in the prompt and the tools' definitions."""
    start, least_cached = prefix + estimate(task), Settings().min_cache_tokens

    def priced(opens_a_reply: Callable[[Recorded], bool]) -> Estimate:
        turns: list[tuple[int, int]] = []
        for use in uses:
            written, read = (0, 0) if not turns or opens_a_reply(use) else turns.pop()
            written += FRAMING + estimate(use.name) + estimate(compact(use.arguments))
            turns.append((written, read + FRAMING + estimate(use.text) + use.unseen_tokens))
        requests = list(_requests(start, turns, least_cached))
        warm = billing.warm(requests, prefix / start, least_cached)
        return Estimate(len(requests), billing.bill(requests, prices), billing.bill(warm, prices))

    return Estimates(
        priced(lambda use: False),
        priced(lambda use: use.pause is None or use.pause >= _SHORTEST_REPLY_SECONDS),
        priced(lambda use: True),
    )


def add_loaded_definitions(presenter: Presenter, uses: Sequence[Recorded]) -> None:
    """In the mode json-search a provider gets the definitions in place of the result's text."""
    for use in uses:
        if use.name == "load_tools" and isinstance(loaded := presenter.plan(use.name, use.arguments), Loaded):
            texts = (compact(definition(presenter.model_tools[name], "anthropic")) for name in loaded.names)
            use.unseen_tokens = sum(map(estimate, texts)) - estimate(use.text)


def picture_tokens(result: RunResult) -> int:
    tokens = 0
    for image in result.images:
        with contextlib.suppress(OSError), PIL.Image.open(io.BytesIO(image.data)) as picture:
            shrink = min(1, _LONGEST_SIDE / max(picture.size))
            tokens += round(picture.width * picture.height * shrink**2 / _PIXELS_A_TOKEN)
    return tokens


def _requests(size: int, turns: list[tuple[int, int]], least_cached: int) -> Iterator[Usage]:
    cached = 0
    for written, read in [*turns, (estimate("Done."), 0)]:
        if size < least_cached:
            yield Usage(uncached=size, output=written)
        else:
            yield Usage(cache_write=size - cached, cache_read=cached, output=written)
            cached = size
        size += written + read
