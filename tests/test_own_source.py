"""A source that uses only public names gets all that the editors get."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from hybrid import Changes, History, HistoryError, Registry, Source, Toolkit, Transaction
from tests.support import ROOT

EXAMPLE = ROOT / "examples" / "own_source.py"


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Gives the example's registry as a new process would have it."""
    monkeypatch.chdir(tmp_path)
    return lambda: runpy.run_path(str(EXAMPLE))["registry"]


def test_the_example_has_tools_a_transaction_and_instructions(make_executor, start):
    executor = make_executor(start())
    assert "first names" in Toolkit(executor, "python").prompt
    assert executor.run("seat('Knight', 1)").ok
    assert executor.run("seat('Dragon', 1); 1 / 0").rolled_back
    assert executor.run("seat('Elf', 2)", dry_run=True).changes.added == ["Elf"]
    assert executor.call("list_guests") == {"Knight": 1}


def test_the_commands_review_it_with_values_and_revert_it_after_a_restart(tmp_path):
    def hybrid(*arguments, script=None, typed=""):
        if script:
            (tmp_path / "a.py").write_text(script, encoding="utf-8")
        command = [sys.executable, "-m", "hybrid", *arguments, "--tools", EXAMPLE, "--project", tmp_path]
        return subprocess.run(command, input=typed, cwd=tmp_path, text=True, capture_output=True, timeout=120)

    hybrid("run", "a.py", script="seat('Knight', 1)")
    asked = hybrid("run", "a.py", "--review", script="seat('Knight', 7); seat('Elf', 2)", typed="y\n")
    assert "table: 1 -> 7" in asked.stderr and asked.returncode == 0
    hybrid("run", "a.py", script="seat('Dragon', 3)")
    refused = hybrid("revert", "1")
    assert (
        refused.returncode == 1
        and "Knight has been moved since" in refused.stderr
        and "run 2" in refused.stderr
    )
    assert "Reverted run 2" in hybrid("revert", "2").stdout
    assert json.loads((tmp_path / "seating.json").read_bytes()) == {"Knight": 1, "Dragon": 3}


def test_the_library_reverts_too(make_executor, start):
    history = History("history.sqlite3")
    executor = make_executor(start(), listeners=[history])
    executor.run("seat('Knight', 1); seat('Elf', 1)"), executor.run("seat('Elf', 2)")
    with pytest.raises(HistoryError, match="Elf has been moved since"):
        history.revert(1, start())
    assert json.loads(Path("seating.json").read_bytes()) == {"Knight": 1, "Elf": 2}
    assert history.revert(2, start()).ok and history.revert(1, start()).ok
    assert json.loads(Path("seating.json").read_bytes()) == {}
    history.close()


def test_a_source_that_follows_the_released_manual_still_works(make_executor, tmp_path):
    class Canvas(Source, Transaction):
        def __init__(self):
            self.name, self.place, self.strokes, self._tools = "canvas", "wall", [], Registry()
            for tool in (self.draw, self.check, self.revert):
                self._tools.tool(tool, effect="undoable")

        def draw(self, shape: str) -> None:
            self.strokes.append(shape)

        def check(self, shape: str) -> None: ...

        def revert(self, steps: int) -> None: ...

        def list_tools(self):
            return list(self._tools)

        def transactions(self, context):
            return [self]

        def begin(self):
            self._before = len(self.strokes)

        def commit(self): ...

        def rollback(self):
            del self.strokes[self._before :]

        def changes(self):
            return Changes(added=self.strokes[self._before :])

    registry, history, seen = Registry(), History(tmp_path / "history.sqlite3"), []
    registry.add_source(canvas := Canvas())
    executor = make_executor(
        registry, listeners=[history], review=lambda pending: not seen.append(pending.changes)
    )
    assert executor.run("draw('ring')").ok and executor.run("draw('star'); 1 / 0").rolled_back
    assert [changes.to_dict() for changes in seen] == [{"added": ["ring"], "changed": [], "removed": []}]
    with pytest.raises(HistoryError, match="Canvas cannot revert runs"):
        history.revert(1, registry)
    assert canvas.strokes == ["ring"]
    history.close()
