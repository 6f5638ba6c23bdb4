"""Walks syntax trees several times faster than `ast` does, which for a short script is most of its run."""

import ast
from typing import TypeVar

Node = TypeVar("Node", bound=ast.AST)

LEAVES = (ast.Name, ast.Constant)
BINDING_FIELDS: dict[type[ast.AST], str] = {
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.ExceptHandler), "name"),
    **dict.fromkeys((ast.MatchAs, ast.MatchStar), "name"),
    **{getattr(ast, kind): "name" for kind in ("TypeVar", "ParamSpec", "TypeVarTuple") if hasattr(ast, kind)},
    ast.MatchMapping: "rest",
    ast.arg: "arg",
}
"""Where the nodes that bind a name keep it, apart from `Name` and imports."""


class _Fields(dict[type[ast.AST], tuple[str, ...]]):
    """The fields of each kind of node that may hold nodes, other than operators and contexts."""

    def __missing__(self, kind: type[ast.AST]) -> tuple[str, ...]:
        fields = () if kind in LEAVES else kind._fields
        self[kind] = tuple(field for field in fields if field not in ("ctx", "op", "ops", "type_comment"))
        return self[kind]


_FIELDS = _Fields()


def children(node: ast.AST) -> list[ast.AST]:
    found = []
    for field in _FIELDS[type(node)]:
        value = getattr(node, field, None)
        if type(value) is list:
            found += [item for item in value if isinstance(item, ast.AST)]
        elif isinstance(value, ast.AST):
            found.append(value)
    return found


def transform_children(transformer: ast.NodeTransformer, node: Node) -> Node:
    """`NodeTransformer.generic_visit`, for visitors that return a node or a list of statements."""
    visit = transformer.visit
    for field in _FIELDS[type(node)]:
        value = getattr(node, field, None)
        if type(value) is list:
            items = []
            for item in value:
                new = visit(item) if isinstance(item, ast.AST) else item
                if type(new) is list:
                    items += new
                else:
                    items.append(new)
            value[:] = items
        elif isinstance(value, ast.AST) and (new := visit(value)) is not value:
            setattr(node, field, new)
    return node


def all_nodes(tree: ast.AST, most_levels: int) -> list[ast.AST] | None:
    """Every node, parents first, or None if they nest too deeply."""
    nodes = [tree]
    start = levels = 0
    while start < len(nodes):
        level, start = nodes[start:], len(nodes)
        for node in level:
            if type(node) not in LEAVES:
                nodes += children(node)
        levels += 1
    return None if levels > most_levels and _depth_as_read(tree) > most_levels else nodes


def _depth_as_read(tree: ast.AST) -> int:
    """A chain of `elif`s, or of `+`s, is deep as a tree but flat to its reader."""
    deepest, pending = 0, [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        deepest = max(deepest, depth)
        chained = (
            [node.left] if isinstance(node, ast.BinOp) else node.orelse if isinstance(node, ast.If) else []
        )
        pending += [(child, depth + ([child] != chained)) for child in children(node)]
    return deepest
