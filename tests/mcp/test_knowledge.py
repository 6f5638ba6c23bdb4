"""What Hybrid knows and learns of a server: profiles, actions, resources, shapes and instructions."""

import json

import pytest

from hybrid import Executor, McpServers, Registry, Toolkit
from hybrid.sources.mcp.profiles import code_rules
from tests.support import shared_data

NODE_MANAGE = {
    "name": "node_manage",
    "description": """Work on nodes.

Ops:
  • get_children(path)
        The nodes below it.
  • delete(path)
        Remove it for good.

Every op takes `params`.""",
    "inputSchema": {
        "properties": {"op": {"enum": ["get_children", "delete"]}, "params": {"type": "object"}},
        "required": ["op"],
    },
    "outputSchema": {"type": "object", "additionalProperties": True},
}
PACKAGES = {
    "name": "manage_packages",
    "description": "Packages.\n\nREAD:\n- list_packages: Show them\n\nCHANGE:\n- add_package: Install one",
    "inputSchema": {"properties": {"action": {"type": "string"}}},
}
LIGHT = {
    "name": "light",
    "inputSchema": {
        "oneOf": [
            {"properties": {"action": {"const": "dim"}, "level": {"type": "number"}}, "required": ["level"]},
            {"properties": {"action": {"const": "tint"}, "colour": {"type": "string"}}},
        ]
    },
}
RESOURCES = {
    "resources": [
        {"uri": "editor://selection", "name": "selection", "description": "What is highlighted. In detail."},
        {"uri": "editor://view", "name": "view"},
        {"uri": "ui://panel", "name": "panel"},
    ],
    "templates": [{"uriTemplate": "editor://object/{id}/components", "name": "components"}],
    "contents": {
        "editor://selection": {"text": '{"ids": [7]}'},
        "editor://view": {"blob": "cG5n", "mimeType": "image/png"},
        "editor://object/7/components": {"text": '[{"type": "Light"}]'},
        "editor://object/8/components": {"text": '{"success": false, "error": "no such object"}'},
    },
}


def said(*texts, **more):
    return {"content": [{"type": "text", "text": text} for text in texts], **more}


def read(executor, *names, **more):
    return Toolkit(executor, "python").call("read_tools", {"names": list(names), **more}).text


def test_a_profile_is_chosen_by_the_server_s_own_name_and_the_entry_overrides_it(connect, unruly):
    def effects(**entry):
        tools = [NODE_MANAGE, "node_find", "client_manage"]
        server = unruly.having(name=entry.pop("name", "Godot AI"), tools=tools, entry=entry)
        tools = connect(editor=server).registry
        return {t.name: [t.effect_of(action) for action in t.actions] or t.effect for t in tools}

    known = {"node_manage": ["read", "irreversible"], "node_find": "read"}
    assert effects() == effects(name="fork", profile="godot-ai") == known
    assert effects(profile=False)["node_find"] == effects(name="fork")["client_manage"] == "irreversible"
    assert effects(
        effects={"node_*": "undoable", "*:delete": "read"}, includeTools=[*known, "client_manage"]
    ) == {
        "node_manage": ["undoable", "read"],
        "node_find": "undoable",
        "client_manage": "irreversible",
    }


def test_unity_s_hooks_are_off_until_the_entry_turns_them_on(connect, unruly):
    def failed(**entry):
        results = {"execute_code": said(json.dumps({"success": True, "data": {"result": 12}}))}
        tools = ["execute_code", "manage_gameobject"]
        server = unruly.having(name="mcp-for-unity-server", tools=tools, results=results, entry=entry)
        return connect(unity=server).run("manage_gameobject(); 1/0")

    assert len(failed().not_undone) == 1 and unruly.calls == ["manage_gameobject"]
    assert failed(transaction=True).rolled_back
    assert unruly.calls[1:] == ["execute_code", "manage_gameobject", "execute_code"]


def test_a_profile_knows_the_words_of_a_failure(connect, unruly):
    results = {"get_scene_info": said("Error getting scene info: no Blender\nStart it.")}
    server = unruly.having(name="MCP for Blender", tools=["get_scene_info"], results=results)
    assert "no Blender" in connect(blender=server).run("get_scene_info()").error.message


