"""Reads the function in a saved Python script without running it."""

import ast
import contextlib
import json
from typing import Any

import docstring_parser

from hybrid.catalog.schema import Schema
from hybrid.sources.saved.function import SavedFunction, array_schema, nullable, object_schema

_SCALARS = {"int": "integer", "float": "number", "str": "string", "bool": "boolean", "None": "null"}
_ARRAYS = {"list", "List", "Sequence", "Iterable", "set", "Set", "tuple", "Tuple"}
_MAPS = {"dict", "Dict", "Mapping"}
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def read(name: str, code: str) -> SavedFunction:
    """Raises ValueError."""
    module = parse(code)
    if (function := function_in(module, name)) is None:
        raise ValueError(f"it must define a function named {name}")
    signature = function.args
    if signature.posonlyargs or signature.vararg or signature.kwarg:
        raise ValueError(f"{name} must have only named parameters, with no `/`, `*args` or `**kwargs`")
    types, docstring = _Annotations(module), docstring_parser.parse(ast.get_docstring(function) or "")
    about = {parameter.arg_name: parameter.description for parameter in docstring.params}
    unset: list[ast.expr | None] = [None] * (len(signature.args) - len(signature.defaults))
    defaults = [*unset, *signature.defaults, *signature.kw_defaults]
    properties, required = {}, []
    for parameter, default in zip([*signature.args, *signature.kwonlyargs], defaults, strict=True):
        schema = types.of(parameter.annotation)
        if default is None:
            required.append(parameter.arg)
        else:
            with contextlib.suppress(ValueError, TypeError):
                value = literal(default)
                schema = (nullable(schema) if value is None else schema) | {"default": value}
        if description := about.get(parameter.arg):
            schema = schema | {"description": " ".join(description.split())}
        properties[parameter.arg] = schema
    waiting = "await " * isinstance(function, ast.AsyncFunctionDef)
    script = f"{_without_trial_calls(code, module, name)}\n{waiting}{name}(**args)"
    mentions = {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}
    mentions |= {node.attr for node in ast.walk(module) if isinstance(node, ast.Attribute)}
    mentions |= {node.name for node in ast.walk(module) if isinstance(node, ast.alias)}
    return SavedFunction(
        name,
        (docstring.description or "").strip(),
        object_schema(properties, required),
        types.of(function.returns) or None,
        frozenset(mentions - {name}),
        lambda _: script,
    )


class _Annotations:
    """Annotations as JSON Schema. What it does not know allows anything."""

    def __init__(self, module: ast.Module) -> None:
        self._classes = {node.name: node for node in module.body if isinstance(node, ast.ClassDef)}

    def of(self, node: ast.expr | None) -> Schema:
        match node:
            case ast.Constant(None):
                return {"type": "null"}
            case ast.Constant(str(text)):
                return self.of(next((s.value for s in parse(text).body if isinstance(s, ast.Expr)), None))
            case ast.BinOp(left, ast.BitOr(), right):
                return self._union([left, right])
            case ast.Subscript(ast.Name(name) | ast.Attribute(attr=name), inner):
                return self._generic(name, inner.elts if isinstance(inner, ast.Tuple) else [inner])
            case ast.Name(name) | ast.Attribute(attr=name):
                return self._named(name)
        return {}

    def _named(self, name: str) -> Schema:
        if name in _SCALARS:
            return {"type": _SCALARS[name]}
        if (declared := self._classes.pop(name, None)) is None:  # taken out meanwhile, as it may hold itself
            return {"type": "array"} if name in _ARRAYS else {"type": "object"} if name in _MAPS else {}
        fields = [(ast.unparse(f.target), f) for f in declared.body if isinstance(f, ast.AnnAssign)]
        total = not any(keyword.arg == "total" for keyword in declared.keywords)
        needed = [key for key, f in fields if total and not f.value and "NotRequired" not in ast.unparse(f)]
        schema = object_schema({key: self.of(field.annotation) for key, field in fields}, needed)
        self._classes[name] = declared
        return schema | {"title": name} if fields else {}

    def _generic(self, name: str, parts: list[ast.expr]) -> Schema:
        if not parts:
            return {}
        if name in ("tuple", "Tuple") and ast.unparse(parts[-1]) != "...":
            items = [self.of(part) for part in parts]
            alike = items.count(items[0]) == len(items)
            return array_schema(items[0] if alike else {}, len(items)) | (
                {} if alike else {"prefixItems": items}
            )
        if name in _ARRAYS:
            return array_schema(self.of(parts[0]))
        if name in _MAPS:
            return {"type": "object", "additionalProperties": self.of(parts[-1])}
        if name == "Literal":
            return {"enum": [literal(part) for part in parts]}
        if name in ("Union", "Optional"):
            return self._union([*parts, *[ast.Constant(None)] * (name == "Optional")])
        return self.of(parts[0]) if name in ("Annotated", "Required", "NotRequired") else {}

    def _union(self, parts: list[ast.expr]) -> Schema:
        options = [self.of(part) for part in parts]
        return {"anyOf": options} if all(options) else {}


def parse(code: str) -> ast.Module:
    try:
        return ast.parse(code)
    except SyntaxError as error:
        raise ValueError(f"line {error.lineno}: {error.msg}") from None
    except (RecursionError, MemoryError):
        raise ValueError("it nests too deeply") from None


def function_in(module: ast.Module, name: str) -> _Function | None:
    return next((s for s in reversed(module.body) if isinstance(s, _Function) and s.name == name), None)


def literal(node: ast.expr) -> Any:
    """As JSON data. Raises ValueError or TypeError."""
    return json.loads(json.dumps(ast.literal_eval(node), allow_nan=False))


def _without_trial_calls(code: str, module: ast.Module, name: str) -> str:
    """A file may try its own function, perhaps under `if __name__`. That must not happen at each call."""
    lines, trying = code.split("\n"), {name}
    for statement in module.body:
        names = [node for node in own_nodes(statement) if isinstance(node, ast.Name)]
        is_main = isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test)
        if is_main or any(node.id in trying for node in names):
            trying |= {node.id for node in names if isinstance(node.ctx, ast.Store) and not is_main}
            for index in range(statement.lineno - 1, statement.end_lineno or statement.lineno):
                lines[index] = ""
    return "\n".join(lines)


def own_nodes(node: ast.AST) -> list[ast.AST]:
    """Those that run when `node` does, and not only once a function is called."""
    if isinstance(node, _Function | ast.Lambda):
        return []
    return [node, *(inner for child in ast.iter_child_nodes(node) for inner in own_nodes(child))]
