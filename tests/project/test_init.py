"""`hybrid init`, on clients' files as people really save them."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from hybrid.setup.clients import command_of, project_of
from hybrid.sources.mcp.config import read_config
from tests.project.files import moved, place_of, servers_at, tree, write

SECRET = "sk-very-secret"
JSON = """\
// My settings: ünïcode too
{
\t"theme": "dark", /* keep */
\t"KEY": {
\t\t// for issues
\t\t"github": {"url": "https://example.com//mcp", "headers": {"a": "b, }"}}, // trailing remark
\t\t// for modelling
\t\t"blender": {"command": "uvx", "args": ["blender-mcp"], "env": {"TOKEN": "SECRET"}},
\t},
\t"last": [1.50, 2,],
}
""".replace("SECRET", SECRET)
TOML = """\
# My settings: ünïcode too
model = "gpt-5"  # keep

# for issues
[mcp_servers.github]
url = "https://example.com//mcp"

# for modelling
[mcp_servers.blender]
command = "uvx"
args = ["blender-mcp"]

[mcp_servers.blender.env]
TOKEN = "SECRET"

# about the profile
[profiles.fast]
effort = 'low'
""".replace("SECRET", SECRET)
NAMES = ["claude-code", "claude-desktop", "cursor", "vscode", "codex", "gemini", "opencode"]


@pytest.fixture(autouse=True)
def no_client_on_the_path(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
@pytest.mark.parametrize("name", NAMES)
def test_init_keeps_all_else_and_undo_restores_every_byte(hybrid, project, home, name, encoding, newline):
    place = place_of(project, name, -1 if name == "claude-code" else 0)
    text = TOML if name == "codex" else JSON.replace("KEY", place.keys[0])
    write(place.path, text.replace("\n", newline).encode(encoding))
    before = tree(project, home)

    assert SECRET not in hybrid("init", "--dry-run")
    assert tree(project, home) == before
    hybrid("init", "--yes")

    listed = servers_at(place) | servers_at(place_of(project, name))
    assert list(listed) == ["github", "hybrid"]
    assert project_of(listed["hybrid"]) == project
    assert Path(command_of(listed["hybrid"])[0]).is_absolute()
    assert moved(project) == {
        "blender": {"command": "uvx", "args": ["blender-mcp"], "env": {"TOKEN": SECRET}}
    }
    raw = place.path.read_bytes()
    after = raw.decode(encoding)
    assert after.encode(encoding) == raw and after.count("\n") == after.count(newline)
    kept = [
        line
        for line in text.splitlines()
        if line and not any(word in line for word in ("blender", "uvx", SECRET))
    ]
    remaining = iter(after.splitlines())
    assert all(line in remaining for line in kept), after

    set_up = tree(project, home)
    assert "already set up" in hybrid("init", "--yes")
    assert tree(project, home) == set_up
    hybrid("init", "--undo", "--yes")
    assert tree(project, home) == before
    assert "nothing to put back" in hybrid("init", "--undo", "--yes")


def test_each_client_gets_its_own_file_and_time_limit(hybrid, project, home):
    hybrid("init", "--yes", *(f"--client={name}" for name in NAMES))
    entries = {name: servers_at(place_of(project, name))["hybrid"] for name in NAMES}
    assert {
        name: entry.get("timeout") for name, entry in entries.items() if "timeout" in entry
    } == dict.fromkeys(["claude-code", "gemini", "opencode"], 3_600_000)
    assert entries["codex"]["tool_timeout_sec"] == 3600
    assert entries["codex"]["omit_tools_from"] == ["code_mode", "deferred"]
    assert entries["opencode"]["codemode"] is False
    for file in (
        ".claude/skills/hybrid/SKILL.md",
        ".agents/skills/hybrid/SKILL.md",
        ".codex/config.toml",
        ".cursor/mcp.json",
        ".vscode/mcp.json",
        ".gemini/settings.json",
        ".opencode/opencode.json",
    ):
        assert (project / file).is_file()
    hybrid("init", "--undo", "--yes")
    assert tree(project, home) == {}


@pytest.mark.parametrize(
    ("system", "folder"),
    [("win32", "AppData/Roaming"), ("darwin", "Library/Application Support"), ("linux", ".config")],
)
def test_desktop_programs_are_found_on_each_system(project, home, monkeypatch, system, folder):
    monkeypatch.setattr(sys, "platform", system)
    assert place_of(project, "claude-desktop").path == home / folder / "Claude/claude_desktop_config.json"
    assert place_of(project, "vscode", -1).path == home / folder / "Code/User/mcp.json"


def test_claude_desktop_as_a_windows_package_reads_its_own_copy(project, home):
    (own := home / "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude").mkdir(
        parents=True
    )
    assert place_of(project, "claude-desktop").path.parent == own


def test_no_secret_reaches_a_file_that_git_would_track(hybrid, project, home):
    server = {"command": "uvx", "args": ["blender-mcp", "--key", SECRET]}
    write(home / ".claude.json", {"mcpServers": {"modeller": server}})
    subprocess.run(["git", "init", "-q"], check=True)
    assert "leaves your other projects" in hybrid("init", "--yes")
    subprocess.run(["git", "add", "--all"], check=True)
    staged = subprocess.check_output(["git", "diff", "--cached"], encoding="utf-8")
    assert "hybrid.toml" in staged and SECRET not in staged
    assert moved(project) == {"modeller": server}


def test_tools_that_run_code_need_approval_once_their_server_moves(hybrid, project):
    write(project / "hybrid.toml", b'# mine\r\nask = "save*"\r\n[agent]\r\nmax-turns = 5\r\n')
    write(project / ".mcp.json", {"mcpServers": {"blender": {"command": "uvx", "args": ["mcp-for-blender"]}}})
    hybrid("init", "--yes")
    expected = b'# mine\r\nask = ["save*", "execute_blender_code"]\r\n[agent]\r\nmax-turns = 5\r\n'
    assert (project / "hybrid.toml").read_bytes() == expected


def test_the_first_init_keeps_its_own_rules_when_a_server_moves(hybrid, project):
    write(project / "project.godot", b"config_version=5\n")
    write(project / ".mcp.json", {"mcpServers": {"blender": {"command": "uvx", "args": ["mcp-for-blender"]}}})
    hybrid("init", "--yes")
    settings = tomllib.loads((project / "hybrid.toml").read_text())
    assert settings["ask"] == ["execute_blender_code"]
    assert settings["review-code"] and settings["autosave"] and (project / settings["tests"]).is_dir()


def test_servers_stay_if_the_project_names_its_own_file_of_them(hybrid, project):
    write(project / "hybrid.toml", b'mcp = "tracked.json"')
    write(project / ".mcp.json", {"mcpServers": {"blender": {"command": "b"}}})
    assert "names its own file of servers" in hybrid("init", "--yes")
    assert "blender" in servers_at(place_of(project, "claude-code", 1))


def test_it_asks_before_moving_and_before_writing(hybrid, project, home):
    write(project / ".mcp.json", {"mcpServers": {"blender": {"command": "b"}}})
    before = tree(project, home)
    assert "Nothing was changed" in hybrid("init", answers="y\nn\n")
    assert "pass --yes" in hybrid("init", answers="", status=2)
    assert tree(project, home) == before
    hybrid("init", answers="n\ny\n")
    assert [list(servers_at(place_of(project, "claude-code", n))) for n in (0, 1)] == [
        ["hybrid"],
        ["blender"],
    ]


def test_a_file_that_is_saved_while_the_user_reads_is_not_overwritten(hybrid, project, home, monkeypatch):
    monkeypatch.setattr("typer.confirm", lambda *_, **__: write(home / ".claude.json", {"new": 1}) or True)
    assert "just been changed" in hybrid("init", "--client", "claude-code", status=2)
    assert tree(project, home) == {home / ".claude.json": b'{"new": 1}'}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cursor", b'{"mcpServers": {"a": }'),
        ("cursor", b"[]"),
        ("cursor", b'{"mcpServers": []}'),
        ("cursor", b'{"name": "caf\xe9"}'),
        pytest.param("cursor", b'{"a":' * 100_000, id="deep"),
        ("codex", b"[mcp_servers.a]\n[mcp_servers.a]"),
    ],
)
def test_a_file_that_cannot_be_parsed_is_left_alone(hybrid, project, name, content):
    write(path := place_of(project, name).path, content)
    assert f"{path} is left alone" in hybrid(
        "init", "--yes", "--client", name, "--client", "gemini", status=1
    )
    assert path.read_bytes() == content
    assert "hybrid" in servers_at(place_of(project, "gemini"))


def test_a_server_that_cannot_be_removed_is_not_copied(hybrid, project, home):
    write(home / ".cursor/mcp.json", {"mcpServers": {"blender": {"command": "b"}}})
    (home / ".cursor/mcp.json").chmod(0o400)
    assert "it is read-only" in hybrid("init", "--yes")
    assert not (project / ".hybrid").exists()


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_a_linked_private_file_stays_linked_and_private(hybrid, project, home):
    write(real := home / "dotfiles" / "mcp.json", {})
    real.chmod(0o600)
    (home / ".claude.json").symlink_to(real)
    hybrid("init", "--yes")
    assert "hybrid" in real.read_text() and real.stat().st_mode & 0o777 == 0o600
    assert (home / ".claude.json").is_symlink()


def test_only_this_projects_editor_servers_move(hybrid, project, home):
    stay = {
        "community-docs": {"command": "npx", "args": ["community-mcp"]},
        "files": {"command": "npx", "args": ["server-filesystem", "/games/godot-town"]},
        "blender-off": {"command": "b", "disabled": True},
        "blender-asks": {"command": "b", "env": {"KEY": "${input:key}"}},
        "UnityMCP": {"url": "http://localhost:8080/mcp"},
    }
    write(
        home / ".cursor/mcp.json", {"mcpServers": stay | {"3d": {"command": "uvx", "args": ["blender-mcp"]}}}
    )
    write(
        project / ".cursor/mcp.json", {"mcpServers": {"again": {"command": "uvx", "args": ["blender-mcp"]}}}
    )
    assert "only the client can fill in ${input:key}" in hybrid("init", "--yes")
    assert servers_at(place_of(project, "cursor", -1)) == stay
    assert list(moved(project)) == ["again"]


def test_a_moved_server_keeps_its_meaning_and_its_variables(hybrid, project, home, monkeypatch):
    write(
        project / ".codex/config.toml",
        b'[mcp_servers.unity]\nurl = "http://[::1]"\nbearer_token_env_var = "A"\ndisabled_tools = ["x"]',
    )
    local = {"type": "local", "command": ["uvx", "blender-mcp"], "environment": {"K": "{env:B}"}}
    write(project / "opencode.jsonc", {"mcp": {"blender": local}})
    write(project / ".gemini/settings.json", {"mcpServers": {"godot": {"command": "g", "env": {"K": "$C"}}}})
    for name in "ABC":
        monkeypatch.setenv(name, name.lower())
    hybrid("init", "--yes")
    read = {
        name: entry.resolved(project) for name, entry in read_config(project / ".hybrid/servers.json").items()
    }
    assert (read["unity"].headers, read["unity"].excluded) == ({"Authorization": "Bearer a"}, ["x"])
    assert (read["blender"].command, read["blender"].args, read["blender"].env) == (
        "uvx",
        ["blender-mcp"],
        {"K": "b"},
    )
    assert read["godot"].env == {"K": "c"}
    assert servers_at(place_of(project, "codex"))["hybrid"]["env_vars"] == ["A", "B", "C"]
    assert servers_at(place_of(project, "gemini"))["hybrid"]["env"]["C"] == "${C}"


def test_undo_keeps_what_was_edited_since(hybrid, project):
    write(project / ".mcp.json", {"mcpServers": {"blender": {"command": "b"}}})
    hybrid("init", "--yes")
    place = place_of(project, "claude-code", 1)
    write(place.path, {"mcpServers": servers_at(place) | {"new": {"command": "n"}}})
    (project / "hybrid.toml").write_text("max-calls = 5")
    assert "hybrid.toml is left alone" in hybrid("init", "--undo", "--yes")
    assert servers_at(place) == {"new": {"command": "n"}, "blender": {"command": "b"}}
    assert (project / "hybrid.toml").read_text() == "max-calls = 5"


def test_undo_leaves_history_hidden_from_git(hybrid, project):
    write(project / ".mcp.json", {"mcpServers": {"blender": {"command": "b"}}})
    hybrid("init", "--yes")
    (project / ".hybrid" / "history.db").touch()
    hybrid("init", "--undo", "--yes")
    assert sorted(path.name for path in (project / ".hybrid").iterdir()) == [".gitignore", "history.db"]


def test_two_projects_share_a_global_file_and_are_undone_apart(hybrid, project):
    (other := project.parent / "Other Game").mkdir()
    for folder in (project, other):
        hybrid("init", folder, "--client", "cursor", "--global", "--yes")
    place = place_of(project, "cursor", -1)
    assert {name: project_of(entry) for name, entry in servers_at(place).items()} == {
        "hybrid": project,
        "hybrid-other-game": other,
    }
    hybrid("init", "--undo", "--yes")
    assert list(servers_at(place)) == ["hybrid-other-game"]


def test_a_teammates_entry_gets_this_machines_paths_and_keeps_the_rest(hybrid, project):
    theirs = {
        "command": "/x/hybrid",
        "args": ["serve", "--project", "/y", "--review"],
        "timeout": 5000,
        "env": {"A": "b"},
    }
    write(project / ".mcp.json", {"mcpServers": {"hybrid": theirs}})
    hybrid("init", "--yes")
    entry = servers_at(place_of(project, "claude-code"))["hybrid"]
    assert (entry["command"], entry["args"][-2:]) == (sys.executable, [str(project), "--review"])
    assert (entry["timeout"], entry["env"]["A"]) == (5000, "b")


def test_a_unity_project_gets_the_package_without_stale_files(hybrid, project):
    for folder in ("Assets", "ProjectSettings"):
        (project / folder).mkdir()
    write(stale := project / "Packages/com.hybrid.executor/Old.cs", b"old")
    before = tree(project)
    assert "is a Unity project" in hybrid("init", "--yes")
    assert (stale.parent / "package.json").is_file() and not stale.exists()
    assert 'attach = "."' in (project / "hybrid.toml").read_text()
    hybrid("init", "--undo", "--yes")
    assert tree(project) == before


def test_the_home_folder_is_no_project(hybrid, home):
    assert "your home folder" in hybrid("init", home, "--yes", status=2)


@pytest.mark.parametrize(
    ("file", "key", "entry", "edit", "expected"),
    [
        (
            ".mcp.json",
            "mcpServers",
            {"command": "b"},
            {"env": {"A": "new"}},
            {"command": "b", "env": {"A": "new"}},
        ),
        (
            "opencode.json",
            "mcp",
            {"type": "local", "command": ["b", "1"], "environment": {"A": "old"}},
            {"args": ["2"], "env": {"A": "new"}},
            {"type": "local", "command": ["b", "2"], "environment": {"A": "new"}},
        ),
        (".mcp.json", "mcpServers", {"command": "b"}, {"effects": {"look": "read"}}, {"command": "b"}),
    ],
)
def test_undo_keeps_the_edits_of_a_moved_server(hybrid, project, file, key, entry, edit, expected):
    write(project / file, {key: {"blender": entry}})
    hybrid("init", "--yes")
    edited = {"blender": moved(project)["blender"] | edit}
    write(project / ".hybrid/servers.json", {"mcpServers": edited})
    said = hybrid("init", "--undo", "--yes")
    assert json.loads((project / file).read_bytes())[key] == {"blender": expected}
    if expected == entry:  # the client has no such key
        assert moved(project) == edited and "Your own version of 'blender' stays" in said
    else:
        assert moved(project) == {}


@pytest.mark.parametrize("others", [b"", b'"res://addons/a/plugin.cfg"'])
def test_undo_switches_the_plugin_off_after_other_settings_have_changed(hybrid, project, others):
    before = b"config_version=5\r\n[editor_plugins]\r\nenabled=PackedStringArray(%s)\r\n" % others
    write(settings := project / "project.godot", before)
    hybrid("init", "--yes")
    later = b"[display]\r\nwindow/size/viewport_width=640\r\n"
    write(settings, settings.read_bytes() + later)
    write(project / "addons/hybrid/plugin.gd.uid", b"uid://made-by-godot")
    hybrid("init", "--undo", "--yes")
    assert tree(project) == {settings: before + later}


def test_a_project_of_an_old_godot_gets_a_clear_message(hybrid, project):
    write(project / "project.godot", b'[application]\nconfig/features=PackedStringArray("4.3", "Mobile")\n')
    before = tree(project)
    assert "saved by Godot 4.3, and Hybrid's plug-in needs 4.5" in hybrid("init", "--yes", status=2)
    assert tree(project) == before
    assert "saved by Godot 4.3" in hybrid("install", "godot", project)
