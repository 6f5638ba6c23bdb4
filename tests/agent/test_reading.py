"""What `read_tools` says besides definitions."""

import pytest

from hybrid import Editor, Toolkit


@pytest.mark.parametrize("query", ["export for android", "create a git commit", "upload to steam", "zzz"])
def test_a_query_for_what_no_tool_does_is_told_that_there_is_none(make_executor, query):
    answer = Toolkit(make_executor(Editor().registry), "python").call("read_tools", {"query": query})
    assert answer.text.startswith("No tool matches") and "def " not in answer.text


def test_a_query_with_one_strange_word_gets_definitions_and_a_remark(make_executor):
    toolkit = Toolkit(make_executor(Editor().registry), "python")
    text = toolkit.call("read_tools", {"query": "scatter objects like confetti"}).text
    assert "def scatter_objects" in text and "none mentions confetti" in text


@pytest.mark.parametrize("mode", ["python", "auto"])
@pytest.mark.parametrize("ending", ["print(text)", "text"])
def test_output_that_was_cut_can_be_read_whole_without_another_run(make_executor, world, mode, ending):
    toolkit = Toolkit(make_executor(), mode)
    script = f"echo(1); text = ' '.join(map(str, range(6000)))\n{ending}"
    assert (
        'read_tools(names=["output:1"]), up to "output:2"'
        in toolkit.call("run_python", {"code": script}).text
    )
    pages = [toolkit.call("read_tools", {"names": [f"output:{n}"]}) for n in (1, 2, 3)]
    assert pages[0].text + pages[1].text == " ".join(map(str, range(6000))) and not pages[2].ok
    assert world.received == [1] and "output:" not in toolkit.call("run_python", {"code": "1"}).text
