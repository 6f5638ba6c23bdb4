"""The live path, through the real SDKs, against the loopback model."""

import itertools
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from hybrid.bench.records import MODES, Settings
from hybrid.bench.store import open_store
from hybrid.bench.suites import select
from tests.agent.model_server import Fault, ModelServer, Say
from tests.bench.helpers import MODEL, OWN, bench, competent_model, lines, mode_of

TASK = select([OWN])[0].task


def command(server, *options, model=MODEL, tasks=OWN):
    url = server.base_url(model.partition(":")[0])
    return ["run", tasks, "--model", model, "--base-url", url, "--out", "out", *map(str, options)]


def outcomes():
    return [trial["outcome"] for trial in lines("out")]


def test_every_mode_runs_and_is_compared(dotnet):
    competent = competent_model(TASK)
    with ModelServer(lambda body: Say("No.") if mode_of(body) == "skills" else competent(body)) as server:
        result = bench(*command(server, "--repeats", 2))
    assert (result.exit_code, server.rejections) == (0, [])
    assert sorted((t["mode"], t["seed"], t["outcome"]) for t in lines("out")) == sorted(
        (mode, seed, "failed" if mode == "skills" else "passed") for mode in MODES for seed in (0, 1)
    )
    assert {prefix["id"] for prefix in lines("out", "prefix")} == {trial["prefix"] for trial in lines("out")}
    charged = sum(charge["dollars"] for charge in lines("out", "charge"))
    assert charged == pytest.approx(sum(sum(trial["billed"]["cost"].values()) for trial in lines("out")))
    assert f"Live run on {MODEL}" in result.stdout
    assert "skills 0% (0% to 79%) -100" in " ".join(result.stdout.split())
    assert "paired difference" in Path("out/report.html").read_text(encoding="utf-8")


def test_a_local_model_with_no_price_is_reported_in_tokens():
    with ModelServer([Say(calls=[("run_python", {"code": TASK.python})]), Say("Done.")]) as server:
        result = bench(*command(server, "--mode", "python", model="openai:unlisted"))
    assert (result.exit_code, outcomes()) == (0, ["passed"])
    assert "costs are tokens" in " ".join(result.stdout.split())
    assert "$" not in result.stdout


def test_a_killed_run_resumes_without_loss_or_repeats():
    competent, numbers = competent_model(TASK), itertools.count(1)
    stalled, killed = threading.Event(), threading.Event()

    def step(body):
        if next(numbers) == 8:  # the second request of the third trial
            stalled.set()
            killed.wait(60)
        return competent(body)

    with ModelServer(step) as server:
        arguments = command(server, "--mode", "json,python", "--repeats", 2, "--concurrency", 1)
        with subprocess.Popen([sys.executable, "-m", "hybrid", "bench", *arguments]) as process:
            reached = stalled.wait(120)
            process.kill()
        killed.set()
        assert reached
        before = lines("out")
        with open("out/results.jsonl", "ab") as file:
            file.write(b'{"type":"trial","suite":"to')
        result = bench(*arguments)
        assert "of which 2 are done" in result.stderr
        assert len(server.requests) == 8 + 2 * 3
        assert bench(*arguments).exit_code == result.exit_code == 0
        assert len(server.requests) == 8 + 2 * 3
    assert lines("out")[:2] == before
    assert [(t["mode"], t["seed"]) for t in lines("out")] == [
        (m, s) for s in (0, 1) for m in ("json", "python")
    ]
    assert len(lines("out", "charge")) == 7 + 2 * 3


def test_provider_failures_are_kept_apart_and_tried_again():
    competent, faults = competent_model(TASK), iter([Fault("bad_key"), Fault("rate_limit")])
    with ModelServer(lambda body: next(faults, None) or competent(body)) as server:
        arguments = command(server, "--mode", "json", "--repeats", 2, "--concurrency", 1)
        first = bench(*arguments)
        assert (first.exit_code, outcomes()) == (1, ["provider_error", "passed"])
        second = bench(*arguments)
    assert (second.exit_code, outcomes()[2:]) == (0, ["passed"])
    for result in (first, second):
        assert "Provider failures, which are not scored: json 1." in result.stdout
        assert "json 100%" in " ".join(result.stdout.split())


def test_a_provider_that_keeps_failing_ends_the_run():
    with ModelServer(lambda body: Fault("bad_key")) as server:
        result = bench(*command(server, "--mode", "json", "--repeats", 50, "--concurrency", 1))
    assert (result.exit_code, len(server.requests)) == (1, 5)
    assert "invalid x-api-key" in result.stderr


def test_the_cost_cap_holds_across_resumptions():
    with ModelServer(competent_model(TASK)) as server:
        for _ in range(2):
            result = bench(*command(server, "--mode", "json", "--repeats", 3, "--max-cost", 1e-6))
            assert result.exit_code == 1
            assert "cost cap" in result.stderr
        assert len(server.requests) == 3  # one for each trial that had begun
        assert set(outcomes()) == {"stopped"}
        assert bench(*command(server, "--mode", "json", "--repeats", 3, "--max-cost", 5)).exit_code == 0
    assert outcomes()[3:] == ["passed"] * 3


def test_running_out_of_turns_is_the_models_failure():
    with ModelServer(lambda body: Say(calls=[("list_stock", {})])) as server:
        assert bench(*command(server, "--mode", "json", "--max-turns", 2)).exit_code == 0
    assert outcomes() == ["failed"]
    assert "2 turns" in lines("out")[0]["problems"][-1]


def test_a_one_turn_task_gives_no_second_try(bfcl_wheel):
    with ModelServer([Say(calls=[("run_python", {"code": "def ("})])]) as server:
        bench(*command(server, "--mode", "python", tasks="bfcl/simple_python_1"))
    assert (outcomes(), len(server.requests)) == (["failed"], 1)


def test_a_live_run_is_neither_mixed_nor_overwritten():
    with ModelServer(competent_model(TASK)) as server:
        bench(*command(server, "--mode", "json"))
        kept = Path("out/results.jsonl").read_bytes()
        for arguments in (command(server, "--seed", 1), ["run", OWN, "--out", "out"]):
            result = bench(*arguments)
            assert result.exit_code == 2
            assert "choose another --out" in result.stderr
    assert Path("out/results.jsonl").read_bytes() == kept


def test_two_runs_cannot_share_a_folder():
    with open_store(Path("out"), Settings()):
        assert "Another run" in bench("run", OWN, "--out", "out").stderr


def test_a_missing_key_is_one_line(monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    result = bench("run", "--model", MODEL)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert "ANTHROPIC_API_KEY" in result.stderr
