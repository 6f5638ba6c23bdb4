"""Real Blender behind the real `mcp-for-blender`, with the hooks of its profile."""

import json

import pytest

from hybrid import Executor, Limits, McpServers, Registry
from hybrid.csharp.sdk import toolchain
from tests.mcp.real_servers import START_SECONDS, Blender
from tests.support import require

ADD = "bpy.context.scene.collection.objects.link(bpy.data.objects.new('NAME', None))"
MOVE = "bpy.data.objects['Cube'].location.x += 1"
SCENE = "print([(o.name, tuple(o.location)) for o in bpy.data.objects], bpy.context.mode)"
FAILS_AT_150 = {
    "python": f"""
for n in range(1, 201):
    execute_blender_code("bpy.typo" if n == 150 else {ADD + "; " + MOVE!r}.replace("NAME", f"tree {{n}}"))""",
    "csharp": f"""
for (var n = 1; n <= 200; n++)
    ExecuteBlenderCode(n == 150 ? "bpy.typo"
        : {json.dumps(ADD + "; " + MOVE)}.Replace("NAME", $"tree {{n}}"));""",
}


class Studio:
    """`executor` is the agent's. `by_hand` stands in for the user: it has a connection without hooks."""

    def __init__(self, blender, executor, plain):
        self.blender, self.executor, self._plain = blender, executor, plain

    def by_hand(self, code):
        return self._plain.call("execute_blender_code", {"code": code})

    def scene(self):
        return self.by_hand(SCENE)


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    blender, agent, user = Blender(tmp_path_factory.mktemp("blender")), Registry(), Registry()
    try:
        blender.start()
        for registry, more in ((agent, {}), (user, {"profile": False})):
            registry.add_source(McpServers({"blender": blender.entry(**more)}, startup_seconds=START_SECONDS))
        with Executor(agent, limits=Limits(seconds=280)) as executor, Executor(user) as plain:
            studio = Studio(blender, executor, plain)
            agent.tool(studio.by_hand, name="user_does", effect="read")
            yield studio
    finally:
        agent.close(), user.close(), blender.close()


def adding(*names):
    return "\n".join(f"execute_blender_code({ADD.replace('NAME', name)!r})" for name in names)


@pytest.mark.parametrize("language", FAILS_AT_150)
def test_a_script_that_fails_at_call_150_leaves_the_scene_with_the_user_s_earlier_edit(studio, language):
    require(language == "python" or toolchain.find_sdk(), "a .NET SDK (`hybrid doctor` installs one)")
    studio.by_hand(f"{ADD.replace('NAME', f'mine in {language}')}; bpy.ops.ed.undo_push()")
    before = studio.scene()
    result = studio.executor.run(FAILS_AT_150[language], language=language)
    assert len(result.calls) == 150 and result.error.kind == "tool" and "typo" in result.error.message
    assert result.rolled_back and result.not_undone == [] and "does not cover files" in result.text
    assert studio.scene() == before and f"mine in {language}" in before


def test_a_successful_script_is_one_undo_step(studio):
    studio.by_hand(ADD.replace("NAME", "mine, in no undo step"))
    before = studio.scene()
    assert studio.executor.run(adding("oak", "elm", "ash")).ok
    assert "oak" in (after := studio.scene()) and "ash" in after
    studio.by_hand("bpy.ops.ed.undo()")
    assert studio.scene() == before
    studio.by_hand("bpy.ops.ed.redo()")
    assert studio.scene() == after


@pytest.mark.parametrize("mode", ["EDIT", "OBJECT"])
def test_a_dry_run_changes_nothing(studio, mode):
    studio.by_hand(f"bpy.ops.object.mode_set(mode={mode!r})")
    before = studio.scene()
    result = studio.executor.run(f"{adding('sketch')}\nexecute_blender_code({SCENE!r})", dry_run=True)
    assert result.ok and "sketch" in result.value and studio.scene() == before


def test_an_edit_that_the_user_makes_during_the_script_is_never_taken_back(studio):
    edit = f"{ADD.replace('NAME', 'mine, meanwhile')}; bpy.ops.ed.undo_push()"
    result = studio.executor.run(f"{adding('early')}\nuser_does({edit!r})\n{adding('late')}\n1/0")
    assert not result.rolled_back and len(result.not_undone) == 2 and "Nothing was undone" in result.text
    assert all(name in studio.scene() for name in ("early", "mine, meanwhile", "late"))


def test_after_blender_has_restarted_nothing_is_said_to_be_undone(studio):
    def restart() -> None:
        studio.blender.kill()
        studio.blender.start()

    studio.executor.registry.tool(restart, effect="read")
    script = f"{adding('lost')}\nrestart()\ntry: get_scene_info()\nexcept ToolError: pass\n1/0"
    result = studio.executor.run(script)
    assert not result.rolled_back and len(result.not_undone) == 1 and "Blender has restarted" in result.text
