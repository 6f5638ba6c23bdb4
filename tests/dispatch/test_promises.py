"""Whatever the mix of tools, transactions and failures, a result says what really remains."""

import json
import re
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hybrid import Editor, Executor, PartlyDoneError, Registry, Source, ToolError, Transaction
from hybrid.catalog.errors import OutcomeUnknownError

ENDINGS = {
    "refuses": ToolError,
    "hangs up": OutcomeUnknownError,
    "stops halfway": PartlyDoneError,
    "crashes": OSError,
}


class Place(Source, Transaction):
    """Somewhere that keeps marks, with tools of each effect, and perhaps with an undo."""

    def __init__(self, name, joined, undo, broken):
        self.name, self.joined, self.undo, self.broken = name, joined, undo, broken
        self.marks, self.lasting, self.hooks = [], [], []
        self.own = Registry()

    def join(self, registry):
        target = self.own if self.joined == "as a source" else registry
        for effect in ("read", "undoable", "irreversible"):
            spec = {"name": f"{self.name}_{effect}"}
            target.add_schema(
                spec, lambda arguments, effect=effect: self.act(effect, **arguments), effect=effect
            )
        if self.joined == "as a source":
            registry.add_source(self)
        elif self.undo:
            registry.add_transaction(self, covers=f"{self.name}_*" if self.joined == "with covers" else None)

    def list_tools(self):
        return list(self.own)

    def transactions(self, context):
        return [self] if self.undo else []

    def act(self, effect, mark, ending):
        if effect != "read" and ending != "refuses":
            (self.marks if effect == "undoable" else self.lasting).append(mark)
        if ending in ENDINGS:
            raise ENDINGS[ending](ending)

    def hook(self, name):
        self.hooks.append(name)
        if name in self.broken:
            raise OSError(f"no {name}")

    def begin(self):
        self.hook("begin")
        self.before = self.marks.copy()

    def prepare_commit(self):
        self.hook("prepare")

    def commit(self):
        self.hook("commit")

    def rollback(self):
        self.hook("rollback")
        self.marks = self.before


@st.composite
def worlds(draw):
    hooks = st.sets(st.sampled_from(["begin", "prepare", "commit", "rollback"]), max_size=2)
    places = [
        Place(
            name,
            draw(st.sampled_from(["as a source", "with covers", "for everything"])),
            draw(st.sampled_from([True, True, False])),
            draw(st.one_of(st.just(set()), hooks)),
        )
        for name in "abc"[: draw(st.integers(1, 3))]
    ]
    if any(place.joined == "for everything" and place.undo for place in places):
        for place in places:  # or its owner would have promised an undo that does not exist
            place.undo = True
    calls = st.tuples(
        st.sampled_from([place.name for place in places]),
        st.sampled_from(["read", "undoable", "undoable", "irreversible"]),
        st.sampled_from(["works"] * 8 + list(ENDINGS)),
        st.booleans(),
    )
    return places, draw(st.lists(calls, max_size=6)), draw(st.booleans()), draw(st.booleans())


def script(calls, fails):
    lines = []
    for mark, (name, effect, ending, caught) in enumerate(calls):
        call = f"{name}_{effect}(mark={mark}, ending={ending!r})"
        lines.append(f"try: {call}\nexcept ToolError: pass" if caught else call)
    return "\n".join([*lines, "1 / 0" if fails else "None"])