def test_the_rules_for_tools_that_run_code_need_no_connection():
    assert code_rules("3d", {"command": "uvx", "args": ["mcp-for-blender"]}) == ["execute_blender_code"]
    assert "execute_code:execute" in code_rules("unityMCP", {"url": "http://localhost:8080/mcp"})
    assert code_rules("mine", {"command": "serve", "runsCode": ["eval"]}) == ["eval"]


def test_rules_and_effects_apply_to_each_action(connect, unruly):
    effects = {"*:get_*": "read", "manage_packages:list_*": "read"}
    registry = connect(
        editor=unruly.having(tools=[NODE_MANAGE, PACKAGES], entry={"effects": effects})
    ).registry
    with Executor(registry, deny=["*delete*", "*:add_package"]) as executor:
        reads = 'node_manage("get_children"); manage_packages(action="List_Packages")'
        assert executor.run(reads, dry_run=True).ok and executor.run(f"{reads}; 1/0").not_undone == []
        for call in ('node_manage("delete")', 'manage_packages(action="ADD_PACKAGE")'):
            assert executor.run(call).error.kind == "denied"
        assert len(executor.run('manage_packages(action="embed"); 1/0').not_undone) == 1


def test_one_action_is_shown_alone(connect, unruly):
    effects = {"effects": {"*:get_*": "read"}}
    executor = connect(editor=unruly.having(tools=[NODE_MANAGE, PACKAGES, LIGHT], entry=effects))
    assert "only read: get_children." in read(executor, "node_manage")
    text = read(executor, "node_manage:get_children")
    assert "def node_manage(" in text and "The nodes below it." in text and "Every op takes" in text
    assert "delete" not in text and "for good" not in text and "is 'read'" in text
    text = read(executor, "manage_packages:add_package")
    assert "Install one" in text and "READ" not in text and "Show them" not in text
    assert "level: float" in (text := read(executor, "light:dim")) and "colour" not in text
    assert "no action 'delte'. Did you mean" in read(executor, "node_manage:delte")


def test_resources_are_read_defined_and_found(connect, unruly):
    executor = connect(editor=unruly.having(**RESOURCES))
    code = 'read_resource(f"editor://object/{read_resource(SELECTION).ids[0]}/components")[0].type'
    assert executor.run(code.replace("SELECTION", "'editor://selection'"), dry_run=True).value == "Light"
    uris = ["editor://selection", "editor://view", "editor://object/{id}/components"]
    assert executor.run("[resource.uri for resource in list_resources()]").value == uris
    assert executor.run('read_resource("editor://view")').images[0].data == b"png"
    assert executor.run('read_resource("editor://object/8/components")').error.message == "no such object"
    assert "Did you mean 'editor://selection'" in executor.run('read_resource("editor://selectoin")').text
    found = read(executor, query="what is highlighted")
    assert "def read_resource(" in found and all(uri in found for uri in uris) and "{ids: [int]}" in found
    assert "In detail." in read(executor, "editor://selection")


def test_the_resource_tools_exist_only_where_they_are_of_use(connect, unruly):
    assert "read_resource" not in connect(editor=unruly.entry()).registry
    executor = connect(editor=unruly.having(tools=["read_resource"], **RESOURCES))
    assert executor.run("[read_resource().tool, len(list_resources())]").value == ["read_resource", 3]


def test_two_servers_with_the_same_resource_are_told_apart(connect, unruly):
    other = RESOURCES | {"contents": {"editor://selection": {"text": "nothing"}}}
    executor = connect(one=unruly.having(tools=[], **RESOURCES), two=unruly.having(tools=[], **other))
    assert "give 'one' or 'two' as `server`" in executor.run('read_resource("editor://selection")').text
    assert executor.run('read_resource("editor://selection", server="two")').value == "nothing"


def test_a_shape_is_shown_after_a_restart_until_its_tool_changes(unruly, tmp_path):
    def session(tool, code="1"):
        results = {"node_manage": said('{"path": "/Main/Secret", "count": 1}')}
        registry, entry = Registry(), unruly.having(tools=[tool], results=results)
        with McpServers({"editor": entry}, shapes=tmp_path / "shapes.json") as servers:
            registry.add_source(servers)
            with Executor(registry) as executor:
                assert executor.run(code).ok
                return read(executor, "node_manage"), read(executor, "node_manage:delete")

    assert "Observed" not in "".join(session(NODE_MANAGE))
    session(NODE_MANAGE, 'node_manage("get_children")')
    whole, other_action = session(NODE_MANAGE)
    assert "Observed result of node_manage:get_children (it may vary): {path: str, count: int}" in whole
    assert "Observed" not in other_action and "Secret" not in (tmp_path / "shapes.json").read_text()
    assert "Observed" not in session(NODE_MANAGE | {"description": "New."})[0]


