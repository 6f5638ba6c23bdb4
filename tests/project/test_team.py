"""`hybrid init` in a repository that several people share."""

import io
import json
import os
import subprocess
import sys
import tomllib
import zipfile

import pytest

from hybrid.setup.clients import command_of, project_of
from tests.project.files import moved, place_of, servers_at, tree, write
from tests.support import ROOT, require

RELEASE = "4d60718"
CLIENTS = ["claude-code", "cursor", "vscode", "codex", "gemini", "opencode"]
EVERY_CLIENT = [f"--client={name}" for name in CLIENTS]
SERVER = {"command": "uvx", "args": ["mcp-for-blender"]}
TEAM_FILES = {
    ".mcp.json": {"mcpServers": {"blender": SERVER}},
    ".cursor/mcp.json": {"mcpServers": {"blender": SERVER}},
    ".codex/config.toml": b'[mcp_servers.blender]\ncommand = "uvx"\nargs = ["mcp-for-blender"]\n',
    "opencode.json": {"mcp": {"blender": {"type": "local", "command": ["uvx", "mcp-for-blender"]}}},
}


def git(*arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.check_output(["git", *identity, *map(str, arguments)], encoding="utf-8")


def commit():
    git("add", "--all")
    git("commit", "-qm", "Work")


def tracked_paths(tmp_path):
    """The tracked files that hold a path of this machine."""
    paths = [tmp_path.name, sys.prefix, json.dumps(sys.prefix)[1:-1]]
    search = ["git", "grep", "-lF", *(f"-e{path}" for path in paths)]
    return subprocess.run(search, capture_output=True, encoding="utf-8").stdout.split()


@pytest.fixture
def team(project):
    git("init", "-q")
    write(project / "project.godot", b"config_version=5\n")
    for name, content in TEAM_FILES.items():
        write(project / name, content)
    commit()
    return {name: (project / name).read_bytes() for name in TEAM_FILES}


@pytest.fixture
def become_teammate(project, tmp_path, monkeypatch):
    def become():
        git("clone", "-q", "-c", "core.autocrlf=true", project, clone := tmp_path.resolve() / "elsewhere")
        (home := tmp_path / "their home").mkdir()
        for name in ("HOME", "USERPROFILE", "APPDATA", "HYBRID_DATA_DIR"):
            monkeypatch.setenv(name, str(home))
        monkeypatch.chdir(clone)
        return clone, home

    return become


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """Runs the first release's own command."""
    archive = subprocess.run(
        ["git", "-C", ROOT, "archive", "--format=zip", RELEASE, "hybrid", "godot"], capture_output=True
    )
    require(archive.returncode == 0, "the history of this repository")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder := tmp_path_factory.mktemp("released"))
    return lambda *arguments: subprocess.run(
        [sys.executable, "-P", "-m", "hybrid", *arguments],
        env=os.environ | {"PYTHONPATH": str(folder)},
        check=True,
    )


@pytest.mark.parametrize("engine", ["godot", "unity"])
def test_a_teammate_s_init_changes_nothing_that_is_shared(
    hybrid, project, team, become_teammate, tmp_path, engine
):
    if engine == "unity":
        (project / "project.godot").unlink()
        for folder in ("Assets", "ProjectSettings"):
            write(project / folder / "file", b"")
    hybrid("init", "--yes", "--client=claude-code", "--client=gemini")
    commit()
    assert {name: (project / name).read_bytes() for name in TEAM_FILES} == team
    assert tracked_paths(tmp_path) == []

    clone, home = become_teammate()
    assert b"\r\n" in (clone / "hybrid.toml").read_bytes()
    if engine == "godot":
        write(home / ".claude.json", {"mcpServers": {"mine": {"command": "uvx", "args": ["godot-ai"]}}})
    hybrid("init", "--yes", *EVERY_CLIENT)
    assert git("status", "--porcelain") == ""
    assert moved(clone)["blender"] == SERVER
    assert "already set up" in hybrid("init", "--yes", *EVERY_CLIENT)
    hybrid("init", "--undo", "--yes")
    assert git("status", "--porcelain", "--ignored") == ""


def test_doctor_finds_no_fault_in_a_teammate_s_clone(hybrid, project, become_teammate, without_csharp):
    git("init", "-q")
    write(project / "project.godot", b"config_version=5\n")
    hybrid("init", "--yes", "--client=cursor")
    commit()
    become_teammate()
    hybrid("init", "--yes", *EVERY_CLIENT)
    assert hybrid("doctor").count("starts Hybrid as") == len(CLIENTS)
    assert git("status", "--porcelain") == ""


