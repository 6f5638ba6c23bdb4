import asyncio
import itertools
import json
import socket

import pytest

from hybrid import Agent, Image, Listener
from hybrid.agent import loop
from tests.agent.conftest import KEYS, MODELS
from tests.agent.model_rules import (
    Malformed,
    check_anthropic,
    check_openai,
    check_responses,
    prompt_parts,
    tool_results,
)
from tests.agent.model_server import Fault, ModelServer, Say
from tests.support import ROOT
from tests.world import WAIT

only_anthropic = pytest.mark.parametrize("provider", ["anthropic"])


def script(code, **options):
    return Say(calls=[("run_python", {"code": code})], **options)


PLANT = script('place(prefab="tree").id')
MAIL = script('send_mail(to="a")')


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(loop, "_FIRST_WAIT_SECONDS", 0)


def test_a_task_with_a_repair_survives_every_fault_and_runs_no_script_twice(converse, world):
    repaired = script('for _ in range(3): place(prefab="tree")\nsend_mail(to="a")', thinking="Drop the 1/0.")
    result, server = converse(
        Fault("rate_limit"),
        Say("Looking.", [("read_tools", {"names": ["place", "send_mail"]})], thinking="Which tools?"),
        Fault("overloaded"),
        Fault("server_error"),
        script('place(prefab="rock")\n1/0'),
        *(Fault(kind, repaired) for kind in ("drop", "eof", "error", "garbage")),
        repaired,
        Say("Planted three trees."),
    )
    assert (result.ok, result.text, len(result.turns)) == (True, "Planted three trees.", 4)
    assert [thing["name"] for thing in world.objects.values()] == ["tree"] * 3
    assert world.mail == ["a"]
    assert [fault.turn for fault in result.failed_requests] == [0, 1, 1, 2, 2, 2, 2]
    stubs, failure, success = tool_results(server.requests[-1])
    assert "def place(" in stubs and "ZeroDivisionError" in failure and "place x3" in success
    for earlier, later in itertools.pairwise(map(prompt_parts, server.requests)):
        assert later[: len(earlier)] == earlier
    assert json.loads(json.dumps(result.to_dict()))["turns"][1]["results"][0]["rolled_back"]


def test_the_second_turn_reads_the_first_from_the_cache(converse):
    result, _ = converse(PLANT, Say("Done."))
    first, second = (turn.reply.usage for turn in result.turns)
    assert first.cache_read == 0 and second.cache_read >= first.input - 1 > 100
    assert result.usage == first + second
    assert result.cost.total == pytest.approx(sum(turn.cost.total for turn in result.turns))


def test_parallel_calls_run_in_order_and_are_all_answered(converse, world):
    calls = [
        ("place", {"prefab": "a"}),
        ("delete", {"id": "nothing"}),
        ("nope", {}),
        ("place", '{"prefab": '),
    ]
    result, server = converse(Say(calls=[*calls, ("place", {"prefab": "b"})]), Say("Done."), mode="json")
    assert [r.ok for r in result.turns[0].results] == [True, False, False, False, True]
    assert "not valid JSON" in tool_results(server.requests[-1])[3]
    assert [thing["name"] for thing in world.objects.values()] == ["a", "b"]


@only_anthropic
def test_a_wide_fan_out_keeps_the_cache_within_reach(converse):
    _, server = converse(Say(calls=[("find", {})] * 30), Say("Done."), mode="json")
    assert "cache_control" in server.requests[1]["messages"][0]["content"][-1]
    assert "cache_control" in server.requests[1]


def test_a_search_loads_tools(converse, provider, world):
    steps = [Say(calls=[("load_tools", {"names": ["place"]})]), Say(calls=[("place", {"prefab": "a"})])]
    _, server = converse(*steps, Say("Done."), mode="json-search")
    first, second = (json.dumps(prompt_parts(request)) for request in server.requests[:2])
    assert "Place a prefab" not in first and len(world.objects) == 1
    assert ("tool_reference" if provider == "anthropic" else "Place a prefab") in second


def test_no_call_of_a_cut_off_reply_runs(converse, provider, world):
    stop = {"anthropic": "max_tokens", "openai": "length", "responses": "max_output_tokens"}[provider]
    cut = Say(calls=[*MAIL.calls, ("run_python", '{"code": "delete_all(')], stop=stop)
    result, server = converse(cut, Say(stop=stop), PLANT, Say("Half a sen", stop=stop), Say("tence."))
    assert result.ok and world.mail == [] and len(world.objects) == 1
    assert "output limit" in tool_results(server.requests[1])[0]
    assert converse(cut, cut, cut)[0].stop == "cut_off"


