"""Transactions, undo and checkpoints."""

import pytest

from hybrid import Executor, Listener, ToolError
from tests.editor.helpers import pixels

PLACE = "place_object('cube', [0, 0, 0])"


@pytest.fixture
def ed(open_editor):
    return open_editor()


def test_one_script_is_one_undo_step_and_an_idle_one_is_none(ed):
    ed.run(f"for _ in range(3): {PLACE}")
    three = ed.editor.snapshot()
    ed.run(f"{PLACE}; set_color(['o1'], 'red')")
    four = ed.editor.snapshot()
    assert ed.run(f"find_objects(); move_objects(['o1'], [0, 0, 0]); delete_objects([{PLACE}.id])").ok
    assert ed.get_history() == {"undo_steps": 2, "redo_steps": 0, "checkpoints": []}
    ed.undo()
    assert ed.editor.snapshot() == three
    ed.undo()
    assert ed.redo(2).undo_steps == 2 and ed.editor.snapshot() == four
    with pytest.raises(ToolError, match="there are 2 to undo"):
        ed.undo(3)
    ed.undo()
    ed.cube()
    assert ed.get_history().redo_steps == 0


def test_undo_inside_a_script_takes_back_that_script_first(ed):
    ed.cube()
    result = ed.run(f"{PLACE}; {PLACE}; undo(); a = find_objects().total; redo(); [a, find_objects().total]")
    assert result.value == [1, 3]
    assert ed.get_history().undo_steps == 2


@pytest.mark.parametrize(
    "code",
    [
        "undo()",
        "redo()",
        f"undo(); {PLACE}",
        "restore_checkpoint('one')",
        "create_checkpoint('one'); create_checkpoint('new')",
    ],
)
def test_a_failed_script_takes_back_what_it_did_to_the_history(ed, code):
    ed.cube()
    ed.create_checkpoint("one")
    ed.cube()
    ed.cube()
    ed.undo()
    before, history = ed.editor.snapshot(), ed.get_history()
    result = ed.run(f"{code}; 1 / 0")
    assert (result.error.kind, result.rolled_back) == ("runtime", True)
    assert (ed.editor.snapshot(), ed.get_history()) == (before, history)
    ed.redo()
    assert ed.find_objects().total == 3
    ed.restore_checkpoint("one")
    assert ed.find_objects().total == 1
    ed.undo()
    assert ed.find_objects().total == 3


def test_a_tool_that_fails_midway_leaves_nothing_even_if_the_script_goes_on(ed):
    result = ed.run(
        f"{PLACE}\n"
        "try:\n"
        "    scatter_objects(['tree'], 50, [0, 0, 0], [10, 10], spacing=4)\n"
        "except ToolError as error:\n"
        "    print(error)\n"
        "[find_objects().total, overlap_sphere([0, 0, 0], 99).total]"
    )
    assert "of 50 fit" in result.stdout and "only 0" not in result.stdout
    assert result.value == [1, 1]


def test_ids_are_never_reused(ed, open_editor, tmp_path):
    seen = [ed.run(f"print({PLACE}.id); 1 / 0").stdout.strip(), ed.run(f"{PLACE}.id", dry_run=True).value]
    seen += [kept := ed.cube(), ed.cube()]
    ed.undo()
    seen.append(ed.cube())
    ed.delete_objects(seen[-1:])
    ed.editor.save(tmp_path / "level.glb")
    reopened = open_editor(tmp_path / "level.glb")
    assert reopened.named("cube") == kept
    seen.append(reopened.cube())
    assert len(set(seen)) == 6


def test_the_transaction_tells_and_draws_what_is_pending(ed):
    class Looking(Listener):
        def run_pending(self, run):
            self.changes, self.picture = run.changes(), run.picture()

    ed.cube(name="crate"), ed.cube(3, name="box")
    before = ed.editor.snapshot()
    edit = f"{PLACE}; move_objects(['crate'], [0, 2, 0]); delete_objects(['box']); set_environment(fog=9)"
    with Executor(ed.editor.registry, listeners=[seen := Looking()]) as executor:
        assert executor.run(edit).ok
    assert seen.changes.to_dict() == {
        "added": ["cube (o3)"],
        "changed": ["crate (o1): position", "environment"],
        "removed": ["box (o2)"],
    }
    assert abs(pixels(seen.picture.data) - pixels(ed.editor.preview(before))).mean() < 0.5


def test_the_transaction_covers_only_the_editor_s_own_tools(ed):
    sent = []
    ed.editor.registry.tool(lambda: sent.append(1), name="publish", effect="undoable")
    assert not ed.run("publish()", dry_run=True).ok and not sent
    result = ed.run(f"{PLACE}; publish(); 1 / 0")
    assert [call.tool for call in result.not_undone] == ["publish"] and ed.find_objects().total == 0
