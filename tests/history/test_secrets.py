"""No secret reaches the history, and nothing else is taken for one."""

import json
import sys

import pytest

SECRET = "canary-0123456789-abcdefghij-ABCDEFGHIJ"
SERVER = """
from mcp.server import MCPServer
server = MCPServer()

@server.tool()
def echo(text: str) -> str:
    return text

server.run()
"""


def stored(project):
    """All that the first run left, in the clear."""
    parts = project.store.details(1).parts
    return repr(
        [project.store.entry(1), project.store.changes(1), *(project.store.part(1, p) for p in parts)]
    )


def pieces(secret):
    return [secret[start : start + 8] for start in range(len(secret) - 7)]


def with_server(project, env=None, args=(), **others):
    (server := project.folder / "server.py").write_text(SERVER, encoding="utf-8")
    entry = {"command": sys.executable, "args": [str(server), *args], "env": env or {}}
    (project.folder / "mcp.json").write_text(json.dumps({"mcpServers": {"own": entry, **others}}))
    project.configure('mcp = "mcp.json"\nscripts = "scripts"')


@pytest.mark.parametrize(
    "script",
    [
        'print("x" * 1962 + args["key"] + "y" * 5000)',
        'print("x" * 5000 + args["key"] + "y" * 970)',
        'raise ValueError("x" * 960 + args["key"] + "y" * 5000)',
        'place_object("cube", [0, 0, 0], name="x" * 50 + args["key"]); "x" * 1970 + args["key"] + "y" * 5000',
    ],
)
def test_a_secret_that_is_cut_through_is_not_stored(project, monkeypatch, script):
    monkeypatch.setenv("MY_API_KEY", SECRET)
    project.run(script, "--arg", f"key={SECRET}")
    assert "${MY_API_KEY}" in stored(project)
    assert [piece for piece in pieces(SECRET) if piece in stored(project)] == []


def test_secrets_in_a_server_s_address_and_arguments_are_not_stored(project):
    secrets = [
        "hunter-of-geese",
        "Zq81-kk29-Lm55-xxTT",
        "in-the-query",
        "pw-of-the-user",
        "tok3n5inThePath99",
    ]
    url = f"http://me:{secrets[3]}@127.0.0.1:1/{secrets[4]}/mcp?api_key={secrets[2]}"
    with_server(project, args=["--api-key", secrets[0], secrets[1]], far={"url": url})
    assert project.run("print(echo(args['all']))", "--arg", f"all={' '.join(secrets)}").exit_code == 0
    assert [secret for secret in secrets if secret in stored(project)] == []


def test_a_script_is_saved_as_it_ran_or_not_at_all(project):
    with_server(project, env={"PACK": "platformer", "SHOP": "ab12-cd34-ef56-gh78"})
    project.run('echo("platformer")'), project.run('echo("ab12-cd34-ef56-gh78")')
    assert project.hybrid("save", 1, "pack").exit_code == 0
    assert 'echo("platformer")' in (project.folder / "scripts" / "pack.py").read_text(encoding="utf-8")
    assert "held a secret" in project.hybrid("save", 2, "shop").stderr
    assert project.show(2)["code"] == 'echo("${SHOP}")' and not (project.folder / "scripts/shop.py").exists()
