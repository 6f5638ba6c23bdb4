"""The host process: who may use it, what it knows, and how it ends."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import grpc
import psutil
import pytest

from hybrid import Executor, Limits, Registry
from hybrid.csharp.client import connection, engine
from hybrid.csharp.client.compilation import Compilation
from hybrid.csharp.client.pool import hosts
from hybrid.csharp.rpc.protocol import SECRET_ENTRY, SERVICE
from hybrid.remote.run_pb2 import Down, Reply, Stop

PLACE_200 = 'for (var i = 0; i < 200; i++) Place("a", [i]);'
ENVIRONMENT = ["System.Environment"]


def host_process(run):
    return psutil.Process(run("Environment.ProcessId", allow=ENVIRONMENT).value)


def test_a_host_killed_in_mid_run_changes_nothing_and_is_replaced(run, world):
    assert run('Place("kept", [0]);').ok
    host = host_process(run)
    world.after_place = lambda: len(world.things) == 121 and host.kill()
    result = run(PLACE_200)
    assert (result.error.kind, result.rolled_back, list(world.things)) == ("host", True, ["t0"])
    assert run("Find().Total").value == 1


def test_a_failure_in_mid_run_changes_nothing(run, world):
    result = run('for (var i = 0; i < 200; i++) Place("a", i == 119 ? "here" : new[] { i });')
    assert (result.error.kind, len(result.calls), world.things) == ("arguments", 120, {})


def test_a_host_that_dies_idle_is_replaced_unnoticed_and_gets_no_secrets(run, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "secret")
    hosts.close()
    host = host_process(run)
    assert (
        run('Environment.GetEnvironmentVariable("SOME_API_KEY") ?? "none"', allow=ENVIRONMENT).value == "none"
    )
    host.kill()
    assert run("1").value == 1


def test_executors_share_a_host_and_nothing_else(run):
    code = """
        Console.Write($"{++Counter.N} {State.Count} {1.5}");
        State["left"] = 1;
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        culture.NumberFormat.NumberDecimalSeparator = ",";
        CultureInfo.CurrentCulture = culture;
        static class Counter { public static int N; }
    """
    host = host_process(run)
    assert [run(code).stdout for _ in range(2)] == ["1 0 1.5"] * 2
    assert host_process(run) == host


def test_concurrent_runs_do_not_mix(run):
    def count(name):
        registry = Registry()
        registry.add_schema({"name": "who"}, lambda arguments: name)
        with Executor(registry) as executor:
            return executor.run("for (var i = 0; i < 50; i++) Console.Write(Who());", "csharp").stdout

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(count, "ab")) == ["a" * 50, "b" * 50]


def test_snippets_and_forgotten_bindings_unload(run, monkeypatch):
    hosts.close()
    monkeypatch.setattr(connection, "_KEPT_BINDINGS", 2)
    for number in range(20):
        registry = Registry()
        registry.add_schema({"name": f"tool{number}"}, lambda arguments: [1])
        with Executor(registry) as executor:
            code = f"record R(Json N); Console.Write(new R(1)); return new R(await Tool{number}Async());"
            assert executor.run(code, "csharp").ok
    count = """
        for (var i = 0; i < 10; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
        return AppDomain.CurrentDomain.GetAssemblies().Count(assembly => assembly.IsCollectible);
    """
    assert 2 <= run(count, allow=["System.*"]).value <= 5


def test_on_loopback_only_the_secret_gets_in(sdk, monkeypatch, tmp_path):
    no_socket_here = tmp_path / "dossier à moi"
    no_socket_here.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(no_socket_here))
    host = connection.Host(sdk, Limits().memory_mb)
    try:
        connections = psutil.Process(host.process.pid).net_connections()
        (address,) = (each.laddr for each in connections if each.status == psutil.CONN_LISTEN)
        assert address.ip.endswith("127.0.0.1")
        with grpc.insecure_channel(f"127.0.0.1:{address.port}", [("grpc.enable_http_proxy", 0)]) as stranger:
            for method in ("Bind", "Submit", "Compile"):
                for metadata in ([], [(SECRET_ENTRY, "0" * 64)]):
                    with pytest.raises(grpc.RpcError) as refusal:
                        stranger.unary_unary(f"/{SERVICE}/{method}")(b"", metadata=metadata, timeout=20)
                    assert refusal.value.code() == grpc.StatusCode.UNAUTHENTICATED
        assert host.bind(Compilation.of(Registry().catalog())) == b""
    finally:
        host.close()


@pytest.mark.skipif(sys.platform == "win32", reason="there the host listens on loopback")
def test_otherwise_nobody_else_can_connect(run):
    host = host_process(run)
    assert host.net_connections("inet") == []
    paths = [each.laddr for each in host.net_connections("unix") if each.laddr]
    assert paths
    assert not any(map(os.path.exists, paths))


def test_the_pipe_carries_overlapped_calls_stops_and_floods(run):
    host = host_process(run)
    code = "await Task.WhenAll(FindAsync(), FindAsync()); Console.Write(Find().Total); while (true) { }"
    result = run(code, seconds=0.5)
    assert (result.error.kind, result.stdout) == ("limit", "0")
    assert run("while (true) Find();", seconds=0.3, calls=10**6).error.kind == "limit"
    flood = "for (var i = 0; i < 90; i++) Console.Write(new string((char)(32 + i), 10000));"
    assert run(flood).stdout == "".join(chr(32 + i) * 10_000 for i in range(90))
    assert host_process(run) == host


def test_a_late_reply_or_stop_does_not_reach_the_next_run(run):
    host = host_process(run)
    for late in (Down(reply=Reply(id=1, value_json=b'{"total": 7}')), Down(stop=Stop())):
        with hosts.borrow(Limits().memory_mb) as borrowed:
            borrowed.process.pipe.send(late.SerializeToString())
        assert run("Find().Total").value == 0
    for _ in range(20):
        assert run('_ = PlaceAsync("a", [0]); return 1;').ok
        assert run('Place("b", [0]).Name').value == "b"
    assert host_process(run) == host


def test_messages_larger_than_the_pipe_arrive_whole():
    registry = Registry()
    registry.add_schema({"name": "echo", "inputSchema": {"properties": {"text": {}}}}, lambda a: a["text"])
    code = """
        var sizes = new[] { 0, 40, 16_380, 21_845, 1_000_000, 3 };
        var texts = sizes.Select(size => new string('日', size)).ToList();
        var overlapped = await Task.WhenAll(texts.Select(text => EchoAsync(text)));
        return texts.Select((text, i) => (string)Echo(text) == text && (string)overlapped[i] == text);
    """
    with Executor(registry) as executor:
        assert executor.run(code, "csharp").value == [True] * 6


def test_a_compile_that_takes_too_long_is_ended(run, monkeypatch):
    host_process(run)
    monkeypatch.setattr(engine, "COMPILE_SECONDS", 0.3)
    nested = "".join(f"xs.Sum(x{level} => " for level in range(14)) + "missing" + ")" * 14
    assert "to compile" in run(f"var xs = new[] {{ 1 }}; return {nested};").error.message


def test_the_host_dies_with_its_parent_and_keeps_off_its_stdout():
    parent_code = """if True:
        import hybrid
        registry = hybrid.Registry()
        registry.add_schema({"name": "report"}, lambda arguments: print(flush=True))
        hybrid.Executor(registry).run('Console.WriteLine("stray"); Report(); while (true) { }', "csharp")
    """
    with subprocess.Popen([sys.executable, "-c", parent_code], stdout=subprocess.PIPE) as parent:
        try:
            assert parent.stdout.readline().strip() == b""
            (host,) = psutil.Process(parent.pid).children()
        finally:
            parent.kill()
        assert parent.stdout.read() == b""
    _, living = psutil.wait_procs([host], timeout=1)
    assert not living or host.status() == psutil.STATUS_ZOMBIE
