"""What lasts from one script to the next, though a run pays only for what its script can reach."""

import pytest

from hybrid import Executor, Registry, RunContext

WAYS_TO_IDS = {
    "its name": ("", "ids.append(2)"),
    "another name": ("same = ids", "same.append(2)"),
    "a container": ("level = {'ids': ids}", "level['ids'].append(2)"),
    "a function": ("def add(): ids.append(2)", "add()"),
    "a method": ("class Level:\n def add(self): ids.append(2)\nlevel = Level()", "level.add()"),
    "a bound method": ("add = ids.append", "add(2)"),
    "a default": ("def add(to=ids): to.append(2)", "add()"),
    "a generator": ("steps = (ids.append(2) for _ in 'a')", "next(steps)"),
    "globals": ("", "globals()['i' + 'ds'].append(2)"),
    "globals by another name": ("everything = globals", "everything()['ids'].append(2)"),
}
WAYS_TO_STATE = {
    "its name": ("", "state['n'] += 1"),
    "the module": ("", "getattr(tools, 'state')['n'] += 1"),
    "another name": ("store = state", "store['n'] += 1"),
    "an import": ("from tools import state as store", "store['n'] += 1"),
    "the module by another name": ("import tools as t", "getattr(t, 'sta' + 'te')['n'] += 1"),
    "a function": ("def count(): state['n'] += 1", "count()"),
}


@pytest.mark.parametrize("way", WAYS_TO_IDS)
def test_a_list_goes_back_however_it_was_reached(executor, way):
    earlier, change = WAYS_TO_IDS[way]
    assert executor.run(f"ids = [1]\n{earlier}").ok and executor.run("1").ok
    assert "ZeroDivisionError" in executor.run(f"{change}\n1 / 0").text
    assert executor.run("ids").value == [1]


NESTED = {
    "a list in a dict": ("d = {'ids': [1]}", "d['ids'].append(2)", "d['ids']"),
    "a list in a tuple": ("d = [(0, [1])]", "d[0][1].append(2)", "d[0][1]"),
    "a tool's result": ("d = {'a': place('a')}; d['a'].ids = [1]", "d['a'].ids = [2]", "d['a'].ids"),
    "a set": ("d = [{1}]", "d[0].add(2)", "list(d[0])"),
    "a defaultdict": (
        "from collections import defaultdict\nd = defaultdict(list, a=[1])",
        "d['a'].append(2); d['b'].append(3)",
        "sum(d.values(), [])",
    ),
    "an ordered dict": (
        "from collections import OrderedDict\nd = OrderedDict(a=1, b=2)",
        "d.move_to_end('a')",
        "list(d.values())[:1]",
    ),
    "a deque and an array": (
        "import array, collections\nd = collections.deque([array.array('i', [1])])",
        "d[0].append(2); d.appendleft([3])",
        "list(d[0])",
    ),
    "an attribute": ("class C: pass\nd = C(); d.id = 1", "d.id = 2; d.more = 3", "list(vars(d).values())"),
    "a slot": (
        "class C:\n __slots__ = ['ids']\nd = C(); d.ids = [1]",
        "d.ids.append(2); d.ids = []",
        "d.ids",
    ),
    "a class": ("class C:\n ids = [1]\nd = C(); del C", "d.ids.append(2); type(d).ids = []", "d.ids"),
    "a closure": (
        "def make():\n n = 1\n def add(by):\n  nonlocal n\n  n += by\n  return [n]\n return add\nd = make()",
        "d(5)",
        "d(0)",
    ),
    "a cycle": ("d = [[1]]; d.append(d)", "d[1][0].append(2)", "d[0]"),
    "keys with a hash of their own": (
        "class K:\n def __hash__(self): return 7\nd = {K(): [1]}",
        "[v.append(2) for v in d.values()]; d[0] = [0]",
        "sum(d.values(), [])",
    ),
    "a random generator": (
        "import random\nd = random.Random(4)",
        "d.random()",
        "[int(d.random() == random.Random(4).random())]",
    ),
}


@pytest.mark.parametrize("kind", NESTED)
def test_what_lies_inside_a_variable_goes_back(executor, kind):
    earlier, change, look = NESTED[kind]
    assert executor.run(earlier).ok
    assert "ZeroDivisionError" in executor.run(f"{change}\n1 / 0").text
    assert executor.run(look).value == [1]


def test_the_result_names_the_variables_that_cannot_go_back(executor):
    earlier = "steps = {'a': iter([1])}; unused = iter([]); ids = [1]; rows = [[n] for n in range(60_000)]"
    assert executor.run(earlier).ok
    text = executor.run("next(steps['a']); ids.append(2); rows.clear(); 1 / 0").text
    assert "could not be put back, and may have changed: steps, rows." in text
    assert "with variables" not in text
    assert executor.run("[ids, len(rows)]").value == [[1], 60_000]
    assert "Rolled back, with variables and state." in executor.run("place('a'); ids.clear(); 1 / 0").text


@pytest.mark.parametrize("way", WAYS_TO_STATE)
def test_state_is_there_however_it_is_reached(executor, way):
    earlier, change = WAYS_TO_STATE[way]
    assert executor.run(earlier).ok and executor.run("1").ok
    executor.state.update(n=1, other=[2])
    assert executor.run(change).ok and executor.run("1").ok
    assert executor.state == {"n": 2, "other": [2]}


def test_state_is_not_encoded_for_a_script_that_leaves_it_alone(executor):
    class Counted(dict):
        def items(self):
            reads.append(1)
            return super().items()

    reads = []
    executor.state["big"] = Counted(a=1)
    assert executor.run("x = place('a').id").ok and reads == []
    assert executor.run("state['big']").value == {"a": 1} and reads == [1]


def run_with(isolation, code, arguments, *tools):
    registry = Registry()
    for name in tools:
        registry.add_schema({"name": name}, lambda _: "the tool")

    def script(context: RunContext) -> object:
        return context.run_script(code, args=arguments)

    registry.tool(script)
    with Executor(registry, isolation=isolation) as executor:
        return executor.call("script")


@pytest.mark.parametrize("isolation", ["inprocess", "process"])
def test_arguments_are_fields_and_items(isolation):
    code = "[args.n, args['n'], args.at.x, args.get('absent'), tools.args()]"
    assert run_with(isolation, code, {"n": 2, "at": {"x": 1}}, "args") == [2, 2, 1, None, "the tool"]


def test_without_arguments_the_name_is_free(executor):
    assert executor.run("args").value == {}
    assert executor.run("args = [1]").ok and executor.run("args").value == [1]
    registry = Registry()
    registry.add_schema({"name": "args"}, lambda _: "the tool")
    with Executor(registry) as other:
        assert other.run("args()").value == "the tool"
