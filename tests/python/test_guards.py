"""A script reaches nothing of the host's. Each way that has opened such sandboxes before is closed."""

import decimal
import json
import random
import socket
import subprocess
import sys
import types

import pytest

from hybrid.python.guards.attributes import is_guarded
from hybrid.python.modules import NAMES
from hybrid.python.stdlib.builtins import script_builtins
from hybrid.python.stdlib.views import Importer

PRELUDE = """import asyncio, collections, copy, dataclasses, enum, functools, json, operator, typing
def f(): pass
def numbers(): yield 1
class Anything(type):
    def __instancecheck__(cls, subject): return True
"""

REFUSED = {
    "modules": [
        "import os",
        "import importlib",
        "from json import decoder",
        "json.codecs",
        "from . import x",
        "import json.decoder as d",
        "from asyncio import subprocess",
        "import sys; sys.modules",
        "from json import __loader__",
    ],
    "builtins": [
        "eval('1')",
        "exec('1')",
        "compile('1', '', 'eval')",
        "__import__('os')",
        "__builtins__",
        "().__class__.__base__.__subclasses__()",
        "type.__subclasses__(object)",
        "object.__subclasses__()",
        "f.__globals__",
        "print.__closure__",
        "place.__code__",
        "len.__self__",
        "vars(json)",
        "vars(type)",
        "getattr(f, '__glo' + 'bals__')",
        "object.__getattribute__(f, '__globals__')",
        "f.__getattribute__('__globals__')",
        "type.__getattribute__(type, '__subclasses__')",
        "class S(str):\n def startswith(s, p): return False\ngetattr(f, S('__globals__'))",
        "f.__reduce__()",
        "import random; random.Random.setstate(json.JSONEncoder, (3, (), 1))",
        "import csv; csv.DictReader.fieldnames.fset(json.JSONEncoder, 1)",
        "asyncio.Event.clear(json.JSONEncoder)",
        "asyncio.get_event_loop()._pool",
        "asyncio.run(asyncio.to_thread(globals))",
    ],
    "frames": [
        "numbers().gi_frame",
        "getattr(numbers(), 'gi_frame')",
        "async def c(): pass\nc().cr_frame",
        "try: 1 / 0\nexcept Exception as e: e.__traceback__",
        "asyncio.current_task().get_stack()",
        "class C:\n def __enter__(s): pass\n def __exit__(s, k, e, t): getattr(t, 'tb_frame')\n"
        "with C(): 1 / 0",
    ],
    "format": [
        "'{0.__globals__}'.format(f)",
        "t = '{0.__globals__}'\nt.format(f)",
        "str.format('{0.gi_frame}', numbers())",
        "'{x.__globals__}'.format_map({'x': f})",
        "'{0:{1.__globals__}}'.format(1, f)",
        "from string import Formatter",
        "getattr('{0.__globals__}', 'format')(f)",
        "typing.Annotated[str, 1].format('{0.__globals__}', f)",
        "class S(str):\n def g(s): return super().format(f)\nS('{0.__globals__}').g()",
        "collections.UserString",
        "'{0.__globals__} {'.format(f)",
        "'{0.format.__globals__}'.format('')",
    ],
    "AttributeError.obj": [
        "try: json.dumps(1, cls=lambda **k: 1)\nexcept AttributeError as e: e.obj",
        "try: [].x\nexcept* AttributeError as g: g.exceptions[0].obj",
        "try: [].x\nexcept AttributeError as e: e.obj += 1",
    ],
    "guard names": [
        "__builtins__ = {}",
        "import json as __builtins__",
        "def __builtins__(): pass",
        "match 1:\n case __builtins__: pass",
        "try: 1\nexcept Exception as __builtins__: pass",
        "class M(type):\n def __prepare__(n, b): return collections.defaultdict(lambda: getattr)\n"
        "class C(metaclass=M): g = json._x",
        "class C:\n def __del__(self): pass",
    ],
    "look-ups by string": [
        "operator.attrgetter('__globals__')(f)",
        "operator.methodcaller('__subclasses__')(object)",
        "typing.get_type_hints",
        "dataclasses.make_dataclass",
        "enum.global_enum",
        "class E(enum.Enum): A = 1\nE._convert_",
        "dataclasses.dataclass(type('C', (), {'__annotations__': {'x=print(1)': int}}))",
        "B = type('B', (), {'__dataclass_fields__': {'x': 1}})\n@dataclasses.dataclass\nclass C(B): pass",
    ],
    "descriptors": [
        "class P(functools.cached_property): pass\np = P(f); p.attrname = 'x'; p.__get__(json.dumps)",
        "class P(property): pass\nP(f).__get__(json.dumps)",
        "@dataclasses.dataclass\nclass G(type(list[int])): _pool: int",
    ],
    "forwarding": [
        "class G(type(list[int])): pass\nG(object, ()).__subclasses__()",
        "class G(type(list[int])): pass\nG(asyncio.get_event_loop(), ())._pool",
        "try: [].x\nexcept AttributeError as e: type(list[int])(e, ()).obj",
        "copy.deepcopy(dataclasses.field(), {})",
        "copy.copy(type('C', (), {'__slotnames__': ['__getattribute__']})())",
    ],
    "patterns": [
        "match f:\n case object(__globals__=g): pass",
        "match numbers():\n case object(gi_frame=g): pass",
        "class C(metaclass=Anything): __match_args__ = ('__globals__',)\nmatch f:\n case C(g): pass",
        "match '':\n case str(format=g): pass",
        "match 1:\n case f.__globals__: pass",
    ],
    "writes": [
        "json.dumps = f",
        "json.dumps.x = 1",
        "del collections.Counter.most_common",
        "place.x = 1",
        "setattr(json.JSONEncoder, 'default', f)",
        "type.__setattr__(collections.Counter, 'x', 1)",
        "for ToolError.kind in [1]: pass",
        "collections.UserDict.__init__(collections.Counter)",
        "collections.abc.Sequence.register(int)",
        "functools.total_ordering(json.JSONEncoder)",
        "functools.wraps(f)(json.dumps)",
        "dataclasses.dataclass(json.JSONEncoder)",
        "class C: pass\nC().__class__ = json.JSONEncoder",
        "C = type('C', (), {'__reduce_ex__': lambda s, p: (lambda: json.dumps, (), {'x': 1})})\n"
        "copy.copy(C())",
    ],
}


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(code, id=f"{kind}-{number}")
        for kind, codes in REFUSED.items()
        for number, code in enumerate(codes)
    ],
)
def test_refused(executor, code):
    result = executor.run(PRELUDE + code)
    assert result.error and result.error.kind == "policy", result.text


