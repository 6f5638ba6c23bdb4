"""Finds wrong tool calls before anything runs, as a compiler would.

It speaks only when it is sure: not of a name that the script or an earlier one binds, and not of code under
a `try`, which may be meant to fail.
"""

import ast
from collections.abc import Container, Mapping
from typing import Any, NoReturn

from hybrid.catalog.names import closest, did_you_mean
from hybrid.dispatch.result import Failure, Kind
from hybrid.python.errors import RejectedError
from hybrid.python.modules import import_hint
from hybrid.python.signatures import Signature
from hybrid.python.syntax.walking import BINDING_FIELDS, children

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_MAY_NOT_RUN = (
    *(ast.If, ast.IfExp, ast.BoolOp, ast.While, ast.For, ast.Match, ast.With, ast.Assert, ast.ExceptHandler),
    *(
        ast.comprehension,
        ast.GeneratorExp,
        ast.ListComp,
        ast.SetComp,
        ast.DictComp,
        ast.Lambda,
        *_DEFINITIONS,
    ),
)


class Precheck:
    def __init__(
        self,
        nodes: list[ast.AST],
        tools: Mapping[str, Signature],
        variables: Mapping[str, object],
        builtins: Mapping[str, object],
    ) -> None:
        self._tools = tools
        self._variables = variables
        self._builtins = builtins
        self._bound = _names_bound_by(nodes)
        self._nodes = nodes

    def check(self) -> None:
        used = {node.id for node in self._nodes if type(node) is ast.Name}
        self._check_in_place(self._nodes[0], used, certain=True)

    def _check_in_place(self, node: ast.AST, used: set[str], certain: bool) -> None:
        """`certain` says that nothing but an error keeps `node` from running."""
        if isinstance(node, ast.Call):
            self._check_call(node, certain)
        elif isinstance(node, ast.ImportFrom):
            self._check_import(node)
        elif isinstance(node, _DEFINITIONS) and certain and node.name not in used and not node.decorator_list:
            return  # it is for a later script, which may define what it lacks
        certain = certain and not isinstance(node, _MAY_NOT_RUN)
        tried: Container[ast.AST] = node.body if _catches_errors(node) else ()  # type: ignore[attr-defined]
        for child in children(node):
            if child not in tried:
                self._check_in_place(child, used, certain)

    def _check_call(self, node: ast.Call, certain: bool) -> None:
        match node.func:
            case ast.Name(name) if name not in self._bound and "*" not in self._bound:
                if name in self._variables and self._variables[name] is not self._builtins.get(name):
                    return self._check_variable(node, name)
                if name in self._builtins and name not in self._tools:
                    return None
            case ast.Attribute(ast.Name("tools"), name) if "tools" not in self._bound:
                if self._variables.get("tools", self._builtins["tools"]) is not self._builtins["tools"]:
                    return None
                if name not in self._tools and name in self._builtins:
                    return None
            case _:
                return None
        if name in self._tools:
            return _check_arguments(node, self._tools[name])
        near = closest(name, self._tools)
        if near and (
            certain or closest(name, [near, *self._bound, *self._variables, *self._builtins]) == near
        ):
            _reject("syntax", f"There is no tool or function {name!r}. Did you mean {near!r}?", node, near)
        if certain and not closest(name, [*self._bound, *self._variables]):
            _reject("syntax", f"There is no tool or function {name!r}.{import_hint(name)}", node, None)
        return None

    def _check_import(self, node: ast.ImportFrom) -> None:
        for alias in node.names if node.module == "tools" else ():
            if alias.name != "*" and alias.name not in self._builtins:
                message = f"There is no tool {alias.name!r}.{did_you_mean(alias.name, self._tools)}"
                _reject("syntax", message, node, closest(alias.name, self._tools))

    def _check_variable(self, node: ast.Call, name: str) -> None:
        if name in self._tools and not callable(self._variables[name]):
            message = f"A variable from an earlier script hides the tool {name}. Call tools.{name}() instead."
            _reject("syntax", message, node, None)


def _check_arguments(node: ast.Call, tool: Signature) -> None:
    positional = sum(not isinstance(argument, ast.Starred) for argument in node.args)
    keywords = [keyword.arg for keyword in node.keywords if keyword.arg]
    complete = positional == len(node.args) and len(keywords) == len(node.keywords)
    if problem := tool.problem(positional, keywords, complete):
        _reject("arguments", problem, node, tool.wire_name)


def _reject(kind: Kind, message: str, node: ast.Call | ast.ImportFrom, tool: str | None) -> NoReturn:
    raise RejectedError(Failure(kind, message, node.lineno, tool=tool))


def _catches_errors(node: ast.AST) -> bool:
    if isinstance(node, ast.With):
        return any("suppress" in ast.dump(item) for item in node.items)
    return isinstance(node, ast.Try | ast.TryStar) and bool(node.handlers)


def _names_bound_by(nodes: list[Any]) -> set[str]:
    """Importing a tool, or `tools`, under its own name changes nothing, and does not count."""
    bound = set()
    for node in nodes:
        kind = type(node)
        if kind is ast.Name:
            if type(node.ctx) is not ast.Load:
                bound.add(node.id)
        elif kind in BINDING_FIELDS:
            bound.add(getattr(node, BINDING_FIELDS[kind]) or "")
        elif kind is ast.Import or kind is ast.ImportFrom:
            for alias in node.names:
                if alias.asname or getattr(node, "module", alias.name) != "tools":
                    bound.add(alias.asname or alias.name.partition(".")[0])
    return bound
