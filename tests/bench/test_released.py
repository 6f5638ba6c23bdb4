"""The files in released/ were written by commit 4f376ad, with a scripted model and a scripted client."""

import shutil
from pathlib import Path

from hybrid.bench.store import read_results
from hybrid.bench.suites import select
from tests.agent.model_server import ModelServer
from tests.bench.helpers import MODEL, bench, competent_model, lines

RELEASED = Path(__file__).parent / "released"


def test_a_released_log_opens_whole_and_can_be_resumed():
    run = Path(shutil.copytree(RELEASED / "run", "run"))
    before, results = (run / "results.jsonl").read_bytes(), read_results(run)
    kept = [*results.provider_failures, *results.trials.values()]
    assert len(kept) == len(lines(run)) and all(trial.model_dump() in lines(run) for trial in kept)
    assert results.dollars == sum(charge["dollars"] for charge in lines(run, "charge")) > 0
    assert [prefix.model_dump() for prefix in results.prefixes.values()] == lines(run, "prefix")
    assert "python 100%" in " ".join(bench("report", run).stdout.split())
    assert "order_stock(sku, n" in (run / "report.html").read_text(encoding="utf-8")

    with ModelServer(competent_model(select(["bfcl-fanout/3"])[0].task)) as server:
        live = ["--model", MODEL, "--base-url", server.base_url("anthropic")]
        result = bench("run", "bfcl-fanout/3", "--mode", "json,python,auto", *live, "--out", run)
    assert result.exit_code == 0 and "of which 2 are done" in result.stderr
    assert (run / "results.jsonl").read_bytes().startswith(before)


def test_a_released_attempt_is_graded_and_priced():
    result = bench("grade", RELEASED / "attempt")
    assert result.exit_code == 0 and "Tool uses: 3. Calls that reached the tools: 3." in result.stdout
    assert "(2 turns" in result.stdout and "(4 turns" in result.stdout and "leaves out" in result.stdout
