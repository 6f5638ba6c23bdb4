"""Puts guards on the operations that may be giant, or loop inside C without a pause.

A guard on every `*` would double the cost of arithmetic, so this goes by what the code looks like. It is
for accidents; the worker's hard limits are for the rest.
"""

import ast
from collections.abc import Mapping, Sequence
from typing import Any

from hybrid.python.guards.sizes import TEXT_METHODS
from hybrid.python.syntax.hooks import Hook, at, call, load
from hybrid.python.syntax.walking import LEAVES, children, transform_children

_SEQUENCE_TYPES = (list, tuple, str, bytes, bytearray)
_SEQUENCE_MAKERS = {kind.__name__ for kind in _SEQUENCE_TYPES}
_TAKE_A_LENGTH = {"bytes", "bytearray", "ljust", "rjust", "center", "zfill", "randbytes"}
_WRITE_TEXT = {"str", "repr", "ascii", "format"}
_READ_IT_ALL = {
    "str",
    "repr",
    "list",
    "tuple",
    "set",
    "sorted",
    "sum",
    "min",
    "max",
    "count",
    "index",
    "join",
}
_LAZY = {"iter", "map", "filter", "zip", "enumerate"}
_HOOKS = {ast.Pow: Hook.POWER, ast.LShift: Hook.SHIFT, ast.Mult: Hook.TIMES}
_SMALL_EXPONENT = 16
_LARGE = 100_000


class GuardGiants(ast.NodeTransformer):
    def __init__(self, variables: Mapping[str, object]) -> None:
        self._variables = variables
        self._sequences: set[str] = set()
        self._squares: set[ast.BinOp] = set()

    def visit(self, node: ast.AST) -> Any:
        kind = type(node)
        return node if kind in LEAVES else _VISITORS.get(kind, transform_children)(self, node)

    generic_visit = transform_children

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign) -> ast.AST:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        if node.value and self._may_be_sequence(node.value):
            self._sequences.update(target.id for target in targets if isinstance(target, ast.Name))
        self._find_squares(node.value, targets)
        return self.generic_visit(node)

    visit_AnnAssign = visit_Assign

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        risky = node in self._squares or self._may_be_giant(node.left, node.op, node.right)
        self.generic_visit(node)
        if risky and isinstance(node.left, ast.Name):
            node.right = _checked_operand(node.left, node.op, node.right)
        elif risky:
            return call(node, _HOOKS[type(node.op)], node.left, node.right)
        elif isinstance(node.op, ast.Mod) and type(getattr(node.left, "value", None)) is str:
            node.right = _printable(node.right)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        squares = isinstance(node.op, ast.Mult) and _names(node.target) & _names(node.value)
        risky = (
            squares or isinstance(node.op, ast.Pow) or self._may_be_giant(node.target, node.op, node.value)
        )
        self._find_squares(node.value, [node.target])
        self.generic_visit(node)
        _pace_if_self_feeding(node.value, node.target)
        if risky and isinstance(node.target, ast.Name):
            node.value = _checked_operand(node.target, node.op, node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name, arguments = _callee(node), node.args
        owner = node.func.value if isinstance(node.func, ast.Attribute) else None
        if name == "append" and owner and arguments:
            self._find_squares(arguments[0], [owner])
        self.generic_visit(node)
        for keyword in node.keywords:
            if keyword.arg == "key":
                keyword.value = _paced_if_slow(keyword.value)
            elif name in _WRITE_TEXT:
                keyword.value = _printable(keyword.value)
        if not arguments:
            return node
        spread = isinstance(arguments[0], ast.Starred)
        if name in _TAKE_A_LENGTH and not spread:
            arguments[0] = call(node, Hook.LENGTH, arguments[0])
        elif name in _WRITE_TEXT:
            arguments[:] = map(_printable, arguments)
        elif name in TEXT_METHODS and owner:
            node.func = call(node, Hook.TEXT_METHOD, node.func)
        elif name in ("map", "filter"):
            arguments[0] = _paced_if_slow(arguments[0])
        elif name == "extend" and owner:
            _pace_if_self_feeding(arguments[0], owner)
        elif (name == "zip" and spread) or (
            name in ("iter", "sum") and len(arguments) + len(node.keywords) == 2
        ):
            node.func = call(node, Hook.PACED_LOOP, node.func)
        elif name == "range" and not all(_is_below(argument, _LARGE) for argument in arguments):
            return call(node, Hook.RANGE, node)
        return node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.AST:
        if isinstance(node.format_spec, ast.JoinedStr):
            for part in node.format_spec.values:
                if isinstance(part, ast.FormattedValue):  # a width or a precision
                    part.value = call(part, Hook.LENGTH, part.value)
        self.generic_visit(node)
        if not node.format_spec or node.conversion != -1:
            node.value = _printable(node.value)
        return node

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        """A loop looks for a stop by itself, so its range needs no guard."""
        self.generic_visit(node)
        if isinstance(node.iter, ast.Call) and _callee(node.iter) == Hook.RANGE:
            node.iter = node.iter.args[0]
        return node

    visit_comprehension = visit_For

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        return node

    def _find_squares(self, value: ast.expr | None, targets: Sequence[ast.expr]) -> None:
        """Note the products that go back into both their own factors. In a loop, their digits double."""
        match value:
            case ast.Tuple(parts):
                for part in parts:
                    self._find_squares(part, targets)
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Pow() as operator, right):
                factors = {ast.Mult: (left, right), ast.Pow: (left,)}.get(type(operator))
                if factors and all(_names(factor) & _names(*targets) for factor in factors):
                    self._squares.add(value)
                self._find_squares(left, targets)
                self._find_squares(right, targets)

    def _may_be_giant(self, left: ast.expr, operator: ast.operator, right: ast.expr) -> bool:
        match operator:
            case ast.Pow():
                return not _is_below(right, _SMALL_EXPONENT)
            case ast.LShift():
                return not _is_below(right, _LARGE)
            case ast.Mult():
                return any(self._may_be_sequence(side) or _is_large(side) for side in (left, right))
        return isinstance(operator, ast.Add) and _same_name(left, right)

    def _may_be_sequence(self, node: ast.expr) -> bool:
        match node:
            case ast.List() | ast.Tuple() | ast.ListComp() | ast.JoinedStr() | ast.Constant(str() | bytes()):
                return True
            case ast.Name(name):
                return name in self._sequences or issubclass(type(self._variables.get(name)), _SEQUENCE_TYPES)
            case ast.BinOp(left, ast.Add() | ast.Mult(), right):
                return self._may_be_sequence(left) or self._may_be_sequence(right)
        return isinstance(node, ast.Call) and _callee(node) in _SEQUENCE_MAKERS


