import contextlib
import json
import random
import re

import pytest

from hybrid.sources.mcp.config import parse_config, project_folder, read_config
from tests.support import ROOT

VS_CODE = """{
  // The editor's own server
  "inputs": [],
  "servers": {
    "unity": {"type": "http", "url": "http://localhost:8080/mcp", "headers": {"X": "/* é */ ,}"},},
    /* "old": {"command": "gone"}, */
    "off": {"disabled": true},
  },
}"""


def entry(folder=ROOT, **given):
    return parse_config({"mcpServers": {"one": given}})["one"].resolved(folder)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_as_editors_save_it(tmp_path, encoding, newline):
    path = tmp_path / "mcp.json"
    path.write_text(VS_CODE, encoding=encoding, newline=newline)
    ((name, unity),) = read_config(path).items()
    assert (name, unity.url, unity.headers) == ("unity", "http://localhost:8080/mcp", {"X": "/* é */ ,}"})


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "the file is empty"),
        (b'// a\n{"mcpServers": {\n"a" {}}}', "line 3, column 5"),
        (b'{"mcpServers": {"a": {"command": "C:\\Program Files"}}}', r"Write each \ of a Windows path"),
        (b'{\n"caf\xe9": 1}', "line 2 is not UTF-8"),
        (b"[]", 'expected {"mcpServers"'),
        (b'{"mcpServers": []}', 'expected {"mcpServers"'),
        (b'{"mcpServers": {}}', "lists no server"),
        (b'{"mcpServers": {"a": "npx"}}', "'a' must be an object"),
        (b'{"mcpServers": {"a": {"comand": "x"}}}', 'needs a "command" or a "url"'),
        (b'{"mcpServers": {"a": {"command": "x", "args": "-y"}}}', "'a': args: Input should be a valid list"),
        (
            b'{"mcpServers": {"a": {"command": "x", "effects": {"*": "safe"}}}}',
            "effects: *: Input should be 'read'",
        ),
        (b'{"mcpServers": {"a": {"command": "x"}, "a": {"command": "y"}}}', "'a' is given twice"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, words):
    path = tmp_path / "mcp.json"
    path.write_bytes(content)
    with pytest.raises(ValueError, match=f"mcp.json: .*{re.escape(words)}"):
        read_config(path)


def test_variables_are_filled_in_once(tmp_path, monkeypatch):
    monkeypatch.setenv("A", "${B}")
    monkeypatch.delenv("B", raising=False)
    folder = project_folder(tmp_path / ".vscode" / "mcp.json")
    server = entry(folder, command="x", args=["${A}", "${env:A}", "${B:-b}", "$A", "${workspaceFolder}", 8])
    assert server.args == ["${B}", "${B}", "b", "$A", str(tmp_path), "8"]
    with pytest.raises(ValueError, match="variable B is not set"):
        entry(url="http://localhost", headers={"Authorization": "Bearer ${B}"})
    with pytest.raises(ValueError, match=r"^its header 'Key' may hold only printable ASCII$"):
        entry(url="http://localhost", headers={"Key": "two\nlines"})
    with pytest.raises(ValueError, match="only VS Code can ask"):
        entry(command="x", env={"KEY": "${input:key}"})


def test_other_clients_habits(tmp_path):
    (tmp_path / ".env").write_text(
        '# keys\nexport A="x # y"\r\nB=b # note\nEMPTY=\nC=file\n', encoding="utf-8-sig"
    )
    server = entry(
        tmp_path, command="npx -y some-server", envFile=".env", env={"C": True, "D": None}, args=None
    )
    assert (server.command, server.args) == ("npx", ["-y", "some-server"])
    assert server.env == {"A": "x # y", "B": "b", "EMPTY": "", "C": "true"}
    assert [entry(serverUrl="http://localhost", timeout=t).timeout_seconds for t in (60, 1000, 60_000)] == [
        60,
        1000,
        60,
    ]
    assert list(parse_config({"mcp": {"servers": {"a": {"command": "x"}}}})) == ["a"]
    assert parse_config({"a": {"command": "x", "timeout": 0}})["a"].timeout_seconds is None


@pytest.mark.parametrize(
    ("command", "skipped"),
    [
        (["hybrid", "serve", "--mcp", "mcp.json"], True),
        ([r"C:\Program Files\Scripts\Hybrid.exe", "serve"], True),
        (["uvx", "--from", "hybrid-executor", "hybrid", "serve", "--mode=json", "--mcp=x"], True),
        (["sh", "-c", "exec /opt/bin/hybrid serve"], True),
        (["sh", "-c", "hybrid serve --mode json"], False),
        (["search-hybrid", "serve"], False),
    ],
)
def test_hybrid_s_own_entry_is_left_out(command, skipped):
    servers = {"it": {"command": command[0], "args": command[1:]}, "other": {"command": "x"}}
    assert ("it" not in parse_config({"mcpServers": servers})) == skipped


def test_the_configurations_in_the_docs_are_understood():
    page = (ROOT / "docs" / "mcp.md").read_text(encoding="utf-8")
    configs = [json.loads(block) for block in re.findall(r"```json\n(.*?)```", page, re.DOTALL)]
    assert list(parse_config(configs[0])) == ["unity", "godot", "blender"]
    for config in configs[1:]:
        (servers,) = config.values()
        assert list(parse_config({"servers": servers | {"other": {"command": "x"}}})) == ["other"]


def test_a_timeout_that_is_no_number_is_named(tmp_path):
    (path := tmp_path / "a.json").write_text('{"mcpServers": {"a": {"command": "x", "timeout": NaN}}}')
    with pytest.raises(ValueError, match=r"'a': timeout: .*finite number"):
        read_config(path)


def test_a_file_that_is_damaged_at_random_is_read_or_refused_by_name(tmp_path):
    hook = {"tool": "t", "arguments": {"a": 1}}
    entry = {"command": "x y", "args": ["${HOME:-a}"], "env": {"A": "b"}, "timeout": 5, "cwd": "."}
    entry |= {"effects": {"a:b": "read"}, "transaction": {"begin": hook, "rollback": hook}, "failures": ["a"]}
    text = "// servers\n" + json.dumps({"mcpServers": {"a": entry, "b": {"url": "http://a", "headers": {}}}})
    pieces = r'" \ { } [ ] , : /* // ( ${ null 1e999 -1 true [] {} "" \u0000 \ud800'
    odd = ["", *pieces.split(), "\n", "[" * 2000]
    parts, chance, path, read = re.findall(r'"[^"]*"|.', text, re.S), random.Random(1), tmp_path / "a.json", 0
    for _ in range(1000):
        damaged, at = parts.copy(), chance.randrange(len(parts))
        piece = chance.choice(odd)
        damaged[at] = chance.choice([piece, parts[at][:-1] + piece + parts[at][-1]])
        path.write_text("".join(damaged), encoding="utf-8")
        try:
            entries = read_config(path)
        except ValueError as error:
            assert "a.json" in str(error)
            continue
        for each in entries.values():
            with contextlib.suppress(ValueError):
                read += bool(each.resolved(tmp_path))
    assert read
