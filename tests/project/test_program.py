"""Finding Godot, with each system's folders laid out in a scratch home."""

import runpy
import sys

import pytest

from hybrid.sources.attach.godot import program

WINGET = "AppData/Local/Microsoft/WinGet/Packages/GodotEngine.GodotEngine_Source"


@pytest.fixture
def install(home, monkeypatch):
    monkeypatch.delenv("HYBRID_GODOT", raising=False)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("ProgramFiles(x86)", str(home / "Programs [32]"))

    def install(name):
        (path := home / name).parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o755)
        return str(path)

    return install


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a real Godot may be installed")
@pytest.mark.parametrize(
    ("system", "wanted", "others"),
    [
        (
            "win32",
            f"{WINGET}/Godot_v4.10-stable_win64.exe",
            [f"{WINGET}/Godot_v4.11-stable_win64_console.exe", f"{WINGET}/Godot_v4.6.1-stable_win64.exe"],
        ),
        ("win32", "scoop/apps/godot-mono/current/godot-mono.exe", []),
        ("win32", "Programs [32]/Steam/steamapps/common/Godot Engine/godot.windows.opt.tools.64.exe", []),
        (
            "darwin",
            "Applications/Godot.app/Contents/MacOS/Godot",
            ["Applications/Godot 3.6.app/Contents/MacOS/Godot"],
        ),
        ("linux", ".local/share/flatpak/exports/bin/org.godotengine.Godot", ["Downloads/godot4.9"]),
    ],
)
def test_the_newest_godot_is_found_where_installers_put_it(install, monkeypatch, system, wanted, others):
    path = install(wanted)
    for other in others:
        install(other)
    monkeypatch.setattr(program, "sys", type("Sys", (), {"platform": system}))
    assert program.find_program() == path


@pytest.mark.skipif(sys.platform == "win32", reason="a program's name needs an extension there")
def test_the_variable_may_name_a_mac_application(install, home, monkeypatch):
    path = install("My Tools/Godot.app/Contents/MacOS/Godot")
    monkeypatch.setenv("HYBRID_GODOT", "~/My Tools/Godot.app")
    assert program.find_program() == path
    monkeypatch.setenv("HYBRID_GODOT", str(home / "Other.app"))
    with pytest.raises(FileNotFoundError, match=r"Other\.app\. Set HYBRID_GODOT"):
        program.find_program()


def test_on_windows_godot_gets_a_process_group_that_ignores_ctrl_c(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert runpy.run_path(program.__file__)["DETACHED"] == {"creationflags": 0x200}