def test_what_the_model_gets_up_front_is_small_and_stays_the_same_while_shapes_are_learned(connect, unruly):
    catalog = json.loads(shared_data("catalogs", "coplay-mcp-server.json").read_text(encoding="utf-8"))
    tools = catalog["tools"] if isinstance(catalog, dict) else catalog
    results = {"get_unity_editor_state": said('{"playing": false}')}
    executor = connect(unity=unruly.having(tools=tools, results=results))

    def up_front():
        toolkit = Toolkit(executor, "hybrid")
        return toolkit.prompt + json.dumps(toolkit.tools("mcp"), separators=(",", ":"))

    before = up_front()
    assert executor.run("get_unity_editor_state()").ok
    assert "{playing: bool}" in read(executor, "get_unity_editor_state")
    assert len(executor.registry) == 98 and up_front() == before and len(before) < 6000


def test_long_instructions_are_passed_on_whole(connect, unruly):
    instructions = " ".join(f"Rule {number}." for number in range(600))
    assert instructions in Toolkit(connect(editor=unruly.having(instructions=instructions)), "python").prompt


def test_tools_for_a_server_s_own_display_are_not_offered(connect, unruly):
    tools = [
        {"name": name, "_meta": {"ui": {"visibility": name.split("_")}}} for name in ("app", "app_model")
    ]
    assert [tool.name for tool in connect(editor=unruly.having(tools=tools)).registry] == ["app_model"]


@pytest.mark.parametrize("levels", [60, 200, 2000, "exploding"])
def test_an_unusable_schema_costs_one_tool_and_the_model_is_told(connect, unruly, levels):
    if levels == "exploding":
        parts = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(24)}
        schema = json.dumps({"properties": {"a": {"$ref": "#/$defs/d0"}}, "$defs": parts})
    else:
        schema = '{"properties":{"a":' * levels + "{}" + "}}" * levels
    entry = unruly.having(tools=["good", {"name": "bad", "inputSchema": "VERBATIM"}], verbatim=schema)
    toolkit = Toolkit(connect(editor=entry), "python")
    assert toolkit.call("run_python", {"code": "good().tool"}).value == "good"
    assert "has a tool that is left out: bad: " in toolkit.call("run_python", {"code": "bad()"}).text


def test_text_beside_structured_content_is_not_lost(connect, unruly):
    results = {
        "source": said("extends Node\nvar lives = 3", structuredContent={"lines": 2}),
        "place": said("It overlaps the wall.", structuredContent={"id": 1}),
        "twice": said('{"id": 1}', structuredContent={"id": 1}),
    }
    executor = connect(editor=unruly.having(tools=list(results), results=results))
    assert executor.run("source().text.splitlines()[1]").value == "var lives = 3"
    result = executor.run("[place() for _ in range(50)][0]")
    assert result.value == {"id": 1} and result.text.count("place also said: It overlaps the wall.") == 1
    assert executor.run("twice()").text == '{"id":1}\n[1 call: twice]'


def test_a_batch_that_stopped_halfway_is_a_failure(connect, unruly):
    body = {"results": [{"status": "ok"}], "rolled_back": False, "error": {"message": "no such node"}}
    results = {"batch": said(structuredContent=body), "fine": said(structuredContent=body | {"error": None})}
    executor = connect(editor=unruly.having(tools=list(results), results=results))
    assert executor.run("fine()").ok
    result = executor.run("batch()")
    assert result.error.kind == "tool" and "no such node" in result.text and "had done by then" in result.text


def test_names_in_other_scripts_are_kept(connect, unruly):
    tools = [{"name": name, "inputSchema": {"properties": {"名前": {}}}} for name in ("创建物体", "删除物体")]
    result = connect(editor=unruly.having(tools=tools)).run("[创建物体().tool, 删除物体(名前=1).arguments]")
    assert result.value == ["创建物体", {"名前": 1}]
