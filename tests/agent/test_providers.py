"""Where providers differ, break their own rules, or have limits."""

import io
import itertools
import json
import random

import PIL.Image
import pytest

from hybrid import Agent, AgentResult, Image, Toolkit
from hybrid.agent.providers import provider_for
from hybrid.agent.providers.answers import Answers
from hybrid.agent.providers.base import ProviderError
from hybrid.agent.providers.openai_responses import Draft
from hybrid.dispatch.result import RunResult
from tests.agent.model_rules import prompt_parts, tool_results
from tests.agent.model_server import Fault, ModelServer, Say

PLANT = Say(calls=[("run_python", {"code": 'place(prefab="tree").id'})])


def only(*providers):
    return pytest.mark.parametrize("provider", providers)


@pytest.mark.parametrize(("provider", "stop"), [("anthropic", "tool_use"), ("openai", "tool_calls")])
def test_a_call_that_the_server_lost_is_asked_for_again(converse, world, stop):
    lost = Say("<tool_call>run_python place()</tool_call>", stop=stop)
    result, server = converse(lost, PLANT, Say("Done."))
    assert result.ok and len(world.objects) == 1 and "nothing ran" in json.dumps(server.requests[1])
    assert converse(lost, lost, lost)[0].stop == "empty"


def test_an_empty_reply_is_never_the_end_of_a_task(converse, world):
    result, _ = converse(Say(thinking="Hmm."), Say(" "), PLANT, Say("Done."))
    assert result.ok and len(world.objects) == 1
    result, _ = converse(Say(), Say(), Say())
    assert (result.ok, result.stop) == (False, "empty")


@pytest.mark.parametrize(
    ("model", "base_url", "key"),
    [
        ("openai:gpt-5.6", None, "input"),
        ("openai:gpt-5.6", "https://eu.api.openai.com/v1", "input"),
        ("openai:local", "http://127.0.0.1:1/v1", "messages"),
        ("openai-chat:gpt-4.1", None, "messages"),
        ("openai-responses:local", "http://127.0.0.1:1/v1", "input"),
    ],
)
def test_openai_s_own_address_gets_the_responses_api(make_executor, model, base_url, key):
    request = provider_for(model, base_url=base_url).request(
        Toolkit(make_executor(), "json")._presenter, AgentResult("Hi", model)
    )
    assert request.keys() & {"input", "messages"} == {key}


@only("openai")
def test_a_proxy_that_asks_for_the_responses_api_gets_it(converse, world):
    result, server = converse(PLANT, Fault("use_responses"), PLANT, Say("Done."))
    assert result.ok and len(world.objects) == 2
    assert ["input" in body for body in server.requests] == [False, False, True, True]
    assert len(tool_results(server.requests[-1])) == 2


@only("responses")
def test_reasoning_goes_back_encrypted(converse):
    _, server = converse(Say(calls=PLANT.calls, thinking="A tree."), Say("Done."))
    assert server.requests[1]["input"][1]["encrypted_content"] == "signed:A tree."


@pytest.mark.parametrize(
    ("code", "transient", "full"),
    [
        ("server_error", True, False),
        ("invalid_prompt", False, False),
        ("context_length_exceeded", False, True),
    ],
)
def test_a_response_that_fails_in_the_stream(code, transient, full):
    error = {"code": code, "message": "No."}
    for event in ({"type": "response.failed", "response": {"error": error}}, {"type": "error", **error}):
        with pytest.raises(ProviderError) as caught:
            Draft(print).add(event)
        assert (caught.value.transient, caught.value.context_full) == (transient, full)


def screenshot(width, height):
    file = io.BytesIO()
    PIL.Image.frombytes("L", (width, height), random.Random(0).randbytes(width * height)).save(file, "PNG")
    return file.getvalue()


@only("anthropic")
def test_many_large_pictures_stay_within_the_provider_s_limits(converse, world):
    png = screenshot(2560, 800)
    world.registry.add_schema({"name": "look"}, lambda _: Image(png), effect="read")
    look = Say(calls=[("run_python", {"code": "for _ in range(8): look()"})])
    result, server = converse(look, look, look, Say("Done."))
    assert result.ok and 24 * len(png) > 32_000_000
    assert json.dumps(server.requests[-1]).count('"type": "image"') == 24
    for earlier, later in itertools.pairwise(map(prompt_parts, server.requests)):
        assert later[: len(earlier)] == earlier


@pytest.mark.parametrize(("side", "most"), [(8, 100), (700, 30)])
def test_when_a_task_has_no_more_room_for_pictures_the_model_is_told(side, most):
    answers, image = Answers(), Image(screenshot(side, side))
    sent = [answers.to(RunResult(ok=True, text="Seen.", images=[image])) for _ in range(most + 1)]
    assert [len(answer.images) for answer in sent] == [1] * most + [0] and "not shown" in sent[-1].text


def test_too_many_tools_for_openai_names_a_way_out(make_executor, world):
    for number in range(130):
        world.registry.add_schema({"name": f"tool{number}"}, lambda _: None)
    with ModelServer([]) as server:
        result = Agent(make_executor(), "openai:gpt-4.1", "json", base_url=server.base_url("openai")).run(
            "Hi"
        )
    assert result.stop == "provider_error" and "at most 128" in result.message and "auto" in result.message


@only("openai")
def test_the_user_s_own_prices_keep_a_budget(converse):
    result, server = converse(PLANT, PLANT, model="openai:my-own", prices="1000,2000", max_cost=0.01)
    assert (result.stop, len(server.requests)) == ("max_cost", 1)
    assert result.cost.total == pytest.approx(result.usage.input * 0.001 + result.usage.output * 0.002)
