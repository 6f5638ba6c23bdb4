"""Makes a plain Python script the body of a function, and checks that it can stand alone."""

import ast
import contextlib
import json
import keyword
import symtable
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from hybrid.catalog.names import python_function
from hybrid.python.stdlib.builtins import script_builtins
from hybrid.sources.saved.python import function_in, literal, own_nodes, parse

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_SET_UP = (*_DEFINITIONS, ast.Assign, ast.AnnAssign)
_MAY_NOT_RUN = (ast.If, ast.IfExp, ast.BoolOp, ast.While, ast.Try, ast.Match, ast.comprehension)
_TAKE_WHOLE_NUMBERS = {
    "range",
    "round",
    "seed",
    "Random",
    "randint",
    "randrange",
    "sample",
    "choices",
    "islice",
}
_BITWISE = (ast.LShift, ast.RShift, ast.BitAnd, ast.BitOr, ast.BitXor)
_ALWAYS_THERE = {"args", "state", "tools", "__name__", "__doc__"}


class _Parameter(NamedTuple):
    written: str
    about: str = ""


def wrap(name: str, code: str, description: str) -> str:
    """`code` as the body of a function, unless it only defines that function. Raises ValueError."""
    module = parse(code)
    _check_state(module)
    if function_in(module, name) and _only_defines(module, name):
        return code
    text = _Wrapping(code, module).text(name, description)
    try:
        compile(text, name, "exec", dont_inherit=True)
    except SyntaxError as error:
        raise ValueError(f"as a function it would not compile: {error.msg}") from None
    if name in unknown_names(code):
        raise ValueError(f"it calls {name}, so under that name it would call itself. Choose another")
    return text


def unknown_names(code: str) -> list[str]:
    """Those that it uses and does not define: its tools, and anything that an earlier script left."""
    module = parse(code)
    if any(alias.name == "*" for alias in ast.walk(module) if isinstance(alias, ast.alias)):
        return []
    try:
        tables = [top := symtable.symtable(code, "script", "exec")]
    except SyntaxError as error:
        raise ValueError(f"line {error.lineno}: {error.msg}") from None
    for table in tables:
        tables += table.get_children()
    symbols = [each for table in tables for each in table.get_symbols() if table is top or each.is_global()]
    defined = {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}
    used = {each.get_name() for each in symbols if each.is_referenced()}
    return sorted(used - defined - _ALWAYS_THERE - script_builtins().keys())


def check_names(code: str, called: Collection[str] | None) -> None:
    """Refuse a name that is surely no tool, given the tools that a run of it `called`, if those are known."""
    module, tools = parse(code), {*(called or ()), *map(python_function, called or ())}
    calls = {ast.unparse(node.func) for node in ast.walk(module) if isinstance(node, ast.Call)}
    sure_calls = set(_sure_calls(module))
    for name in unknown_names(code):
        is_type = name[0].isupper() and not name.isupper()
        may_be_tool = name in calls and (called is None or name not in sure_calls)
        if not (name in tools or is_type or may_be_tool):
            raise ValueError(f"it uses {name}, which it does not define. Add that to the script")


