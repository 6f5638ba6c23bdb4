"""A client starts the entry that `hybrid init` wrote, with no PATH and outside the project."""

import asyncio
import os
import shutil
import sys

import pytest
from mcp import Client, StdioServerParameters

from hybrid import Editor, Executor
from hybrid.csharp.sdk import toolchain
from tests.godot.editors import TEMPLATE, GodotEditor, find_godot
from tests.project.files import place_of, servers_at, write
from tests.support import require


def run_through_entry(project, code):
    entry = servers_at(place_of(project, "claude-code"))["hybrid"]
    env = entry["env"] | {"PATH": ""}
    server = StdioServerParameters(command=entry["command"], args=entry["args"], env=env, cwd=project.parent)

    async def converse():
        async with Client(server) as client:
            result = await client.call_tool("run_python", {"code": code})
            assert not result.is_error, result.content
            return [tool.name for tool in (await client.list_tools()).tools]

    return asyncio.run(converse())


def test_in_a_folder_of_models(hybrid, project):
    with Executor((editor := Editor()).registry) as executor:
        assert executor.run('place_object("crate", [0, 0, 0])').ok
    (project / "kit").mkdir()
    editor.save(project / "kit" / "my_box.glb")
    assert "a folder of models" in hybrid("init", "--yes", "--client", "claude-code")
    run_through_entry(project, 'place_object("my_box", [1, 0, 0], name="Gift")')
    with Executor(Editor(project / "hybrid-scene.glb").registry) as executor:
        assert executor.run('len(find_objects(name="Gift").objects)').value == 1


def test_in_a_godot_project(hybrid, project):
    require(find_godot(), "Godot")
    shutil.copytree(TEMPLATE, project, dirs_exist_ok=True)
    (project / "project.godot").write_text('config_version=5\n\n[application]\n\nconfig/name="Town"\n')
    assert "a Godot project" in hybrid("init", "--yes", "--client", "claude-code")
    godot = GodotEditor(project).start()
    try:
        code = 'create_scene("res://town.tscn")\ncreate_node("OmniLight3D", name="Lamp")'
        assert "run_csharp" not in run_through_entry(project, code)
        (project / "Town.csproj").write_text("<Project />")
        assert "run_csharp" in run_through_entry(project, "1") or toolchain.why_unavailable()
    finally:
        godot.kill()
    assert '[node name="Lamp" type="OmniLight3D"' in (project / "town.tscn").read_text()


@pytest.mark.parametrize("folder", ["levels", "..", "another game"])
def test_an_entry_for_one_project_offers_nothing_in_another(hybrid, project, folder):
    hybrid("init", "--yes", "--client", "codex")
    (project / "levels").mkdir()
    write(project / "another game" / "hybrid.toml", b"")
    arguments = ["-m", "hybrid", "serve", "--project", str(project), "--only-here"]
    server = StdioServerParameters(
        command=sys.executable, args=arguments, env=dict(os.environ), cwd=project / folder
    )

    async def names():
        async with Client(server) as client:
            return [tool.name for tool in (await client.list_tools()).tools]

    offered = asyncio.run(names())
    assert "run_python" in offered if folder == "levels" else offered == []
