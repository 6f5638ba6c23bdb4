"""Tokens by kind, and what they cost."""

import math
from dataclasses import astuple, dataclass
from typing import Self

HOW_TO_GIVE_PRICES = (
    "Give --prices INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]] in dollars for a million tokens, "
    "or PROVIDER:NAME of a listed model."
)
_MILLION = 1_000_000


@dataclass(frozen=True)
class Usage:
    """Tokens. `uncached` is the input that was neither read from the cache nor written to it."""

    uncached: int = 0
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0

    @property
    def input(self) -> int:
        return self.uncached + self.cache_write + self.cache_read

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(sum, zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Cost:
    """US dollars for each kind of token."""

    uncached: float = 0
    cache_write: float = 0
    cache_read: float = 0
    output: float = 0

    @property
    def total(self) -> float:
        return self.uncached + self.cache_write + self.cache_read + self.output

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(sum, zip(astuple(self), astuple(other), strict=True)))


def cost_of(usage: Usage, prices: str) -> Cost | None:
    """The cost of one request. Rates may depend on its size, so price each request apart and add the costs.

    `prices` is `PROVIDER:NAME` for the list prices in `genai-prices`, which gives None if it has none.
    Or it is `INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]]`, in dollars for a million tokens.
    """
    if ":" in prices:
        return _listed(usage, prices)
    return Cost(
        *(count * rate / _MILLION for count, rate in zip(astuple(usage), _rates(prices), strict=True))
    )


def known_prices(model: str, given: str | None) -> str | None:
    """The prices to use for a model, or None if there are none. Raises ValueError if `given` names none."""
    prices = given or model
    if (given or ":" in model) and cost_of(Usage(), prices) is not None:
        return prices
    if given:
        raise ValueError(f"No prices are known for {given}. {HOW_TO_GIVE_PRICES}")
    return None


def _rates(prices: str) -> tuple[float, float, float, float]:
    """In the order of `Usage`. A cache rate that is not given is that of the input."""
    try:
        rates = [float(rate) for rate in prices.split(",")]
    except ValueError:
        rates = []
    if not 2 <= len(rates) <= 4 or not all(0 <= rate < math.inf for rate in rates):
        raise ValueError(f"{prices!r} cannot be read as prices. {HOW_TO_GIVE_PRICES}")
    plain, output, read, write = [*rates, rates[0], rates[0]][:4]
    return plain, write, read, output


def _listed(usage: Usage, model: str) -> Cost | None:
    import genai_prices

    api, _, name = model.partition(":")
    provider = api.removesuffix("-chat").removesuffix("-responses")

    def priced(**kinds: int) -> genai_prices.types.PriceCalculation:
        tokens = genai_prices.Usage(input_tokens=usage.input, output_tokens=usage.output, **kinds)
        try:
            return genai_prices.calc_price(tokens, name, provider_id=provider)
        except LookupError:  # another maker's model behind a compatible endpoint
            return genai_prices.calc_price(tokens, name)

    def share(count: int, **kinds: int) -> float:
        """The price of `count` tokens, at the rate of a request of this size that is all of their kind."""
        return float(priced(**kinds).input_price * count / usage.input) if count else 0

    try:
        return Cost(
            share(usage.uncached),
            share(usage.cache_write, cache_write_tokens=usage.input),
            share(usage.cache_read, cache_read_tokens=usage.input),
            float(priced().output_price),
        )
    except LookupError:
        return None
