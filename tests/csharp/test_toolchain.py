"""Finding an SDK, and filling the cache safely. No test downloads anything."""

import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hybrid import Executor, Registry
from hybrid.csharp.client.pool import hosts
from hybrid.csharp.client.process import HostProcess
from hybrid.csharp.sdk import build, download, toolchain
from hybrid.csharp.sdk.cache import make_once
from hybrid.dispatch.errors import HostError


@pytest.fixture
def bare_machine(monkeypatch, tmp_path):
    monkeypatch.setenv("HYBRID_CACHE_DIR", str(tmp_path / "cache"))
    for name in ("HYBRID_DOTNET", "HYBRID_NO_DOWNLOAD"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(toolchain, "_places", lambda: [tmp_path / "own"])


def lay_out_sdk(root, *versions):
    """The folders and files by which an SDK is recognised."""
    for version in versions:
        major = version.split(".")[0]
        compiler = root / "sdk" / version / "Roslyn" / "bincore"
        pack = root / "packs" / "Microsoft.NETCore.App.Ref" / f"{major}.0.1" / "ref" / f"net{major}.0"
        for folder in (compiler, pack, root / "shared" / "Microsoft.NETCore.App" / f"{major}.0.1"):
            folder.mkdir(parents=True, exist_ok=True)
        (compiler / "csc.dll").touch()
    (root / toolchain._DOTNET).touch()


@pytest.mark.parametrize(
    ("versions", "chosen"),
    [
        (["7.0.100"], None),
        (["8.0.99", "8.0.408"], "8.0.408"),
        (["9.0.100", "10.0.100-rc.2", "10.0.100"], "10.0.100"),
        (["8.0.408", "11.0.100"], "8.0.408"),
        (["11.0.100"], "11.0.100"),
    ],
)
def test_the_newest_tested_sdk_is_chosen(tmp_path, versions, chosen):
    lay_out_sdk(tmp_path, *versions)
    for place in (tmp_path, tmp_path / toolchain._DOTNET):
        assert getattr(toolchain.sdk_at(place), "version", None) == chosen


def test_the_users_own_sdk_comes_before_a_download(bare_machine, tmp_path):
    assert "hybrid doctor" in toolchain.why_unavailable()
    lay_out_sdk(toolchain.download_prefix() / "lib" / "dotnet", "10.0.100")
    assert toolchain.why_unavailable() is None
    lay_out_sdk(tmp_path / "own", "8.0.100")
    assert download.require_sdk().version == "8.0.100"


def test_a_wrong_setting_is_named_and_not_passed_over(bare_machine, monkeypatch, tmp_path):
    lay_out_sdk(tmp_path / "own", "8.0.100")
    monkeypatch.setenv("HYBRID_DOTNET", str(tmp_path / "nothing"))
    assert "HYBRID_DOTNET" in toolchain.why_unavailable()


def test_without_an_sdk_csharp_says_why_and_python_works(bare_machine, monkeypatch):
    monkeypatch.setenv("HYBRID_NO_DOWNLOAD", "1")
    monkeypatch.setattr(hosts, "_idle", [])
    with Executor(Registry()) as executor:
        error = executor.run("return 1;", "csharp").error
        assert executor.run("1").value == 1
    assert error.kind == "host"
    assert "HYBRID_NO_DOWNLOAD" in error.message
    assert toolchain.install_advice() in error.message
    assert not toolchain.cache_dir().exists()


def test_a_failed_download_gives_advice_and_leaves_nothing(bare_machine, monkeypatch, capsys):
    async def fail(prefix):
        lay_out_sdk(prefix / "lib" / "dotnet", "10.0.100")
        raise RuntimeError("the line went dead")

    monkeypatch.setattr(download, "_install", fail)
    with pytest.raises(HostError, match=r"the line went dead\nInstall it with"):
        download.require_sdk()
    assert toolchain.find_sdk() is None
    printed = capsys.readouterr()
    assert (printed.out, "Downloading" in printed.err) == ("", True)


def test_a_folder_is_made_once_by_many_and_after_a_killed_attempt(tmp_path):
    folder, fills, together = tmp_path / "made", [], threading.Barrier(4, timeout=20)
    die = "import os, sys, pathlib; from hybrid.csharp.sdk.cache import make_once;"
    die += "make_once(pathlib.Path(sys.argv[1]), lambda to: ((to / 'half').touch(), os._exit(9)), bool)"
    assert subprocess.run([sys.executable, "-c", die, folder], timeout=60).returncode == 9
    assert not folder.exists()

    def make(_):
        together.wait()
        make_once(folder, lambda partial: fills.append((partial / "whole").touch()), folder.exists)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(make, range(4)))
    assert (len(fills), [path.name for path in folder.iterdir()]) == (1, ["whole"])


def test_a_cache_that_cannot_be_written_names_the_setting(sdk, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HYBRID_CACHE_DIR", str(tmp_path / "file" / "cache"))
    with pytest.raises(HostError, match="HYBRID_CACHE_DIR"):
        build.build_host(sdk)


@pytest.mark.parametrize("name", [build.HOST_ASSEMBLY, build.RUNTIME_ASSEMBLY, build.RUNTIME_CONFIG])
@pytest.mark.parametrize("kept", [0, 40, None], ids=["emptied", "cut short", "lost"])
def test_a_damaged_file_in_the_cache_is_rebuilt(sdk, monkeypatch, tmp_path, name, kept):
    good = build.build_host(sdk)
    monkeypatch.setenv("HYBRID_CACHE_DIR", str(tmp_path))
    builds = []
    monkeypatch.setattr(
        build, "_build", lambda _, to: builds.append(shutil.copytree(good, to, dirs_exist_ok=True))
    )
    file = build.build_host(sdk) / name
    file.unlink() if kept is None else file.write_bytes(file.read_bytes()[:kept])
    for _ in range(2):
        build.build_host(sdk)
    assert (len(builds), file.read_bytes()) == (2, (good / name).read_bytes())


def test_a_build_is_keyed_by_sources_and_sdk(sdk, monkeypatch, tmp_path):
    monkeypatch.setattr(build, "sources_root", lambda: tmp_path)
    (tmp_path / "Host").mkdir()
    lay_out_sdk(tmp_path / "other", "9.0.100")
    folders = set()
    for text in ("class A { }", "class B { }"):
        (tmp_path / "Host" / "A.cs").write_text(text, encoding="utf-8")
        folders |= {build.host_folder(each) for each in (sdk, toolchain.sdk_at(tmp_path / "other"))}
    assert len(folders) == 4


def test_a_cache_that_dotnet_cannot_load_from_is_named(sdk, monkeypatch, tmp_path):
    monkeypatch.setenv("HYBRID_CACHE_DIR", str(tmp_path / f"a{os.pathsep}b"))
    with pytest.raises(HostError, match="Set HYBRID_CACHE_DIR"):
        HostProcess(sdk, 100, "")


def test_doctor_builds_and_runs_in_a_path_with_spaces_and_accents(sdk, monkeypatch, tmp_path):
    cache = tmp_path / "mon cache, déjà vu; #1".replace(os.pathsep, "")
    monkeypatch.setenv("HYBRID_CACHE_DIR", str(cache))
    monkeypatch.setenv("HYBRID_DOTNET", str(sdk.dotnet))
    command = [sys.executable, "-X", "utf8", "-c", "from hybrid.cli import main; main()", "doctor"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=240)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "C# is ready."), done.stderr
    assert str(cache) in done.stdout
    assert "Building" in done.stderr