@pytest.mark.parametrize(
    ("provider", "reason", "stop"),
    [
        ("anthropic", "refusal", "refusal"),
        ("anthropic", "model_context_window_exceeded", "context_full"),
        ("anthropic", "schema_enforcement_failed", "done"),
        ("anthropic", "yet_to_be_invented", "provider_error"),
        ("openai", "content_filter", "refusal"),
        ("responses", "content_filter", "refusal"),
        ("responses", "yet_to_be_invented", "provider_error"),
        ("openai", "yet_to_be_invented", "provider_error"),
    ],
)
def test_no_call_of_a_failed_reply_runs(converse, world, reason, stop):
    result, _ = converse(Say(calls=MAIL.calls, stop=reason), Say("Done."))
    assert (result.stop, world.mail) == (stop, [])


@only_anthropic
def test_a_paused_turn_is_resumed(converse):
    result, server = converse(Say("So far", stop="pause_turn"), PLANT, Say("Done.", stop="stop_sequence"))
    assert result.ok and server.requests[1]["messages"][-1]["role"] == "assistant"


@pytest.mark.parametrize("provider", ["openai"])
def test_a_local_server_may_end_its_calls_with_stop_and_need_no_key(converse, world, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    result, _ = converse(Say(calls=MAIL.calls, stop="stop"), Say("Done."), model="openai:my-own:7b")
    assert result.ok and world.mail == ["a"] and result.cost is None and result.usage.output > 0


def test_budgets_stop_the_next_request(converse, world):
    result, server = converse(PLANT, PLANT, PLANT, max_turns=2)
    assert (result.stop, len(server.requests), len(world.objects)) == ("max_turns", 2, 2)
    result, server = converse(PLANT, PLANT, PLANT, max_cost=result.turns[0].cost.total * 1.01)
    assert (result.stop, len(server.requests)) == ("max_cost", 2)


@pytest.mark.parametrize(
    ("fault", "stop", "requests", "words"),
    [
        ("bad_key", "provider_error", 1, "HTTP 401: invalid x-api-key"),
        ("too_long", "context_full", 1, "prompt is too long"),
        ("overloaded", "provider_error", 6, "after 6 tries: HTTP 529"),
    ],
)
def test_a_provider_s_failure_is_a_result(converse, fault, stop, requests, words):
    result, server = converse(*[Fault(fault)] * 9)
    assert (result.stop, len(server.requests)) == (stop, requests)
    assert words in result.message


def test_an_endpoint_that_is_down_is_a_provider_error(make_executor, provider):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        result = Agent(make_executor(), MODELS[provider], "python", base_url=url).run("Plant trees.")
    assert result.stop == "provider_error" and "Connection" in result.message


@only_anthropic
def test_a_broken_stream_is_billed(converse):
    result, _ = converse(Fault("drop"), Say("Done."))
    assert result.usage.input == 2 * result.turns[0].reply.usage.input


def test_pictures_reach_the_model_unless_it_would_refuse_them(converse, world):
    world.registry.add_schema({"name": "drawing"}, lambda _: Image(b"<svg/>", "image/svg+xml"))
    _, server = converse(script("picture(); drawing()"), Say("Done."))
    sent = json.dumps(server.requests[1])
    assert "iVBORyBmYWtl" in sent and "1 of the pictures are not shown" in sent


@pytest.mark.parametrize("provider", ["openai", "responses"])
def test_a_model_that_takes_no_pictures_goes_on_without_them(converse):
    result, server = converse(script("picture()"), Fault("no_pictures"), script("picture()"), Say("Done."))
    assert result.ok
    assert ["image_url" in json.dumps(body) for body in server.requests] == [False, True, False, False]
    assert "cannot see pictures" in json.dumps(server.requests[-1])


def test_a_wrong_base_url_is_named_at_once(converse, make_executor, provider):
    result, _ = converse(Fault("web_page"))
    assert len(result.failed_requests) == 1
    assert "answered with text/html" in result.message and "base URL" in result.message
    with ModelServer([]) as server:
        url = server.base_url(provider).replace("//", "//me:secret@") + "/v1"
        message = Agent(make_executor(), MODELS[provider], "python", base_url=url).run("Plant.").message
    assert f"{server.base_url(provider)}/v1/" in message and "base URL" in message and "secret" not in message


def test_cancelling_rolls_the_script_back(make_executor, provider, world):
    async def cancel_midway(agent):
        placed, events = asyncio.Event(), asyncio.get_running_loop()
        world.on_place = lambda: events.call_soon_threadsafe(placed.set)
        task = asyncio.create_task(agent.arun("Plant trees."))
        await asyncio.wait_for(placed.wait(), WAIT)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    with ModelServer([script('place(prefab="a")\nwhile True: pass')]) as server:
        url = server.base_url(provider)
        asyncio.run(cancel_midway(Agent(make_executor(), MODELS[provider], "python", base_url=url)))
    assert world.objects == {} and world.hooks == ["begin", "rollback"]


@only_anthropic
def test_cancelling_the_executor_ends_the_task(converse, make_executor, world, capsys):
    executor = make_executor()
    world.on_place = executor.cancel
    result, server = converse(Say(calls=[*PLANT.calls, *MAIL.calls]), executor=executor, verbose=True)
    assert (result.stop, len(server.requests), world.objects, world.mail) == ("cancelled", 1, {}, [])
    assert "Error (cancelled)" in capsys.readouterr().out


@pytest.mark.parametrize("arguments", ['{"value": NaN}', '{"value": "\\ud800"}', "[1]"])
def test_arguments_that_cannot_be_sent_back_do_not_end_the_task(converse, arguments):
    result, _ = converse(Say(calls=[("echo", arguments)]), Say("Done."), mode="json")
    assert result.ok and not result.turns[0].results[0].ok


@only_anthropic
def test_run_works_inside_an_event_loop_with_main_thread_tools(converse, world):
    world.registry.add_schema({"name": "pinned"}, lambda _: 42, main_thread=True)

    async def notebook_cell():
        return converse(script("pinned()"), Say("Done."))[0]

    assert asyncio.run(notebook_cell()).turns[0].results[0].value == 42


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"model": "claude"}, "anthropic:NAME or openai:NAME"),
        ({"mode": "yaml"}, "must be one of hybrid"),
        ({"max_turns": 0}, "max_turns must be more than 0"),
        ({"base_url": "localhost:8000"}, "must start with http"),
        ({"model": "openai:my-own", "max_cost": 1}, "price of openai:my-own is unknown"),
    ],
)
def test_a_wrong_setting_is_named(make_executor, options, words):
    with pytest.raises(ValueError, match=words):
        Agent(make_executor(), **{"model": MODELS["anthropic"], **options})