def test_a_server_of_the_team_s_is_switched_off_for_one_person(hybrid, project, team, home):
    said = hybrid("init", "--yes", *EVERY_CLIENT)
    claude = json.loads((home / ".claude.json").read_bytes())
    assert claude["projects"][project.as_posix()]["disabledMcpServers"] == ["blender"]
    assert servers_at(place_of(project, "opencode"))["blender"]["enabled"] is False

    claude["projects"][project.as_posix()]["disabledMcpServers"].append("later")
    write(home / ".claude.json", claude)
    with (project / ".git/info/exclude").open("a") as exclusions:
        exclusions.write("/notes\n")
    hybrid("init", "--undo", "--yes")
    personal = json.loads((home / ".claude.json").read_bytes())["projects"][project.as_posix()]
    assert personal == {"mcpServers": {}, "disabledMcpServers": ["later"]}
    lines = (project / ".git/info/exclude").read_text().splitlines()
    assert [line for line in lines if not line.startswith("#")] == ["/notes"]
    assert "Switch it off in Cursor" in said


def test_a_repository_that_is_made_later_gets_no_path(hybrid, project, tmp_path):
    hybrid("init", "--yes", *EVERY_CLIENT)
    git("init", "-q")
    commit()
    assert tracked_paths(tmp_path) == []
    assert "hybrid.toml" in git("ls-files")


def test_without_git_on_the_path_the_team_s_files_are_left_alone(hybrid, project, team, monkeypatch):
    monkeypatch.setenv("PATH", "")
    hybrid("init", "--yes", *EVERY_CLIENT)
    assert {name: (project / name).read_bytes() for name in TEAM_FILES} == team
    assert "already set up" in hybrid("init", "--yes", *EVERY_CLIENT)


def test_two_games_in_one_repository_each_have_their_own_entry(hybrid, project, tmp_path):
    git("init", "-q")
    games = [project / "one [a]", project / "two"]
    for game in games:
        game.mkdir()
        hybrid("init", game, "--yes", "--client=claude-code", "--client=codex")
    commit()
    assert tracked_paths(tmp_path) == []
    assert not place_of(project, "codex", -1).path.exists()
    assert [project_of(servers_at(place_of(game, "codex"))["hybrid"]) for game in games] == games
    together = servers_at(place_of(project, "claude-code")).values()
    assert [command_of(entry)[-2:] for entry in together] == [[str(game), "--only-here"] for game in games]


def test_an_entry_that_a_tracked_file_cannot_take_serves_only_its_project(hybrid, project, team):
    assert "offers no tools in the others" in hybrid("init", "--yes", "--client=codex")
    (entry,) = servers_at(place_of(project, "codex", -1)).values()
    assert command_of(entry)[-2:] == [str(project), "--only-here"]


def test_a_team_s_own_portable_entry_stays(hybrid, project, team):
    write(
        project / ".mcp.json",
        {"mcpServers": {"hybrid": {"command": "hybrid", "args": ["serve", "--project", "."]}}},
    )
    commit()
    hybrid("init", "--yes", "--client=claude-code")
    assert ".mcp.json" not in git("status", "--porcelain")


@pytest.mark.parametrize("commits_it", [False, True])
def test_what_the_first_release_set_up_is_put_right_and_can_be_undone(
    hybrid, project, home, team, released, tmp_path, commits_it
):
    def files():
        return {path: content for path, content in tree(project, home).items() if ".git" not in path.parts}

    before = files()
    released("init", "--yes", *EVERY_CLIENT)
    assert "blender" not in (project / ".mcp.json").read_text()
    if commits_it:
        commit()
        assert len(tracked_paths(tmp_path)) == len(CLIENTS)

    hybrid("init", "--yes")
    commit()
    assert tracked_paths(tmp_path) == []
    for name, index in (("claude-code", 1), ("cursor", 0), ("codex", 0), ("opencode", 1)):
        assert list(servers_at(place_of(project, name, index))) == ["blender"]
    asked = tomllib.loads((project / "hybrid.toml").read_text())["ask"]
    assert asked == ["execute_blender_code", "write_file", "call_method"]

    hybrid("init", "--yes")
    assert git("status", "--porcelain") == ""
    assert project_of(servers_at(place_of(project, "gemini"))["hybrid"]) == project
    hybrid("init", "--undo", "--yes")
    assert files() == before


def test_the_first_release_s_entry_for_codex_leaves_other_projects(hybrid, project, released):
    released("init", "--yes", "--client=codex")
    assert list(servers_at(everywhere := place_of(project, "codex", -1))) == ["hybrid"]
    hybrid("init", "--yes", "--client=codex")
    assert not servers_at(everywhere)
    assert list(servers_at(place_of(project, "codex"))) == ["hybrid"]


def test_a_key_that_was_never_committed_is_not_given_to_the_team(hybrid, project, released):
    git("init", "-q")
    write(project / ".mcp.json", {"mcpServers": {"blender": SERVER | {"env": {"KEY": "sk-secret"}}}})
    released("init", "--yes", "--client=claude-code")
    commit()
    hybrid("init", "--yes")
    commit()
    assert "sk-secret" not in git("log", "--patch")
    assert moved(project)["blender"]["env"] == {"KEY": "sk-secret"}


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_no_path_reaches_a_tracked_file_through_a_link(hybrid, project, team, tmp_path):
    (project / ".gemini").mkdir()
    (project / ".gemini/settings.json").symlink_to(project / ".mcp.json")
    hybrid("init", "--yes", "--client=gemini")
    assert (project / ".mcp.json").read_bytes() == team[".mcp.json"]
