"""The branches that only Windows or macOS takes, as far as Linux can take them too."""

import os
import sys
from pathlib import Path

import psutil
import pytest

from hybrid import Executor, Limits, McpServers, Registry
from hybrid.csharp.sdk import toolchain
from hybrid.python import memory
from hybrid.remote import child
from hybrid.setup import doctor, initialising
from hybrid.sources.attach.godot import launcher
from hybrid.sources.attach.godot.playing import mirror
from hybrid.sources.mcp import config, process
from tests.csharp.test_toolchain import lay_out_sdk
from tests.mcp.conftest import Unruly

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="elsewhere the other tests take these branches"
)


class Pretending:
    """A module, with some of its attributes replaced for one importer."""

    def __init__(self, module, **replaced):
        vars(self).update(replaced, _module=module)

    def __getattr__(self, name):
        return getattr(self._module, name)


@pytest.fixture
def pretend(monkeypatch):
    def pretend(module, system):
        if hasattr(module, "sys"):
            monkeypatch.setattr(module, "sys", Pretending(sys, platform=system))
        if hasattr(module, "os") and system == "win32":
            monkeypatch.setattr(module, "os", Pretending(os, name="nt"))

    return pretend


@pytest.mark.parametrize("system", ["win32", "darwin"])
def test_the_worker_runs_scripts_and_keeps_its_limits_without_seccomp(monkeypatch, pretend, system):
    elsewhere = "import types; from hybrid.python.worker import confinement; "
    elsewhere += f"confinement.sys = types.SimpleNamespace(**vars(sys) | dict(platform={system!r})); "
    monkeypatch.setattr(child, "_BOOTSTRAP", child._BOOTSTRAP.replace("importlib.", elsewhere + "importlib."))
    pretend(memory, system)
    with Executor(Registry(), isolation="process", limits=Limits(memory_mb=64)) as executor:
        code = (
            "import datetime, re\nre.sub('a', 'é', str(datetime.datetime.strptime('2001', '%Y').year) + 'a')"
        )
        assert executor.run(code).value == "2001é"
        assert "Did you mean" in executor.run("height = 1\nheigth").text
        assert "memory" in executor.run("rows = []\nwhile True: rows.append([0] * 10_000)").error.message
        assert executor.run("1").ok


def test_memory_is_watched_without_the_proc_folder(pretend):
    pretend(memory, "darwin")
    size = memory._size_reader.__wrapped__(os.getpid())
    before, ballast = size(), b"x" * 50_000_000
    assert size() - before > len(ballast) / 2


def test_a_server_starts_and_ends_as_on_windows(pretend, tmp_path):
    pretend(process, "win32")
    (registry := Registry()).add_source(McpServers({"a": Unruly(tmp_path).entry(env={"greeting": "hi"})}))
    with Executor(registry) as executor:
        seen = executor.call("environment")
    registry.close()
    assert seen["GREETING"] == "hi" and not psutil.pid_exists(seen["pid"])


def test_a_windows_command_keeps_its_backslashes_and_quotes(pretend, tmp_path):
    pretend(config, "win32")
    pretend(initialising, "win32")
    line = r'"C:\Program Files\x.exe" C:\games\a'
    entry = config.parse_config({"a": {"command": line}})["a"].resolved(tmp_path)
    assert [entry.command, *entry.args] == [r"C:\Program Files\x.exe", r"C:\games\a"]
    assert initialising._quoted([entry.command, *entry.args]) == line


def test_dotnet_is_found_in_program_files_and_compared_with_an_emulated_python(
    pretend, monkeypatch, tmp_path
):
    lay_out_sdk(root := tmp_path / "dotnet", "10.0.100")
    manifest = root / "shared/Microsoft.NETCore.App/10.0.1/Microsoft.NETCore.App.deps.json"
    manifest.write_text('{"runtimeTarget": {"name": ".NETCoreApp,Version=v10.0/win-arm64"}}')
    for name in ("PATH", "DOTNET_ROOT", "HYBRID_DOTNET"):
        monkeypatch.setenv(name, "")
    monkeypatch.setenv("PROGRAMFILES", str(tmp_path))
    pretend(toolchain, "win32")
    pretend(doctor, "win32")
    monkeypatch.setattr(doctor.sysconfig, "get_platform", lambda: "win-amd64")
    assert (sdk := toolchain.find_sdk()).root == root and "winget" in toolchain.install_advice()
    assert doctor._check_processor(sdk).text == "Python is built for x64, but this .NET is for arm64"


@pytest.mark.parametrize("system", ["win32", "darwin"])
def test_godot_gets_a_window_on_a_desktop_but_not_in_ci(pretend, monkeypatch, system):
    pretend(launcher, system)
    for ci, has_window in (("", True), ("true", False)):
        monkeypatch.setenv("CI", ci)
        assert launcher.has_display() == has_window


def test_a_file_is_copied_for_the_game_where_links_are_forbidden(monkeypatch, tmp_path):
    def forbidden(*arguments):
        raise OSError("A required privilege is not held by the client")

    monkeypatch.setattr(Path, "symlink_to", forbidden)
    (tmp_path / "a.gd").write_text("extends Node")
    mirror.link(tmp_path / "a.gd", tmp_path / "b.gd")
    assert (tmp_path / "b.gd").read_text() == "extends Node"
