import json
import re

import pytest

from hybrid import Editor, Registry, Toolkit
from hybrid.csharp.sdk import toolchain
from hybrid.present.modes import LANGUAGES
from tests.agent.model_rules import check_anthropic, check_openai
from tests.support import require, shared_data

ODD_NAMES = ["math.sum", "math_sum2", "load_tools", "x" * 64 + "a", "x" * 64 + "b", "größe"]


@pytest.fixture
def dotnet():
    require(toolchain.find_sdk(), "a .NET SDK (`hybrid doctor` installs one)")


@pytest.fixture
def no_dotnet(monkeypatch, tmp_path):
    monkeypatch.setenv("HYBRID_DOTNET", str(tmp_path))


def registry_of(specs, group=lambda spec: ""):
    registry = Registry()
    for spec in specs:
        registry.add_schema(spec, lambda _, name=spec["name"]: {"result": name}, group=group(spec))
    return registry


def coplay():
    path = shared_data("catalogs", "coplay-mcp-server.json")
    return registry_of(json.loads(path.read_text(encoding="utf-8"))["tools"])


@pytest.mark.parametrize("make_registry", [coplay, lambda: Editor().registry], ids=["coplay", "editor"])
def test_all_that_comes_up_front_is_short_names_every_tool_and_runs(make_executor, dotnet, make_registry):
    executor = make_executor(make_registry())
    toolkit = Toolkit(executor)
    tools = toolkit.tools("mcp")
    assert [tool["name"] for tool in tools] == ["read_tools", "run_python", "run_csharp"]
    assert len(toolkit.prompt) + len(json.dumps(tools)) <= 6000
    told = "\n".join([toolkit.prompt, *(tool["description"] for tool in tools)])
    assert {tool.name for tool in executor.registry} <= set(told.split())
    examples = re.findall(r"```(\w+)\n(.*?)```", told, re.DOTALL)
    assert [language for language, _ in examples] == ["python", "csharp"]
    for language, code in examples:
        executor.reset()
        result = toolkit.call(f"run_{language}", {"code": code})
        assert result.ok and len(result.calls) == 1 and "seen" in executor.state, result.text


def test_the_forms_that_the_prompt_teaches_work(make_executor, dotnet):
    toolkit = Toolkit(make_executor())
    snippet = (
        'var r = Echo(value: new { key = "k" }); Console.Write((string)r["key"]); return Echo([1, 2, 3]);'
    )
    assert toolkit.call("run_csharp", {"code": snippet}).text.startswith("k\n[1,2,3]")
    assert toolkit.call("run_python", '{"code": "echo(value={\'key\': 1}).key"}').value == 1


@pytest.mark.parametrize("mode", LANGUAGES)
def test_every_mode_is_acceptable_to_providers_stable_and_hides_denied_tools(make_executor, dotnet, mode):
    def toolkit():
        combined = {"name": "either", "inputSchema": {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}}
        specs = [*({"name": name} for name in [*ODD_NAMES, "get_secret"]), combined]
        return Toolkit(make_executor(registry_of(specs), deny=["*secret"]), mode)

    one, other = toolkit(), toolkit()
    request = {"stream": True, "max_tokens": 1, "messages": [{"role": "user", "content": "Hi"}]}
    check_anthropic(request | {"tools": one.tools("anthropic")})
    check_openai(request | {"tools": one.tools("openai")})
    told = one.prompt + json.dumps(one.tools())
    assert told == other.prompt + json.dumps(other.tools())
    assert "either" in told.lower() and "secret" not in told.lower()


def test_renamed_tools_reach_their_own_handlers(make_executor):
    toolkit = Toolkit(make_executor(registry_of({"name": name} for name in ODD_NAMES)), "json")
    assert [toolkit.call(tool["name"]).value["result"] for tool in toolkit.tools()] == ODD_NAMES


def test_definitions_come_by_any_name_or_by_query_but_never_a_denied_one(make_executor):
    toolkit = Toolkit(make_executor(deny=["delete_all"]), "python")

    def read(**arguments):
        return toolkit.call("read_tools", arguments)

    both = read(names=["SendMail", "plce", "delete_all"])
    assert both.ok and "def send_mail(" in both.text and "Did you mean 'place'?" in both.text
    assert "def delete_all" not in both.text + read(query="delete all").text
    assert "void SendMail(" in read(query="mail", language="C#").text
    assert read(names='["place", "find"]').text == read(names=["place", "find"]).text
    assert "send_mail" in read().text
    assert not read(names=["nothing_like_it"]).ok and not read(query="zzzz").ok


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("run_python", {}, "in `code`"),
        ("run_python", {"script": "1"}, "no parameter 'script'; it takes code"),
        ("run_python", "[1]", "must be a JSON object"),
        ("read_tools", {"names": [1]}, "list of strings"),
        ("read_tools", {"language": "lua"}, "language must be 'python'"),
        ("place", {"model": "a"}, "def place("),
        ("plce", {"prefab": "a"}, "Did you mean 'place'?"),
        ("run_pyton", {}, "Did you mean 'run_python'?"),
    ],
)
def test_a_model_s_mistake_is_a_result(make_executor, world, name, arguments, words):
    result = Toolkit(make_executor(), "python").call(name, arguments)
    assert not result.ok and words in result.text and world.objects == {}


def test_a_large_catalog_is_listed_by_group(make_executor):
    registry = registry_of(({"name": f"tool{n}"} for n in range(301)), lambda spec: f"g{spec['name'][-1]}")
    toolkit = Toolkit(make_executor(registry), "python")
    index = toolkit.tools()[0]["description"]
    assert "g0 (31), g1 (30)" in index and "tool7" not in index
    assert toolkit.call("read_tools", {"names": ["g7"]}).text.startswith("g7: tool7 tool17")
    assert "tool300" in toolkit.call("read_tools").text


def test_the_proxy_describes_and_calls(make_executor, world):
    toolkit = Toolkit(make_executor(), "skills")
    assert json.loads(toolkit.call("skills", {"names": ["place"]}).text)[0]["name"] == "place"
    assert (
        toolkit.call("skills", {"tool": "place", "arguments": '{"prefab": "a"}'}).text
        == '{"id":"o1","name":"a"}'
    )
    assert not toolkit.call("skills", {"tool": "place", "prefab": "b"}).ok and len(world.objects) == 1


def test_the_eager_mode_has_every_definition_up_front(make_executor, world):
    assert world.registry.definitions() in Toolkit(make_executor(), "hybrid-eager").prompt


def test_without_dotnet_only_python_is_offered_and_the_model_is_told_why(make_executor, no_dotnet):
    toolkit = Toolkit(make_executor())
    assert [tool["name"] for tool in toolkit.tools()] == ["read_tools", "run_python"]
    assert "no .NET SDK" in toolkit.prompt and "no .NET SDK" in toolkit.call("run_csharp", {"code": "1"}).text
    with pytest.raises(ValueError, match=r"no \.NET SDK"):
        Toolkit(make_executor(), "csharp")
