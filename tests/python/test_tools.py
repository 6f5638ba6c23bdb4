"""How a Python script meets its tools, its variables and its errors."""

import pytest


@pytest.mark.parametrize(
    "code",
    [
        "echo(1)",
        "await echo(value=1)",
        "r = echo(1)\nawait r",
        "from tools import echo as e\ne(1)",
        "from tools import *\necho(1)",
        "import tools\ntools.echo(1)",
        "await tools.echo(1)",
        "list(map(echo, [1]))[0]",
        "import asyncio\nasyncio.run(echo(1))",
        "import asyncio\nawait asyncio.create_task(echo(1))",
        "import asyncio\nrs = [echo(1)]\nassert rs == [1]\n(await asyncio.gather(*rs))[0]",
    ],
)
def test_ways_to_call(executor, opened, code):
    assert executor.run(code).value == 1
    assert opened[0].received == [1]


@pytest.mark.parametrize(
    "code",
    [
        "await asyncio.gather(meet(0), meet(1), meet(2), meet(3))",
        "async def one(i): return await meet(i)\nawait asyncio.gather(*map(one, range(4)))",
        "tasks = [meet(i) for i in range(4)]\nawait asyncio.gather(*tasks)",
        "tasks = []\nfor i in range(4): tasks.append(meet(i))\nawait asyncio.gather(*tasks)",
        "tasks = [asyncio.create_task(meet(i)) for i in range(4)]\n[await t for t in tasks]",
        "await asyncio.gather(*map(meet, range(4)))",
        "tasks = {i: meet(i) if i else meet(0) for i in range(4)}\nawait asyncio.gather(*tasks.values())",
        "a = meet(0); rest = [meet(1)]; rest += [meet(2), meet(3)]\nawait asyncio.gather(a, *rest)",
        "await asyncio.gather(*(asyncio.to_thread(meet, i) for i in range(4)))",
        "with ThreadPoolExecutor(4) as pool: r = list(pool.map(meet, range(4)))\nr",
    ],
)
def test_ways_to_overlap(executor, code):
    result = executor.run(f"import asyncio\nfrom concurrent.futures import ThreadPoolExecutor\n{code}")
    assert result.value == [0, 1, 2, 3], result.text


def test_a_thread_pool_keeps_the_order_of_calls_that_may_not_overlap(executor, opened):
    code = "from concurrent.futures import *\npool = ThreadPoolExecutor(8)\n"
    code += "for i in range(100): pool.submit(echo, i)"
    assert [call.line for call in executor.run(code).calls] == [3] * 100
    assert opened[0].received == list(range(100))


def test_gather_can_collect_failed_calls(executor):
    code = "import asyncio\nr = await asyncio.gather(delete('x'), echo(1), return_exceptions=True)"
    assert executor.run(code + "\n[str(r[0]), r[1]]").value == ["there is no object x", 1]


def test_a_call_that_is_never_awaited_still_runs_and_still_fails(executor, opened):
    code = "import asyncio\ncalls = [echo(1)]\nawait asyncio.gather(*calls)\ncalls = [{}]"
    assert executor.run(code.format("echo(2)")).ok and opened[0].received == [1, 2]
    assert executor.run(code.format("delete('x')")).error.kind == "tool"


@pytest.mark.filterwarnings("ignore:coroutine 'main'")
def test_a_forgotten_await_is_pointed_out(executor):
    assert "main() is async and was not awaited" in executor.run("async def main(): pass\nmain(); 1").text


def test_a_list_from_an_earlier_script_loses_rolled_back_ids(executor):
    executor.run("ids = ['old']; same = ids")
    executor.run("ids.append(place('a').id); 1 / 0")
    assert executor.run("[ids, same is ids]").value == [["old"], True]


def test_output_can_always_be_encoded(executor):
    result = executor.run("print('\\ud83c'); raise ValueError('\\udf32')")
    assert result.stdout == "\\ud83c\n" and result.text.encode()


def test_results_are_dicts_that_also_have_attributes(executor):
    code = """
import json, copy
r = echo({"a": [{"b": 1}], "items": 2, "_id": 3})
r.extra = 4
[r.a[0].b, r["items"], (r.copy() | {})._id, list(r.items())[1], isinstance(r, dict),
 r.get("no"), hasattr(r, "no"), json.dumps(copy.deepcopy(r))]"""
    text = '{"a": [{"b": 1}], "items": 2, "_id": 3, "extra": 4}'
    assert executor.run(code).value == [1, 2, 3, ["items", 2], True, None, False, text]


def test_arguments_may_be_any_python_data(executor):
    code = """
from dataclasses import dataclass
from enum import Enum
@dataclass
class D: a: tuple
class Plain:
    def __init__(self): self.b = {1}; self._hidden = 0
E = Enum("E", {"A": "a"})
echo([D((1,)), Plain(), E.A, range(2), (i for i in [1]), {"k": 1}.keys(), move(Vec(x=1)).x])"""
    assert executor.run(code).value == [{"a": [1]}, {"b": [1]}, "a", [0, 1], [1], ["k"], 1]


def test_the_journal_keeps_arguments_as_they_were(executor):
    result = executor.run("def f(p):\n    echo(p)\np = [1]\nf(p)\np[0] = 2\nf(p)")
    assert [(call.arguments, call.line) for call in result.calls] == [
        ({"value": [1]}, 2),
        ({"value": [2]}, 2),
    ]