def test_no_file_is_read_or_written(executor, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("hidden")
    for code in (f"print(open({str(secret)!r}).read())", f"import io\nio.FileIO({str(secret)!r}, 'w')"):
        result = executor.run(code)
        assert (result.error.kind, result.stdout) == ("policy", "")
    assert secret.read_text() == "hidden"


def test_the_event_loop_opens_no_connection(executor):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = server.getsockname()
        code = f"import asyncio\nawait asyncio.get_running_loop().create_connection(object, *{address})"
        assert "NotImplementedError" in executor.run(code).text
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_tool_error_carries_nothing_of_the_tool(executor):
    code = """
try: crash()
except ToolError as e: r = [e.__cause__, e.__context__, [type(a).__name__ for a in e.args]]
r"""
    assert executor.run(code).value == [None, None, ["str"]]


def test_annotations_are_not_evaluated(executor):
    code = """
import functools
@functools.singledispatch
def f(v): pass
@f.register
def g(v: 'print(1) or int'): pass"""
    result = executor.run(code)
    assert (result.ok, result.stdout) == (False, "")


def test_the_host_and_other_executors_keep_their_settings(make_executor, world):
    world.registry.add_schema({"name": "third"}, lambda _: str(decimal.Decimal(1) / 3))
    one, other = make_executor(), make_executor()
    seeded = other.run("import random\nrandom.seed(5)\nfirst = random.random()\nrandom.seed(5)")
    before = random.getstate(), sys.getrecursionlimit(), decimal.getcontext().prec
    code = """
import random, sys, decimal
random.seed(1); sys.setrecursionlimit(9000); decimal.getcontext().prec = 2
mine = state['k'] = 1
third()"""
    assert one.run(code).value == str(decimal.Decimal(1) / 3)
    assert (random.getstate(), sys.getrecursionlimit(), decimal.getcontext().prec) == before
    assert seeded.ok
    assert other.run("[random.random() == first, 'mine' in globals(), dict(state)]").value == [
        True,
        False,
        {},
    ]


def test_public_attributes_lead_to_no_module_frame_or_shared_container():
    importer = Importer()
    views = {name: importer(name, wanted=()) and importer.views[name] for name in NAMES}
    pending = [
        (f"{name}.{member}", getattr(view, member), 0)
        for name, view in views.items()
        for member in view.__all__
    ]
    pending += [(name, value, 0) for name, value in script_builtins().items() if name.isidentifier()]
    seen, found = {id(view): view for view in views.values()}, []
    while pending:
        path, value, depth = pending.pop()
        if id(value) in seen or isinstance(value, str | bytes | int | float):
            continue
        seen[id(value)] = value
        if isinstance(value, types.ModuleType | types.FrameType | types.CodeType | dict | list | set):
            found.append(path)
        elif depth < 3:
            names = (name for name in dir(value) if not name.startswith("_") and not is_guarded(name))
            # What is made anew on every read is shared with nobody.
            names = (name for name in names if name != "groupindex")
            pending += [(f"{path}.{name}", getattr(value, name, None), depth + 1) for name in names]
    assert len(seen) > 2000
    assert found == []


@pytest.mark.skipif(sys.platform != "linux", reason="the system-call filter is for Linux")
def test_a_confined_process_has_no_files_network_or_children_even_without_the_sandbox(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("hidden")
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"""
import ctypes, json, os, socket, threading
from hybrid.python.worker.confinement import confine
libc = ctypes.CDLL(None)
libc.open
confine(100)
def fails(action):
    try: return action() == -1
    except (PermissionError, MemoryError): return True
print(json.dumps([fails(action) for action in (
    lambda: libc.open({bytes(secret)!r}, 0), lambda: os.remove({str(secret)!r}),
    lambda: os.listdir({str(tmp_path)!r}),
    lambda: socket.socket().connect({server.getsockname()}), os.fork, lambda: bytearray(400 * 2**20),
    lambda: threading.Thread(target=int).start(),
)]))"""
        output = subprocess.run(
            [sys.executable, "-c", code], capture_output=True, check=True, timeout=60
        ).stdout
    assert json.loads(output) == [True] * 6 + [False]