def test_the_server_really_rejects_malformed_conversations(converse, provider):
    check = {"anthropic": check_anthropic, "openai": check_openai, "responses": check_responses}[provider]
    key = "input" if provider == "responses" else "messages"
    good = converse(PLANT, Say("Done."))[1].requests[-1]
    messages = good[key]
    for broken in (messages[:-1], [*messages[:-2], messages[-1]], [*messages, messages[-1]]):
        with pytest.raises(Malformed):
            check(good | {key: broken})
    with pytest.raises(Malformed):
        check(json.loads(json.dumps(good).replace("run_python", "run.python")))


def test_a_key_may_end_in_a_line_break_and_a_broken_one_is_never_shown(converse, provider, monkeypatch):
    monkeypatch.setenv(KEYS[provider], "secret \r\n")
    assert converse(Say("Done."))[0].ok
    monkeypatch.setenv(KEYS[provider], "secret\nsecret")
    with pytest.raises(ValueError, match="_API_KEY") as caught:
        converse()
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("url", ["http://127.0.0.1:80o0/v1", "http://", "localhost:8000"])
def test_a_mistyped_base_url_is_refused(make_executor, provider, url):
    with pytest.raises(ValueError, match="base URL"):
        Agent(make_executor(), MODELS[provider], "python", base_url=url)


def test_instructions_from_a_terminal_in_another_encoding(converse):
    assert converse(Say("Done."), instructions="caf\udce9")[0].ok


def test_listeners_hear_each_request_and_each_use(converse, make_executor, provider):
    heard = []

    class Ear(Listener):
        def request_started(self, model):
            heard.append(model)

        def request_ended(self, model, usage, stop_reason, error):
            heard.append((usage["output"] > 0, bool(stop_reason), error))

        def use_ended(self, name, arguments, result):
            heard.append(name)

    converse(Fault("rate_limit"), PLANT, Say("Done."), executor=make_executor(listeners=[Ear()]))
    model, replied = MODELS[provider], (True, True, "")
    failed = (False, False, "HTTP 429: Too many requests")
    assert heard == [model, failed, model, replied, "run_python", model, replied]


@only_anthropic
def test_a_transcript_has_all_that_a_released_one_has(converse):
    """The file was written by commit 4f376ad, from the same scripted replies."""

    def within(old, new):
        if isinstance(old, dict):
            return all(key in new and (key == "text" or within(part, new[key])) for key, part in old.items())
        if isinstance(old, list):
            return len(old) == len(new) and all(map(within, old, new))
        return isinstance(new, int | float) if type(old) in (int, float) else old == new

    released = json.loads((ROOT / "tests/agent/released/transcript.json").read_bytes())
    steps = (
        script('place("rock")\n1 / 0'),
        Say("Half", stop="max_tokens"),
        script('picture()\nplace("tree").id'),
    )
    now = converse(Fault("rate_limit"), *steps, Say("Done."))[0].to_dict()
    assert now["version"] == released["version"] and within(released, now)
