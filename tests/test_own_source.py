import runpy

from hybrid import Toolkit
from tests.support import ROOT


def test_the_example_has_tools_a_transaction_and_instructions(make_executor):
    example = runpy.run_path(str(ROOT / "examples" / "own_source.py"))
    executor = make_executor(example["registry"])
    assert "first names" in Toolkit(executor, "python").prompt
    assert executor.run("invite('Knight')").ok
    assert executor.run("invite('Dragon'); 1 / 0").rolled_back
    assert executor.run("invite('Elf')", dry_run=True).changes.added == ["Elf"]
    assert example["party"].guests == executor.call("list_guests") == ["Knight"]
