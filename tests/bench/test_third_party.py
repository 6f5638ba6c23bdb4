"""The switch that takes result types and rollback away."""

from hybrid import Executor, Toolkit
from hybrid.bench.suites import select
from hybrid.bench.task import opened
from tests.bench.helpers import OWN, bench, lines


def test_the_same_tools_have_no_result_types_and_no_rollback():
    task = select(["editor/well"])[0].task
    with (
        opened(task, 0) as usual,
        opened(task, 0, third_party=True) as bare,
        Executor(bare.registry) as executor,
    ):
        assert [(t.name, t.input_schema) for t in bare.registry] == [
            (t.name, t.input_schema) for t in usual.registry
        ]
        assert "-> Any" in bare.registry.definitions("place_object")
        assert "cannot be undone" in Toolkit(executor, "python").tools()[1]["description"]
        failed = executor.run('place_object("tower", [0, 0, 0], name="left")\nget_object("nothing")')
        assert (failed.error.kind, failed.rolled_back, len(failed.not_undone)) == ("tool", False, 1)
        assert executor.run('find_objects(name="left").total').value == 1
        assert len(executor.run("capture_view(width=64, height=64)").images) == 1


def test_a_run_records_the_switch_and_says_what_it_means():
    result = bench("run", OWN, "--third-party", "--mode", "json,auto", "--out", "out")
    assert result.exit_code == 0 and "no result types and no rollback" in " ".join(result.stdout.split())
    assert lines("out", "hybrid-bench")[0]["third_party"] is True
    assert [trial["outcome"] for trial in lines("out")] == ["passed", "passed"]
