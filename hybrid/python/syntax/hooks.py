"""The names under which rewritten code finds the guards. None is an identifier, so none can be rebound."""

import ast
from enum import StrEnum
from typing import Any

from hybrid.python.syntax.walking import Node


class Hook(StrEnum):
    STOPPED = "<stopped>"
    HALT = "<halt>"
    READ = "<read>"
    WRITABLE = "<writable>"
    PATTERN = "<pattern>"
    POWER = "<power>"
    SHIFT = "<shift>"
    TIMES = "<times>"
    OPERAND = "<operand>"
    LENGTH = "<length>"
    RANGE = "<range>"
    FLOAT = "<float>"
    TEXT_METHOD = "<text method>"
    PRINTABLE = "<printable>"
    PACED_LOOP = "<paced loop>"
    PACED_FUNCTION = "<paced function>"
    AWAITABLE = "<awaitable>"
    DEFERRED = "<deferred>"


VALUE = "<value>"
"""The global that receives the script's last expression."""


def at(origin: ast.AST, node: Node) -> Node:
    """`node`, placed where `origin` is in the source."""
    new: Any = node
    old: Any = origin
    new.lineno, new.end_lineno = old.lineno, old.end_lineno
    new.col_offset, new.end_col_offset = old.col_offset, old.end_col_offset
    return node


def load(origin: ast.AST, name: str) -> ast.Name:
    return at(origin, ast.Name(str(name), ast.Load()))


def call(origin: ast.AST, hook: Hook, *arguments: ast.expr) -> ast.Call:
    return at(origin, ast.Call(load(origin, hook), list(arguments), []))
