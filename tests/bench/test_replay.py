from dataclasses import asdict, astuple
from pathlib import Path
from types import SimpleNamespace

import pytest

from hybrid import Executor, Toolkit
from hybrid.agent.cost import Usage
from hybrid.bench import billing, pricing
from hybrid.bench.records import MODES
from hybrid.bench.replay.meter import FRAMING, TOOL_USE_PREAMBLE, Meter, prefix_tokens
from hybrid.bench.report.figures import summarise
from hybrid.bench.store import read_results
from hybrid.bench.suites import select
from hybrid.bench.task import opened, problems_of
from hybrid.bench.tokens import estimate
from hybrid.present.modes import LANGUAGES
from tests.bench.helpers import OWN, bench, lines, play

CACHED = {"cache_control": {"type": "ephemeral"}}


def text(size, **more):
    return {"type": "text", "text": "x" * size, **more}


def request(*blocks, system=1000 - TOOL_USE_PREAMBLE, tools=()):
    messages = [{"role": "user", "content": list(blocks)}]
    return {"tools": list(tools), "system": [text(system, **CACHED)], "messages": messages, **CACHED}


def test_the_cache_is_written_and_then_read():
    meter = Meter(len, min_cache_tokens=512)
    assert meter.bill(request(text(10)), [text(7)]) == Usage(cache_write=1010, output=7)
    assert meter.bill(request(text(10), text(5)), []) == Usage(cache_write=5, cache_read=1010)
    assert meter.bill(request(text(11)), []) == Usage(cache_write=11, cache_read=1000)
    assert meter.bill(request(text(11), system=701), []) == Usage(cache_write=1012)


def test_a_short_prefix_is_not_cached():
    meter = Meter(len, min_cache_tokens=1024)
    assert meter.bill(request(text(10)), []) == meter.bill(request(text(10)), []) == Usage(uncached=1010)


@pytest.mark.parametrize(("marked", "read"), [({}, 1000), (CACHED, 1010)])
def test_the_cache_is_searched_only_twenty_blocks_back(marked, read):
    meter = Meter(len, min_cache_tokens=512)
    meter.bill(request(text(10)), [])
    assert meter.bill(request(text(10, **marked), *[text(1)] * 30), []).cache_read == read


def test_a_deferred_tool_is_billed_only_where_it_is_loaded():
    tools = [{"name": "t", "description": "d" * 500, "input_schema": {}, "defer_loading": True}]
    loading = {"type": "tool_result", "content": [{"type": "tool_reference", "tool_name": "t"}]}
    meter = Meter(len, min_cache_tokens=512)
    assert meter.bill(request(text(10), tools=tools), []).input == 1010
    usage = meter.bill(request(text(10), loading, tools=tools), [])
    assert (usage.cache_read, usage.cache_write) == (1010, FRAMING + 547)


def test_cold_and_warm_do_not_depend_on_what_ran_before():
    later = Usage(0, 50, 2100, 5)
    for first in (Usage(3, 2097, 0, 9), Usage(3, 97, 2000, 9)):
        assert billing.cold([first, later]) == [Usage(3, 2097, 0, 9), later]
        assert billing.warm([first, later], 2000 / 2100, 512) == [Usage(3, 97, 2000, 9), later]


def test_a_provider_gets_no_warm_cache_that_it_did_not_show():
    never, late = [Usage(2100, output=9)] * 2, [Usage(2100), Usage(cache_write=5000)]
    assert billing.warm(never, 0.9, 512) == never
    assert billing.warm(late, 0.9, 512) == late
    assert billing.warm([Usage(2000), Usage(100, cache_read=2000)], 0.9, 512)[0] == Usage(
        200, cache_read=1800
    )


def test_the_estimate_charges_more_for_numbers_than_for_prose():
    assert estimate("Plant the trees along the road.") == 7
    assert estimate('{"position":[12.5,0,-3.25]}') == 13


def test_a_replay_runs_every_mode_and_gives_no_success_rate(dotnet):
    result = bench("run", OWN, "--repeats", 2)
    assert result.exit_code == 0
    trials = lines("hybrid-bench/replay")
    assert [(t["seed"], t["mode"]) for t in trials] == [(seed, mode) for seed in (0, 1) for mode in MODES]
    assert set(MODES) == set(LANGUAGES)
    assert {trial["outcome"] for trial in trials} == {"passed"}
    turns = {trial["mode"]: trial["turns"] for trial in trials}
    assert turns == dict.fromkeys(MODES, 3) | {"json-search": 4, "skills": 4, "hybrid-eager": 2, "auto": 2}
    for trial in trials:
        billed = [Usage(**turn["usage"]) for turn in trial["transcript"]["turns"]]
        assert astuple(sum(billed, Usage())) == tuple(trial["cold"]["usage"].values())
        assert sum(trial["warm"]["usage"].values()) == sum(trial["cold"]["usage"].values())
    page = Path("hybrid-bench/replay/report.html").read_text(encoding="utf-8")
    for shown in (" ".join(result.stdout.split()), page):
        assert "Reasoning, mistakes and retries are left out" in shown
        assert "success" not in shown.lower()


