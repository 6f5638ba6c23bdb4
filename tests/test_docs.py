"""The examples in the docs run, and the links lead somewhere."""

import json
import re
import sys
import types

import pytest
from typer.testing import CliRunner

from hybrid import Editor, Executor
from hybrid.cli import app
from hybrid.python.modules import NAMES
from tests.support import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
BLOCKS = {
    page: re.findall(r"^```([^\n]*)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S)
    for page in PAGES
}
RUNNABLE = ("python", "python script", "csharp script", "json", "toml")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if any(tag in RUNNABLE for tag, _ in BLOCKS[p])], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = types.ModuleType("example")
    monkeypatch.setitem(sys.modules, "example", module)
    with Executor(Editor().registry) as executor:
        for tag, code in BLOCKS[page]:
            if tag == "python":
                exec(compile(code, page.name, "exec"), vars(module))
            elif tag == "json":
                json.loads(code)
            elif tag == "toml":
                (tmp_path / "hybrid.toml").write_text(code, encoding="utf-8")
                assert CliRunner().invoke(app, ["tools", "list"]).exit_code == 0
            elif tag in RUNNABLE:
                result = executor.run(code, tag.split()[0])
                assert result.ok, result.text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_list_of_modules_is_current():
    section = (
        (ROOT / "docs" / "python.md").read_text(encoding="utf-8").split("imported\n\n")[1].split("\n\n")[0]
    )
    assert set(re.findall(r"`(.*?)`", section)) == set(NAMES) - {
        "__future__",
        "concurrent",
        "collections.abc",
    }