_VISITORS = {
    getattr(ast, name.removeprefix("visit_")): method
    for name, method in vars(GuardGiants).items()
    if name.startswith("visit_")
}


def _checked_operand(left: ast.Name, operator: ast.operator, right: ast.expr) -> ast.expr:
    """Reading a variable twice is harmless, and leaves the operator itself as it was written."""
    operation = at(left, ast.Constant(type(operator).__name__))
    checked = call(right, Hook.OPERAND, load(left, left.id), operation, right)
    if type(right) not in LEAVES:
        return checked
    kind = at(left, ast.Attribute(load(left, left.id), "__class__", ast.Load()))
    is_float = at(left, ast.Compare(kind, [ast.Is()], [load(left, Hook.FLOAT)]))
    return at(right, ast.IfExp(is_float, right, checked))


def _printable(value: ast.expr) -> ast.expr:
    return value if isinstance(value, ast.Constant | ast.Starred) else call(value, Hook.PRINTABLE, value)


def _paced_if_slow(function: ast.expr) -> ast.expr:
    """For a function that C code will call for each item of a collection."""
    return call(function, Hook.PACED_FUNCTION, function) if _name_of(function) in _READ_IT_ALL else function


def _pace_if_self_feeding(items: ast.expr, collection: ast.expr) -> None:
    """`xs.extend(map(f, xs))` has no end."""
    if isinstance(items, ast.Call) and _callee(items) in _LAZY and _names(items) & _names(collection):
        items.func = call(items, Hook.PACED_LOOP, items.func)


def _names(*nodes: ast.AST) -> set[str]:
    """The variables in these expressions, leaving out those that only say where in another to look."""
    found: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Name):
            found.add(node.id)
        else:
            found |= _names(node.value) if isinstance(node, ast.Subscript) else _names(*children(node))
    return found


def _callee(node: ast.Call) -> Any:
    return _name_of(node.func)


def _name_of(node: ast.expr) -> Any:
    return getattr(node, "id", None) or getattr(node, "attr", None)


def _same_name(left: ast.expr, right: ast.expr) -> bool:
    return isinstance(left, ast.Name) and isinstance(right, ast.Name) and left.id == right.id


def _is_below(node: ast.expr, bound: int) -> bool:
    value = node.value if isinstance(node, ast.Constant) else None
    return isinstance(value, float) or (isinstance(value, int) and value <= bound)


def _is_large(node: ast.expr) -> bool:
    match node:
        case ast.Constant(int(value)):
            return value > _LARGE and value % 1000 == 0  # the rest are the multipliers of hash functions
        case ast.BinOp(ast.Constant(int()), ast.Pow() | ast.LShift(), _):
            return True
    return False