class _Wrapping:
    def __init__(self, code: str, module: ast.Module) -> None:
        self._code, self._module = code, module
        self._lines = code.split("\n")
        self._parents = {child: node for node in ast.walk(module) for child in ast.iter_child_nodes(node)}
        self._bindings = Counter(_bound_names(module))
        self._parameters = dict(self._read_from_args())

    def text(self, name: str, description: str) -> str:
        body = self._module.body
        imports = [each for each in body if isinstance(each, ast.Import | ast.ImportFrom)]
        left_out = [*imports, *self._take_constants(), *body[: ast.get_docstring(self._module) is not None]]
        kept = [each for each in body if each not in left_out] or [ast.Pass()]
        if isinstance(last := kept[-1], ast.Expr) and not ast.unparse(last).startswith("print("):
            kept[-1] = ast.Return(last.value)
            line = self._lines[last.lineno - 1].encode()
            self._lines[last.lineno - 1] = (
                line[: last.col_offset] + b"return " + line[last.col_offset :]
            ).decode()
        head = self._head(name, description)
        indented = self._indented(left_out)
        # The text keeps the comments, but statements that share a line cannot be cut out of it.
        with contextlib.suppress(SyntaxError):
            if ast.dump(ast.parse(f"{head}\n{indented}")) == ast.dump(self._function(head, kept)):
                return _joined(imports, f"{head}\n{indented}")
        return _joined(imports, ast.unparse(self._function(head, kept)))

    def _function(self, head: str, body: list[ast.stmt]) -> ast.Module:
        module = ast.parse(head)
        module.body[0].body += body  # type: ignore[attr-defined]
        return module

    def _head(self, name: str, description: str) -> str:
        nodes = ast.walk(self._module)
        shared = sorted({each for node in nodes if isinstance(node, ast.Global) for each in node.names})
        waiting = (ast.Await, ast.AsyncFor, ast.AsyncWith)
        waits = any(
            isinstance(node, waiting) or getattr(node, "is_async", 0) for node in own_nodes(self._module)
        )
        written = sorted((each.written for each in self._parameters.values()), key=lambda text: "=" in text)
        about = [
            f"        {key}: {_escaped(each.about)}\n" for key, each in self._parameters.items() if each.about
        ]
        lines = [
            f"{'async ' * waits}def {name}({', '.join(written)}):",
            f'    """{_escaped(description)}'
            + "".join(["\n\n    Args:\n", *about, "    "] if about else [])
            + '"""',
            *([f"    global {', '.join(shared)}"] if shared else []),
        ]
        return "\n".join(lines)

    def _indented(self, left_out: list[ast.stmt]) -> str:
        """The lines inside a text that spans several keep their indentation, which is part of its value."""
        texts = [node for node in self._parents if isinstance(node, ast.Constant | ast.JoinedStr)]
        long = [text for text in texts if len(_lines_of(text)) > 1 and self._spans_by_itself(text)]
        inside = {number for text in long for number in _lines_of(text)[1:]}
        gone = {number for statement in left_out for number in _lines_of(statement)}
        lines = [(number, line) for number, line in enumerate(self._lines, 1) if number not in gone]
        return "\n".join(
            line if n in inside or not line.strip() else f"    {line}" for n, line in lines
        ).strip("\n")

    def _spans_by_itself(self, text: ast.expr) -> bool:
        written = ast.get_source_segment(self._code, text) or ""
        return '"""' in written or "'''" in written or "\\\n" in written

    def _read_from_args(self) -> Iterator[tuple[str, _Parameter]]:
        """The body goes on reading `args`, which holds the arguments of the call."""
        reads: dict[str, str] = {}
        for use in (
            self._uses("args") if "args" not in self._bindings or self._is_only_a_parameter("args") else ()
        ):
            key, default = self._key_and_default(use)
            if (
                not key.isidentifier()
                or keyword.iskeyword(key)
                or (self._uses(key) and key not in self._bindings)
            ):
                raise ValueError(
                    f"line {use.lineno}: the key {key!r} of args cannot be a parameter's name here"
                )
            reads[key] = reads.get(key) or default
        for key, default in reads.items():
            yield key, _Parameter(key + default)

    def _key_and_default(self, use: ast.Name) -> tuple[str, str]:
        match self._parents[use], self._parents[self._parents[use]]:
            case ast.Attribute(attr="get"), ast.Call(args=[ast.Constant(str(key)), *fallback]):
                with contextlib.suppress(ValueError, TypeError, IndexError):
                    return key, f"={literal(fallback[0])!r}"
                return key, "=None"
            case ast.Compare(ast.Constant(str(key)), [ast.In() | ast.NotIn()]), _:
                return key, "=None"
            case ast.Subscript(slice=ast.Constant(str(key))), _:
                return key, ""
            case ast.Attribute(attr=key), _ if not hasattr(dict, key):
                return key, ""
        raise ValueError(
            f'line {use.lineno}: this use of args hides its parameters. Read each as args["name"]'
        )

    def _is_only_a_parameter(self, name: str) -> bool:
        return self._bindings[name] == sum(
            isinstance(node, ast.arg) and node.arg == name for node in self._parents
        )

    def _uses(self, name: str) -> list[ast.Name]:
        """Where the script reads it, but not inside a function that has a parameter of that name."""
        reads = (node for node in self._parents if isinstance(node, ast.Name) and node.id == name)
        return [node for node in reads if isinstance(node.ctx, ast.Load) and not self._is_hidden(node)]

    def _is_hidden(self, use: ast.Name) -> bool:
        node: ast.AST = use
        while node := self._parents.get(node):  # type: ignore[assignment]
            if isinstance(signature := getattr(node, "args", None), ast.arguments) and any(
                isinstance(each, ast.arg) and each.arg == use.id for each in ast.iter_child_nodes(signature)
            ):
                return True
        return False

    def _take_constants(self) -> Iterator[ast.stmt]:
        """Yields the statements that have become parameters. A variable that changes later is no setting."""
        for statement in self._module.body[ast.get_docstring(self._module) is not None :]:
            if not isinstance(statement, _SET_UP):
                return
            constants = _constants(statement)
            if constants and all(self._is_set_once(name) for name in constants):
                rest = (
                    self._lines[(statement.end_lineno or 0) - 1].encode()[statement.end_col_offset :].decode()
                )
                about = rest.strip()[1:].strip() if rest.strip().startswith("#") else ""
                for name, value in constants.items():
                    kind = type(literal(value)).__name__
                    if isinstance(statement, ast.AnnAssign):
                        kind = ast.unparse(statement.annotation)
                    elif kind == "int" and not self._must_be_whole(name, set()):
                        kind = "float"
                    self._parameters[name] = _Parameter(f"{name}: {kind} = {ast.unparse(value)}", about)
                yield statement

    def _is_set_once(self, name: str) -> bool:
        hiding = sum(isinstance(node, ast.arg) and node.arg == name for node in self._parents)
        return self._bindings[name] == 1 + hiding and name not in self._parameters

    def _must_be_whole(self, name: str, seen: set[str]) -> bool:
        """Whether it, or a variable that is worked out from it, counts or indexes something."""
        seen.add(name)
        for use in self._uses(name):
            node: ast.AST = use
            while isinstance(parent := self._parents[node], ast.BinOp | ast.UnaryOp | ast.keyword):
                if isinstance(parent, ast.BinOp) and (
                    isinstance(parent.op, _BITWISE) or _repeats(parent, node)
                ):
                    return True
                node = parent
            match parent:
                case ast.Call(ast.Name(function) | ast.Attribute(attr=function)) if (
                    function in _TAKE_WHOLE_NUMBERS
                ):
                    return True
                case ast.Subscript() | ast.Slice():
                    return True
                case ast.Assign([ast.Name(other)]) if other not in seen and self._must_be_whole(other, seen):
                    return True
        return False


