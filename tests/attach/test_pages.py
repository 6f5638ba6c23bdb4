"""The fragments in the docs either run here, or are parts of sources that are compiled or run elsewhere."""

import re

import pytest

from tests.support import ROOT


def fragments(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language} fragment\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize(
    ("page", "sources"),
    [
        ("attach.md", ["examples/sample_editor/raise_lamps.cs"]),
        ("runner.md", [f"examples/sample_editor/App/{name}.cs" for name in ("Program", "SceneTools")]),
        ("unity.md", ["tests/attach/unity/GameEditor/MyTools.cs"]),
    ],
)
def test_fragments_are_excerpts(page, sources):
    for fragment, source in zip(fragments(page, "csharp"), sources, strict=True):
        assert " ".join(fragment.split()) in " ".join((ROOT / source).read_text(encoding="utf-8").split())


def test_the_library_example(editor, capsys):
    [code] = fragments("attach.md", "python")
    exec(code.replace('"MyGame"', repr(str(editor.project))), {})
    assert capsys.readouterr().out == "5\n"
