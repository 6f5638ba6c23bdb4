from dataclasses import astuple

import pytest

from hybrid.agent.cost import Cost, Usage, cost_of, known_prices


@pytest.mark.parametrize(
    ("usage", "rates"),
    [
        (Usage(1000, 2000, 3000, 400), (3, 3.75, 0.3, 15)),
        (Usage(1000, 2000, 300_000, 400), (6, 7.5, 0.6, 22.5)),  # past 200,000 tokens, every kind costs more
    ],
)
def test_each_kind_has_its_own_rate(usage, rates):
    expected = [count * rate / 1e6 for count, rate in zip(astuple(usage), rates, strict=True)]
    assert astuple(cost_of(usage, "anthropic:claude-sonnet-4-5")) == pytest.approx(expected)


def test_a_model_is_priced_behind_another_api_and_an_unknown_one_is_not():
    usage = Usage(output=1000)
    assert cost_of(usage, "openai:claude-sonnet-4-5") == cost_of(usage, "anthropic:claude-sonnet-4-5")
    assert cost_of(usage, "openai:my-own") is None


def test_prices_may_be_given_as_numbers():
    million = Usage(*[1_000_000] * 4)
    assert cost_of(million, "2,10") == Cost(uncached=2, cache_write=2, cache_read=2, output=10)
    assert cost_of(million, "2, 10, 0.1, 2.5") == Cost(uncached=2, cache_write=2.5, cache_read=0.1, output=10)


@pytest.mark.parametrize("given", ["2", "2,ten", "1,2,3,4,5", "-1,2", "nan,1", "openai:my-own"])
def test_prices_that_cannot_be_used_are_refused(given):
    with pytest.raises(ValueError, match="INPUT,OUTPUT"):
        known_prices("openai:gpt-4.1", given)