def _only_defines(module: ast.Module, name: str) -> bool:
    """Whether all else that it does is to set up, and to try the function once."""

    def calls(statement: ast.stmt) -> list[str]:
        made = [ast.unparse(node.func) for node in own_nodes(statement) if isinstance(node, ast.Call)]
        return [function for function in made if function not in ("print", "asyncio.run")]

    work = [
        statement
        for statement in module.body
        if (name in calls(statement) if isinstance(statement, _SET_UP) else calls(statement))
        and not (isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test))
    ]
    match work:
        case [ast.Expr() | ast.Assign() | ast.Return() as trial]:
            return calls(trial) == [name] and not any(
                isinstance(n, ast.comprehension) for n in ast.walk(trial)
            )
    return not work


def _check_state(module: ast.Module) -> None:
    nodes = list(ast.walk(module))
    uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == "state"]
    entries: list[tuple[str, ast.Subscript | ast.Attribute]] = []
    for node in nodes:
        match node:
            case ast.Subscript(ast.Name("state"), ast.Constant(str(key))):
                entries.append((key, node))
            case ast.Attribute(ast.Name("state"), key) if not hasattr(dict, key):
                entries.append((key, node))
    if len(entries) < len(uses) or "state" in _bound_names(module):
        return  # it may look before it reads
    raised = [node.target for node in nodes if isinstance(node, ast.AugAssign)]
    written = {key for key, node in entries if isinstance(node.ctx, ast.Store) and node not in raised}
    for key, node in entries:
        if key not in written:
            raise ValueError(
                f"line {node.lineno}: it needs state[{key!r}] from an earlier script, "
                "but a saved script has a state of its own"
            )


def _bound_names(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        match node:
            case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
                yield name
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.Global(names):
                yield from names


def _sure_calls(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Call):
        yield ast.unparse(node.func)
    filtered = any(each.ifs for each in getattr(node, "generators", ()))
    if not (filtered or isinstance(node, (*_MAY_NOT_RUN, *_DEFINITIONS, ast.Lambda))):
        for child in ast.iter_child_nodes(node):
            yield from _sure_calls(child)


def _constants(statement: ast.stmt) -> dict[str, ast.expr]:
    """The names and values of a statement such as `count = 12` or `width, depth = 4, 6`."""
    match statement:
        case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
            pairs = {name: value}
        case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
            pairs = {ast.unparse(each): value for each, value in zip(names, values, strict=True)}
        case _:
            return {}
    with contextlib.suppress(ValueError, TypeError):
        if all(key.isidentifier() and isinstance(literal(v), int | float | str) for key, v in pairs.items()):
            return pairs
    return {}


def _repeats(product: ast.BinOp, count: ast.AST) -> bool:
    other = product.left if product.right is count else product.right
    is_text = isinstance(other, ast.Constant) and isinstance(other.value, str)
    return isinstance(product.op, ast.Mult) and (is_text or isinstance(other, ast.List | ast.Tuple))


def _lines_of(node: ast.stmt | ast.expr) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _joined(imports: list[ast.Import | ast.ImportFrom], function: str) -> str:
    return "\n".join([*map(ast.unparse, imports), *["", ""] * bool(imports), function]) + "\n"