@settings(max_examples=600)
@given(worlds())
def test_the_result_agrees_with_the_real_state(world):
    places, calls, fails, dry_run = world
    registry = Registry()
    for place in places:
        place.join(registry)
    with Executor(registry) as executor:
        result = executor.run(script(calls, fails), dry_run=dry_run)
    text = result.text
    remaining = {mark for place in places for mark in place.marks + place.lasting}
    made = {call.arguments["mark"]: call for call in result.calls}
    changed = {
        m
        for m, call in made.items()
        if call.status != "refused" and calls[m][1] != "read" and calls[m][2] != "refuses"
    }

    for place in places:
        assert re.fullmatch("(begin ?(prepare ?)?(commit ?)?(rollback)?)?", " ".join(place.hooks))
        assert len(place.hooks) != 1 or "begin" in place.broken
        if place.joined != "for everything" and place.hooks:
            assert any(calls[mark][:2] == (place.name, "undoable") for mark in made)
    if dry_run:
        assert not any(place.lasting or "commit" in place.hooks for place in places)
        assert not remaining or any("rollback" in place.broken for place in places)
    if result.ok and not dry_run:
        assert (remaining, result.rolled_back, result.not_undone) == (changed, False, [])
        return

    listed = {call.arguments["mark"] for call in result.not_undone}
    named = {m for m in changed if re.search(f"{made[m].tool} (crashed|failed), .* had done by then", text)}
    assert remaining <= listed | named
    assert listed <= changed
    if sum(place.joined == "for everything" and place.undo for place in places) < 2:
        assert listed <= remaining  # with two such, it cannot be known which one holds a call's change
    if result.rolled_back:
        assert not any(place.undo and place.marks for place in places)
        assert not changed or changed - remaining
    if result.ok or re.search("everything was rolled back|Rolled back, with|Nothing was changed", text):
        assert not remaining and not listed and "remains" not in text
    if claim := re.search(r"Rolled back (?:only )?these calls: (.*?)\.", text):
        undone = Counter(made[mark].tool for mark in changed - remaining)
        assert all(int(n or 1) <= undone[tool] for tool, n in re.findall(r"(\w+)(?: x(\d+))?", claim[1]))
    if claim := re.search("do not repeat: (.*)", text):
        assert {int(mark) for mark in re.findall(r'"mark":(\d+)', claim[1])} <= remaining
    assert bool(listed) == bool(re.search("do not repeat|check before repeating", text))


WRITER = """
import json, random, sys
from pathlib import Path
from hybrid import PartlyDoneError
from hybrid.workspace.options import RunOptions
from hybrid.workspace.workspace import open_workspace

scene, me, chance = Path(sys.argv[1]), sys.argv[2], random.Random(sys.argv[2])
with open_workspace(RunOptions(scene=scene, history=False), lasting=True) as workspace:
    executor = workspace.executor

    @executor.registry.tool(effect="read")
    def stop_halfway(name: str) -> None:
        executor.call("place_object", {"prefab": "cube", "position": [0, 0, 0], "name": name})
        raise PartlyDoneError("only the first is placed")

    print("ready", flush=True)
    sys.stdin.readline()
    for number in range(60):
        name = f"{me} {number}"
        first = chance.choice(
            [
                f"place_object('cube', [0, 0, 0], name={name!r})",
                f"try: stop_halfway({name!r})\\nexcept ToolError: pass",
                f"stop_halfway({name!r})",
            ]
        )
        count = "set_property(['o1'], 'count', seen + 1)"
        code = f"seen = get_object('o1').properties['count']\\n{first}\\n{chance.choice([count, 'pass'])}"
        result = executor.run(code + chance.choice(["", "", "\\n1 / 0"]), dry_run=chance.random() < 0.1)
        print(json.dumps([name, count in code, result.ok, result.text]), flush=True)
"""


@pytest.mark.parametrize("seed", [1, 2])
def test_of_two_processes_on_one_scene_no_committed_change_leaves_the_file(tmp_path, seed):
    editor, scene = Editor(), tmp_path / "level.glb"
    with Executor(editor.registry) as executor:
        assert executor.run("set_property([place_object('cube', [0, 0, 0], name='tally').id], 'count', 0)").ok
    editor.save(scene)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, scene, f"{me}{seed}"], **pipes) for me in "ab"]
    assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 2
    for writer in writers:
        print(file=writer.stdin, flush=True)
    runs = [
        json.loads(line) for writer in writers for line in writer.communicate(timeout=200)[0].splitlines()
    ]

    kept = [(name, counts) for name, counts, ok, text in runs if ok and "Dry run" not in text]
    assert len(runs) == 120 and len(kept) > 20
    assert all("olled back" in text for _, _, ok, text in runs if not ok)
    nodes = Editor(scene).snapshot().nodes
    assert sorted(node.name for node in nodes.values()) == sorted(["tally", *(name for name, _ in kept)])
    assert nodes["o1"].properties["count"] == sum(counts for _, counts in kept)
    assert list(tmp_path.iterdir()) == [scene]