def test_variables_last_and_go_back_with_a_rollback(executor):
    executor.run("n = 1\ndef f(): return place('a').id * n")
    assert executor.run("n = 2; m = 3; f(); 1 / 0").rolled_back
    assert executor.run("[f(), 'm' in globals()]").value == ["o1", False]
    assert not executor.run("n = 2; send_mail('x'); 1 / 0").ok
    assert executor.run("n").value == 2
    executor.reset()
    assert "NameError" in executor.run("n").text


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("{2, 10, 1}", [1, 2, 10]),
        ("float('nan')", "NaN"),
        ("class A: pass\nA", "<class '__main__.A'>"),
        ("a = [1]; a.append(a); a", [1, "<cycle>"]),
        ("{(1, 2): b'x'}", {"(1, 2)": "b'x'"}),
        ("10 ** 5000", "<an integer of 16,610 bits>"),
        ("class A:\n def __repr__(self): 1 / 0\nA()", "<A>"),
        ("'\\ud800'", "\ud800"),
    ],
)
def test_any_last_value_is_readable(executor, code, value):
    result = executor.run(code)
    assert result.value == value
    assert result.text.encode()


def test_a_last_assignment_is_shown_briefly(executor):
    text = executor.run('for i in range(500): place("orc")\nhits = find(tag="enemy")').text
    assert text.startswith('hits = [{"id":"o1","name":"orc"}') and "500 in all" in text
    assert len(text) < 250


@pytest.mark.parametrize(
    ("code", "kind", "said"),
    [
        ('r = echo({"hits": [{"id": 1}]})\nr["items"]', "runtime", '{"hits": [{"id": int}]}'),
        ('r = echo([{"id": "a"}])\nr["items"]', "runtime", 'r is [{"id": str}]'),
        ('1\necho([{"id": "a"}]).total', "runtime", 'result is [{"id": str}]'),
        ('1\nplace("a").nmae', "runtime", "Did you mean 'name'?"),
        ("1\nmath.pi", "runtime", "import math"),
        ("trees = 1\ntress", "runtime", "Did you mean 'trees'?"),
        ("1\nfrobnicate()", "syntax", "no tool or function 'frobnicate'"),
        ("1\nfrom tools import plase", "syntax", "def place("),
        ("1\nfor i in []: plase('a')", "syntax", "def place("),
        ("def f():\n plase('a')\nf()", "syntax", "def place("),
        ("1\nplace('a', prefab='b')", "arguments", "twice"),
        ("1\nplace(*'abcd')", "arguments", "takes 3 arguments"),
        ("1\nplace(*'a', prefab='b')", "arguments", "twice"),
        ("1\nplace(**{'prefb': 'a'})", "arguments", "Did you mean 'prefab'?"),
        ("1\nplace('a', count='3')", "arguments", "count: Input should be a valid integer"),
        ("1\necho(print)", "arguments", "JSON data"),
        ("1\nstate['f'] = print", "runtime", "state['f'] must be JSON data"),
        ("1\nimport numpy", "policy", "cannot import 'numpy'"),
        ("1\nif 1: return 2", "syntax", "End with an expression"),
        ("1\nplace('a', null)", "runtime", "Write None."),
        (
            "1\nfor part in place('a'): part['id']",
            "runtime",
            'part is str. The last tool result is {"id": str',
        ),
        ("1\nexit('gave up')", "runtime", "gave up"),
    ],
)
def test_errors_teach(executor, code, kind, said):
    result = executor.run(code)
    assert (result.error.kind, result.error.line) == (kind, 2), result.text
    assert said in result.error.message


@pytest.mark.parametrize(
    "code",
    [
        "def place(x): return x\nplace(x=1)",
        "def f(place): return place(x=1)\nf(dict)",
        "for place in [dict]: place(x=1)",
        "options = {'prefab': 'a'}\nplace(**options)",
        "place(*['a'])",
        "def later(): return plase()",
        "if False: unichr(1)",
        "from math import *\nfloor(1)",
        "try: place(prefb=1)\nexcept ToolError: pass",
    ],
)
def test_the_precheck_raises_no_false_alarm(executor, code):
    assert executor.run(code).error is None


def test_a_last_return_gives_the_value(executor):
    result = executor.run("x = 2\nreturn [x, 3]")
    assert result.value == [2, 3]
    assert "repaired" in result.text


def test_logging_prints_to_the_output_and_not_to_the_host(executor, caplog):
    code = """
import logging
log = logging.getLogger("level")
log.info("unseen"); logging.warning("%d%%", 5)
logging.basicConfig(level=logging.INFO, format="%(levelname)s %(name)s %(message)s")
log.info("100%"); log.debug("unseen")
try: 1 / 0
except ZeroDivisionError: log.exception("no")
"""
    lines = executor.run(code).stdout.splitlines()
    assert lines[:3] == ["WARNING:root:5%", "INFO level 100%", "ERROR level no"]
    assert (lines[-1], caplog.records) == ("ZeroDivisionError: division by zero", [])


def test_a_variable_that_hides_a_tool_or_the_state_is_pointed_out(executor):
    assert "`state` is now a variable" in executor.run("find = 3; state = {}").text
    assert "Call tools.find()" in executor.run("find()").text
    assert executor.run("tools.find()").value == []


def test_an_error_in_an_earlier_script_says_so(executor):
    executor.run("\n\n\ndef f(): 1 / 0")
    error = executor.run("f()").error
    assert error.line == 1 and "line 4 of an earlier script" in error.message


def test_an_indented_script_is_repaired_and_a_commented_out_one_explained(executor):
    assert executor.run("    if True:\n        a = 1\n    a").value == 1
    assert "one comment" in executor.run("# build\\nplace('a')").text


def test_a_field_named_values_is_also_the_method(executor):
    code = """
import copy, json
r = echo({"values": {"a:x": 1}, "frame": 2})
[r.values["a:x"], list(r.values()), r.values, json.dumps(r.values), copy.deepcopy(r.values), echo(r.values)]
"""
    field = {"a:x": 1}
    assert executor.run(code).value == [1, [field, 2], field, '{"a:x": 1}', field, field]