def test_the_json_baseline_keeps_its_cache_across_a_wide_fan_out():
    assert bench("run", "bfcl-fanout/100", "--mode", "json", "--out", "out").exit_code == 0
    first, second = (turn["usage"] for turn in lines("out")[0]["transcript"]["turns"])
    assert second["cache_read"] == first["cache_write"] > 0


@pytest.mark.parametrize("task", ["support/ticket", "bfcl-chain/2", "bfcl-fanout/1"])
def test_the_baselines_prefix_is_long_enough_to_be_cached(task):
    bench("run", task, "--mode", "json", "--out", "out")
    (trial,) = lines("out")
    assert trial["warm"]["usage"]["cache_read"] > trial["cold"]["usage"]["cache_read"]


def test_the_report_says_when_only_one_side_is_cached():
    options = ["run", "bfcl-fanout/1", "--mode", "json,hybrid-eager", "--min-cache-tokens"]
    assert "too short" not in bench(*options, 0).stdout
    first_requests = [trial["transcript"]["turns"][0]["usage"] for trial in lines("hybrid-bench/replay")]
    between = sum(usage["cache_write"] for usage in first_requests) // 2
    assert "On 1 task, json's prefix is too short" in bench(*options, between).stdout


def test_a_second_replay_starts_afresh():
    for mode in ("json", "python"):
        bench("run", OWN, "--mode", mode, "--out", "out")
    assert [trial["mode"] for trial in lines("out")] == ["python"]


def test_without_dotnet_the_other_modes_still_run(monkeypatch):
    monkeypatch.setattr("hybrid.csharp.sdk.toolchain.why_unavailable", lambda: "There is no SDK.")
    result = bench("run", OWN, "--out", "out")
    assert result.exit_code == 0
    assert "Leaving out C#" in result.stderr
    assert len(lines("out")) == 7
    assert bench("run", OWN, "--mode", "csharp").exit_code == 2


@pytest.mark.parametrize(
    ("task", "moves"),
    [
        ("editor/well", [["place_object"]]),
        ("editor/debris", [["run_python"]]),
        ("editor/torch", [["read_tools"], ["run_python"]]),
        ("support/ticket", [["run_python"], ["create_ticket"]]),
    ],
)
def test_in_auto_plain_calls_are_direct_and_only_what_is_not_up_front_is_read(task, moves):
    task = select([task])[0].task
    with opened(task, 0) as scenario:
        played, calls = play(task, scenario, "auto")
        assert [[name for name, _ in move] for move in played] == moves and not problems_of(scenario, calls)


@pytest.mark.parametrize(
    ("suite", "most"), [("support", 0.9), ("bfcl-chain", 0.6), ("bfcl-fanout", 0.6), ("bfcl", 1.15)]
)
def test_auto_keeps_to_its_share_of_json_s_cost(suite, most, request):
    if suite == "bfcl":
        request.getfixturevalue("bfcl_wheel")
    bench("run", suite, "--mode", "json,auto", "--sample", 40, "--out", "out")
    (summary,) = summarise(read_results(Path("out")))
    assert max(spending.ratio for spending in summary.rows["auto"].spending.values()) <= most


@pytest.mark.parametrize("mode", ["json", "json-search", "python"])
def test_an_outside_agent_is_priced_as_a_replay_of_the_same_turns(mode):
    bench("run", "bfcl-chain/3", "--mode", mode, "--out", "out")
    (trial,) = lines("out")
    turns = trial["transcript"]["turns"][:-1]
    uses = [
        SimpleNamespace(**turn["calls"][0], text=turn["results"][0]["text"], pause=None, unseen_tokens=0)
        for turn in turns
    ]
    with opened(select(["bfcl-chain/3"])[0].task, 0) as scenario, Executor(scenario.registry) as executor:
        toolkit = Toolkit(executor, mode)
        prefix = prefix_tokens(toolkit.prompt, toolkit.tools())
        pricing.add_loaded_definitions(toolkit._presenter, uses)
    least, timed, most = pricing.estimates(prefix, scenario.prompt, uses, "2,10")
    assert timed == most
    uses[1].pause = 0.01
    assert pricing.estimates(prefix, scenario.prompt, uses, "2,10").timed.turns == most.turns - 1
    assert (asdict(most.cold.usage), asdict(most.warm.usage)) == (
        trial["cold"]["usage"],
        trial["warm"]["usage"],
    )
    assert least.turns == 2 and least.cold.cost.total < most.cold.cost.total
