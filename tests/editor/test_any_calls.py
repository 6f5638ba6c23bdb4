"""Properties that hold for any sequence of calls, with arguments drawn from the tools' own schemas."""

import contextlib
import random

import pytest

from hybrid import Editor, ToolError
from hybrid.editor.model import copying
from hybrid.editor.model.scene import Scene
from tests.editor.helpers import near, read_glb, revert_in, validator_errors

START = """
place_object("cube", [1, 0, 1], parent=place_object("rigged", [3, 0, 0]).id)
add_terrain_noise(create_terrain([20, 20], cells=6).id, 1)
create_room([0, 0, 0], [8, 8]); create_spline([[0, 0, 0], [5, 0, 4]])
create_light([0, 3, 0], "spot"); create_camera([0, 5, 9], [0, 0, 0]); create_material("a", "red")
ids = [o.id for o in find_objects().objects]
add_component(ids, "a"); add_tags(ids, ["a"]); set_property(ids, "a", 1)
create_group("empty"); create_checkpoint("a")
"""
WORDS = {
    **dict.fromkeys(("prefab", "prefabs", "legend"), ("cube", "rigged", "a")),
    **dict.fromkeys(("material", "name"), ("a", "b", "cloth")),
    **dict.fromkeys(("color", "emissive", "sky", "horizon", "sun_color"), ("red", "#00ff80")),
}
REFERENCES = {"id", "ids", "parent", "from_id", "to_id", "surface", "avoid", "ignore", "under", "root"}
REFERENCES |= {"agent", "target", "focus", "highlight", "terrain", "spline", "wall", "camera"}


class Caller:
    def __init__(self, ed, seed):
        self.ed, self.rng = ed, random.Random(seed)

    def arguments(self, tool):
        self.objects = self.ed.find_objects().objects
        schema = tool.input_schema
        wanted = [
            name
            for name in schema["properties"]
            if name in schema.get("required", ()) or self.rng.random() < 0.3
        ]
        arguments = {name: self.value(schema["properties"][name], name) for name in wanted}
        return {**arguments, "width": 16, "height": 16} if tool.name == "capture_view" else arguments

    def value(self, schema, name):
        rng = self.rng
        if "anyOf" in schema:
            return self.value(rng.choice([s for s in schema["anyOf"] if s.get("type") != "null"]), name)
        if "enum" in schema:
            return rng.choice(schema["enum"])
        match schema.get("type"):
            case "array" if "prefixItems" in schema:
                return [self.value(part, name) for part in schema["prefixItems"]]
            case "array":
                return [
                    self.value(schema["items"], name)
                    for _ in range(schema.get("minItems", 1) + rng.randrange(2))
                ]
            case "object":
                return {"a": self.value({"type": "string"}, name)}
            case "string" if name in REFERENCES:
                suitable = [o for o in self.objects if name in o.tags or name == o.name] or self.objects
                return rng.choice([o.id for o in suitable] or ["o0"])
            case "string":
                return rng.choice(WORDS.get(name, "ab"))
            case "integer":
                return max(schema.get("minimum", 0), rng.randrange(3))
            case "boolean":
                return rng.random() < 0.5
        return rng.choice(
            [0.5, 1, 1, 2.5] if {"minimum", "exclusiveMinimum"} & schema.keys() else [0, 0, 1, -2, 3.5]
        )


def content(ed, path):
    """All that is saved, but for the id counter, which only ever grows."""
    ed.editor.save(path)
    saved = read_glb(path)
    del saved.json["extras"]["hybrid"]["last_serial"]
    return saved.json, [saved.view(index) for index in range(len(saved.json["bufferViews"]))]


def assert_index_is_fresh(ed):
    assert ed.editor._scene.index().boxes == Scene.of(ed.editor.snapshot()).index().boxes


@pytest.fixture
def ed(open_editor, rigged):
    ed = open_editor(rigged, assets=rigged.parent)
    assert ed.run(START).ok
    return ed


