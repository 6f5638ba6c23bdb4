"""A seeded sample of BFCL. benchmarks/bfcl.py does the same on every entry."""

import random
import shutil
import subprocess
import sys

import pytest

from hybrid.bench.errors import BenchError
from hybrid.bench.suites import select
from hybrid.bench.suites.bfcl import data
from hybrid.bench.suites.bfcl.scorer import mismatch
from hybrid.bench.suites.bfcl.truth import true_calls
from tests.bench.bfcl_oracle import execute_truth, mutations, official_checker
from tests.bench.helpers import bench, lines


@pytest.fixture
def entries(bfcl_wheel):
    return data.entries()


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HYBRID_CACHE_DIR", str(tmp_path / "cache"))
    for name in ("HYBRID_BFCL_WHEEL", "HYBRID_NO_DOWNLOAD"):
        monkeypatch.delenv(name, raising=False)


def test_list_prints_every_entry(entries):
    listed = bench("list", "bfcl").stdout.splitlines()
    assert len(set(listed)) == 2351
    assert listed[0] == "bfcl/simple_python_0"


@pytest.mark.parametrize(("language", "count"), [("python", 200), ("csharp", 40)])
def test_ground_truth_runs_and_scores(entries, language, count, dotnet):
    for entry in random.Random(0).sample(entries, count):
        result, problems = execute_truth(entry, language)
        if problems:  # then the answer must contradict its schema, which Python shows as well
            assert execute_truth(entry, "python")[0].error.kind == "arguments", entry.id
            count -= 1
        else:
            assert [(call.tool, call.arguments) for call in result.calls] == true_calls(entry)
    assert count >= {"python": 196, "csharp": 39}[language]


def test_the_scorer_agrees_with_the_official_checker(entries, bfcl_wheel):
    official, verdicts = official_checker(bfcl_wheel), []
    for entry in random.Random(1).sample(entries, 400):
        for calls in [true_calls(entry), *mutations(entry, true_calls(entry), random.Random(entry.id))]:
            verdicts.append(official(entry, calls))
            assert (mismatch(entry, calls) is None) == verdicts[-1], (entry.id, calls)
    assert min(verdicts.count(True), verdicts.count(False)) > 1000


def test_an_entry_takes_one_turn_after_any_look_up(entries, dotnet):
    assert bench("run", "bfcl/parallel_multiple_0", "--out", "out").exit_code == 0
    turns = {trial["mode"]: trial["turns"] for trial in lines("out")}
    assert turns == dict.fromkeys(turns, 2) | {"json": 1, "hybrid-eager": 1, "auto": 1}
    assert len(turns) == 8


def test_context_rot_changes_only_the_context(entries):
    suites = [select([f"bfcl-{name}"]) for name in ("control", "decoys", "preamble")]
    assert [[case.task.name for case in suite] for suite in suites] == [[c.task.name for c in suites[0]]] * 3
    assert len(suites[0]) == 100
    plain, decoys, preamble = (suite[50].task.build(0) for suite in suites)
    assert (len(decoys.registry), decoys.prompt) == (len(plain.registry) + 128, plain.prompt)
    assert preamble.prompt.endswith(plain.prompt)
    assert len(preamble.prompt) > 30_000


def test_downloads_can_be_forbidden_and_a_copy_named(bfcl_wheel, empty_cache, monkeypatch):
    monkeypatch.setenv("HYBRID_NO_DOWNLOAD", "1")
    refused = bench("list", "bfcl")
    assert refused.exit_code == 2
    assert "HYBRID_BFCL_WHEEL" in refused.stderr
    monkeypatch.setenv("HYBRID_BFCL_WHEEL", str(bfcl_wheel))
    assert len(data.entries()) == 2351
    monkeypatch.setenv("HYBRID_BFCL_WHEEL", __file__)
    with pytest.raises(BenchError, match="cannot be read as a bfcl-eval wheel"):
        data.entries()


def test_the_wheel_is_fetched_once_and_verified(bfcl_wheel, empty_cache, tmp_path, monkeypatch, capsys):
    index = tmp_path / "index"
    index.mkdir()
    offered = shutil.copy(bfcl_wheel, index / data._WHEEL)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", index.as_uri())
    fetched = data.wheel()
    assert data.wheel() == fetched
    assert capsys.readouterr().err.count("Downloading") == 1
    fetched.write_bytes(b"torn")
    offered.write_bytes(bfcl_wheel.read_bytes() + b"\0")
    with pytest.raises(BenchError, match="checksum"):
        data.wheel()


def test_an_environment_without_pip_finds_another(monkeypatch):
    monkeypatch.setitem(sys.modules, "pip", None)
    command = data._pip()
    assert "-m" not in command
    assert subprocess.run([*command, "--version"], capture_output=True, timeout=60).stdout.startswith(b"pip ")
