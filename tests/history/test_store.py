"""What is recorded, and what the store survives."""

import contextlib
import json
import os
import random
import sqlite3
import subprocess
import sys
import time

import pytest

from hybrid import Editor, History, Image, Registry, ToolError
from hybrid.history import database
from hybrid.history.records import Entry, HistoryError
from hybrid.history.store import Store
from tests.history.conftest import eventually

PLACE = 'place_object("cube", [0, 0, 0], name="box")'
WRITER = """
import sys
from hybrid import Executor, History, Registry
registry = Registry()

@registry.tool
def send(n: int) -> int:
    return n

with Executor(registry, listeners=[History(sys.argv[1])]) as executor:
    print("ready", flush=True)
    sys.stdin.readline()
    for n in range(int(sys.argv[2])):
        assert executor.run(f"send({n}); send(-1)").ok
        print(n, flush=True)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "history.sqlite3"


@pytest.fixture
def store(path):
    with contextlib.closing(Store(path)) as store:
        yield store


@pytest.fixture
def recording(make_executor, path):
    """Makes an executor that records. Its tools are `echo`, `fail` and `noise`, unless others are given."""
    registry, histories = Registry(), []

    @registry.tool
    def echo(value: object) -> object:
        return value

    @registry.tool(effect="read")
    def fail() -> None:
        raise ToolError("no luck")

    @registry.tool(effect="read")
    def noise(size: int) -> Image:
        return Image(random.randbytes(size))

    def recording(tools=registry, **options):
        histories.append(History(path, **options))
        return make_executor(tools, listeners=histories[-1:])

    yield recording
    for history in histories:
        history.close()


@contextlib.contextmanager
def writers(path, count, runs):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with contextlib.ExitStack() as stack:
        command = [sys.executable, "-c", WRITER, path, str(runs)]
        started = [stack.enter_context(subprocess.Popen(command, text=True, **pipes)) for _ in range(count)]
        for process in started:
            stack.callback(process.kill)
            assert process.stdout.readline() == "ready\n"
        for process in started:
            print(file=process.stdin, flush=True)
        yield started


def test_a_run_is_stored_with_its_calls_its_outcome_and_its_pictures(recording, store):
    result = recording().run('# Say hello\nprint(echo("é"))\nnoise(9)\nfail()')
    (entry,) = store.entries(9)
    details = store.details(entry.id)
    assert (entry.title, entry.status, entry.error, entry.call_count) == ("Say hello", "failed", "no luck", 3)
    assert (details.text, details.stdout, details.failure["line"]) == (result.text, "é\n", 4)
    first, _, last = details.calls
    assert first.items() >= {"tool": "echo", "arguments": {"value": "é"}, "result": "é", "line": 2}.items()
    assert first["seconds"] == pytest.approx(result.calls[0].seconds, abs=1e-6)
    assert (last["ok"], last["error"], details.not_undone) == (False, "no luck", [0])
    assert store.part(entry.id, "image 0") == result.images[0].data


def test_changes_dry_runs_and_direct_calls_are_told_apart(recording, store):
    executor = recording(Editor().registry, pictures=True)
    executor.run(PLACE), executor.run(PLACE, dry_run=True), executor.call("get_scene_info")
    direct, dry, real = store.entries(9)
    assert (real.status, real.totals(), dry.status) == ("done", {"added": 1}, "dry run")
    assert "box" in store.details(real.id).changes["added"][0]
    assert store.pictures(real.id)[""].startswith(b"\x89PNG")
    assert (direct.language, direct.title, direct.totals()) == ("json", "get_scene_info", {})


@pytest.mark.parametrize(
    "code", ["'\ud83d'", "# \0 x", "echo(float('nan'))", "echo('\\ud83d')", "", "echo('x' * 100_000)", "1 +"]
)
def test_any_script_can_be_stored_and_read_as_strict_json(recording, store, code):
    result = recording().run(code)
    (entry,) = store.entries(9)
    assert entry.status == ("done" if result.ok else "failed")
    assert len(json.dumps(vars(store.details(entry.id))["calls"], allow_nan=False)) < 1000


def test_a_run_that_is_killed_shows_the_irreversible_calls_that_had_started(project):
    project.use_own_tools()
    with project.running('draw("image/png"); send("first"); send("hang"); send("never")') as process:
        eventually(lambda: "hang" in project.sent())
        assert project.log()[0]["status"] == "running"
        process.kill()
        process.wait()
    shown = project.show(1)
    assert (shown["status"], shown["ok"]) == ("cut off", False) and 'send("never")' in shown["code"]
    assert [call["arguments"]["text"] for call in shown["calls"]] == ["first", "hang"]
    assert "Irreversible calls that had started" in project.hybrid("show", 1).stdout


def test_a_kill_at_any_moment_loses_no_run_that_had_ended(path, store):
    moments, reported = random.Random(1), 0
    with writers(path, 3, 10**6) as started:
        for process in started:
            assert process.stdout.readline() == "0\n"
            time.sleep(moments.random() / 10)
            process.kill()
            process.wait()
            reported += 1 + len(process.stdout.read().split())
    with store.database.transaction() as sql:
        assert sql.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    done = [entry for entry in store.entries(10**6) if entry.status != "cut off"]
    assert reported <= len(done) <= reported + 3
    assert all(entry.ok and len(store.details(entry.id).calls) == 2 for entry in done)


def test_several_processes_start_and_share_one_store(path, store):
    with writers(path, 3, 40) as started:
        assert [process.communicate()[1] for process in started] == [""] * 3
    assert [(entry.id, entry.status) for entry in store.entries(999)] == [
        (n, "done") for n in range(120, 0, -1)
    ]


def test_the_oldest_runs_make_room(recording, store, path):
    executor = recording(megabytes=1)
    for _ in range(40):
        executor.run("noise(100_000)")
    ids = [entry.id for entry in store.entries(99)]
    assert 5 < len(ids) < 10 and ids == list(range(40, 40 - len(ids), -1))
    with store.database.transaction() as sql:
        assert (
            sql.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[
                0
            ]
            < 1.3e6
        )


def test_one_huge_run_does_not_push_out_the_others(recording, store):
    executor = recording(megabytes=1)
    executor.run("1"), executor.run("noise(2_000_000)")
    details = store.details(2)
    assert len(store.entries(9)) == 2 and details.left_out == ["image 0"] and len(details.calls) == 1


@pytest.mark.parametrize("start", [0, 4096], ids=["header", "tables"])
def test_a_damaged_store_is_set_aside_and_the_run_is_recorded(project, start, caplog):
    project.run("1")
    path = project.store.database.path
    path.write_bytes(damaged := path.read_bytes()[:start] + b"\xff" * (path.stat().st_size - start))
    refused = project.hybrid("log")
    assert refused.exit_code == 2 and "is damaged" in refused.stderr
    assert project.run(PLACE).exit_code == 0 and "box" in project.objects()
    assert "is kept as history.sqlite3.damaged" in caplog.text
    assert path.with_name("history.sqlite3.damaged").read_bytes() == damaged
    assert [run["added"] for run in project.log()] == [1]


def test_a_full_disk_fails_no_script_and_recording_resumes_after_it(recording, store, monkeypatch, caplog):
    def connect_to_a_full_disk(*arguments, connect=sqlite3.connect, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")  # SQLite then reports "database or disk is full"
        return connection

    store.entries(1)
    executor = recording()
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", connect_to_a_full_disk)
        assert executor.run("noise(500_000)").ok and executor.run("noise(500_000)").ok
    assert caplog.text.count("disk is full. Scripts still run") == 1
    assert executor.run("noise(500_000)").ok
    newest, *unfinished = store.entries(9)
    assert newest.status == "done" and all(entry.status != "running" for entry in unfinished)


def test_a_locked_store_fails_no_script(recording, store, monkeypatch, caplog):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 0.05)
    with store.database.transaction(write=True):
        assert recording().run("echo(1)").value == 1
    assert "database is locked" in caplog.text


def test_a_store_that_is_deleted_is_started_again(recording, store, path):
    if os.name == "nt":
        pytest.skip("Windows cannot delete a file that is open")
    executor = recording()
    executor.run("1")
    for file in path.parent.glob("history.*"):
        file.unlink()
    executor.run("2")
    assert [entry.title for entry in store.entries(9)] == ["2"] and path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("change", "cause"),
    [("user_version = 99", "has version 99"), ("application_id = 7", "another program's")],
)
def test_a_file_that_is_not_ours_to_write_is_left_alone(recording, store, path, caplog, change, cause):
    store.write(Entry(language="python"), {})
    with store.database.transaction(write=True) as sql:
        sql.execute(f"PRAGMA {change}")
    store.close()
    before = path.read_bytes()
    assert recording().run("echo(1)").ok and cause in caplog.text and path.read_bytes() == before
    with pytest.raises(HistoryError, match=cause):
        store.entries(1)


def test_secrets_are_replaced_wherever_a_run_repeats_them(recording, store, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", 'sk-"é"-12345')
    executor = recording(secrets=[("Authorization", "Bearer abcdefgh"), ("DEBUG", "true")])
    executor.run(
        "# abcdefgh\nprint(echo({'abcdefgh': ['sk-\"é\"-12345', 'true']}))\nraise Exception('abcdefgh')"
    )
    (entry,) = store.entries(9)
    details = store.details(entry.id)
    assert details.calls[0]["result"] == {"${Authorization}": ["${SHOP_API_KEY}", "true"]}
    assert "abcdefgh" not in repr((entry, details)) and "12345" not in repr((entry, details))


def test_the_values_of_a_server_s_settings_are_not_stored(project):
    server = project.folder / "server.py"
    server.write_text(
        "import os\nfrom mcp.server import MCPServer\nserver = MCPServer()\n"
        "@server.tool()\ndef where() -> str:\n    return os.environ['PLACE']\nserver.run()\n"
    )
    entry = {"command": sys.executable, "args": [str(server)], "env": {"PLACE": "under the doormat"}}
    (project.folder / "mcp.json").write_text(json.dumps({"mcpServers": {"own": entry}}))
    project.configure('mcp = "mcp.json"')
    assert "under the doormat" in project.run("print(where())").stdout
    shown = json.dumps(project.show(1))
    assert "${PLACE}" in shown and "doormat" not in shown