def test_every_tool_is_true_to_its_effect_and_can_be_undone(ed):
    caller, start = Caller(ed, 0), ed.editor.snapshot()
    for tool in ed.editor.registry:
        if tool.group == "history":
            continue
        worked = False
        for _ in range(200):
            arguments = caller.arguments(tool)
            with contextlib.suppress(ToolError):
                first = ed.executor.call(tool.name, arguments)
                worked = tool.effect == "read" or ed.editor.snapshot() != start
            if worked:
                break
            assert ed.editor.snapshot() == start, (tool.name, arguments)
        assert worked, tool.name
        if tool.effect == "read":
            assert ed.executor.call(tool.name, arguments) == first
        elif worked:
            ed.undo()
        assert ed.editor.snapshot() == start, (tool.name, arguments)


def test_any_calls_followed_by_rollback_or_undo_restore_the_scene_exactly(ed, tmp_path):
    edits = [t for t in ed.editor.registry if t.effect == "undoable" and t.name != "clear_scene"]
    before, files = content(ed, tmp_path / "before.glb"), []
    for seed in range(12):
        caller = Caller(ed, seed)
        calls = [(tool, caller.arguments(tool)) for tool in caller.rng.choices(edits, k=40)]
        steps = [
            (
                tool.group,
                f"try: {tool.name}(**{arguments!r})\nexcept ToolError as e: print(e)\nget_scene_info()\n",
            )
            for tool, arguments in calls
        ]
        failed = ed.run("".join(code for _, code in steps) + "1 / 0")
        assert "ZeroDivisionError" in failed.error.message and failed.rolled_back
        assert "Error" not in failed.stdout, "a tool crashed instead of refusing"
        assert content(ed, tmp_path / "after.glb") == before

        assert ed.run("".join(code for group, code in steps if group != "history")).ok
        assert_index_is_fresh(ed)
        files.append(tmp_path / f"{seed}.glb")
        edited = content(ed, files[-1])
        assert edited != before
        ed.undo()
        assert content(ed, tmp_path / "after.glb") == before
        assert_index_is_fresh(ed)
        ed.redo()
        assert content(ed, tmp_path / "after.glb") == edited
        assert_same_scene(Editor(files[-1])._scene, ed.editor._scene)
        ed.undo()
    assert validator_errors(*files) == []


def test_any_scripts_can_be_reverted_in_turn_across_restarts(ed, open_editor, rigged, tmp_path):
    edits = [t for t in ed.editor.registry if t.effect == "undoable" and t.group != "history"]
    files, patches = [tmp_path / f"{number}.glb" for number in range(9)], []
    ed.delete_objects([ed.named("junk")])  # its extras have no room for an id
    ed.editor.save(files[0])
    for seed, file in enumerate(files[1:]):
        caller = Caller(ed, seed)
        tools = caller.rng.choices([t for t in edits if t.name != "clear_scene"], k=25)
        tools += [ed.editor.registry[name] for name in ("delete_objects", "replace_prefab")]
        code = (f"try: {t.name}(**{caller.arguments(t)!r})\nexcept ToolError: pass\n" for t in tools)
        patches.append(ed.record("".join(code)))
        ed.editor.save(file)
        ed = open_editor(file, assets=rigged.parent) if seed % 3 == 1 else ed
    latest = files.pop()
    for patch, expected in zip(reversed(patches), reversed(files), strict=True):
        editor = Editor(latest)
        revert_in(editor, patch)
        editor.save(latest := expected.with_stem(f"reverted {expected.stem}"))
        assert_same_scene(Editor(latest)._scene, Editor(expected)._scene)
        old, new = (read_glb(path).json for path in (expected, latest))
        assert [len(new.get(kind, [])) for kind in ("skins", "animations")] == [
            len(old.get(kind, [])) for kind in ("skins", "animations")
        ]
    assert validator_errors(*tmp_path.glob("reverted*")) == []


def assert_same_scene(a, b):
    assert (a.materials, a.settings, a.nodes.keys()) == (b.materials, b.settings, b.nodes.keys())
    rigs = copying.rigged(list(a.nodes.values()))  # a skin takes its pose only when the file is opened
    for id in a.nodes:
        one, other = (scene.nodes[id]._replace(mesh=None, origin=None, rotation=None) for scene in (a, b))
        assert one == other
        assert a.world(id) == near(b.world(id))
        assert id in rigs or sum(a.index().boxes[id], ()) == near(sum(b.index().boxes[id], ()))
        if rigs.isdisjoint(node.id for node in a.subtree(id)):
            assert sum(a.bounds(id), ()) == near(sum(b.bounds(id), ()))
