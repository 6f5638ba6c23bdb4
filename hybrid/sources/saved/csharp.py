"""Reads the method in a saved C# script, and makes one of a plain snippet.

Only its signature is read here, so that listing tools needs no .NET. The compiler judges the rest.
"""

import contextlib
import html
import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from hybrid.catalog.names import pascal_case, split_words
from hybrid.catalog.schema import Schema
from hybrid.sources.saved.function import SavedFunction, array_schema, nullable, object_schema

_SCALARS = {
    **dict.fromkeys(["int", "long", "short", "byte", "uint", "ulong"], "integer"),
    **dict.fromkeys(["float", "double", "decimal"], "number"),
    "string": "string",
    "bool": "boolean",
    "void": "null",
    "Task": "null",
}
_VECTORS = {"Vector2": 2, "Vector3": 3, "Vector4": 4, "Quaternion": 4}
_LISTS = ("List", "IList", "IReadOnlyList", "IEnumerable", "ICollection", "HashSet")
_NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"{3,}.*?"{3,}|@\$?"(?:""|[^"])*"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'""",
    re.DOTALL,
)
_MODIFIERS = r"(?:(?:public|private|internal|protected|static|async|sealed|readonly|partial)\s+)*"
_TYPE_DECLARATION = re.compile(
    rf"^[ \t]*{_MODIFIERS}(class|struct|record|enum|interface)\s+(\w+)", re.MULTILINE
)
_USING = re.compile(r"^[ \t]*using\s+(?:static\s+)?[\w.]+(?:\s*=\s*[\w.<>, ]+)?\s*;[ \t]*\n?", re.MULTILINE)
_CONSTANT = re.compile(
    r"""\s*(?:const\s+)?(?P<type>var|int|long|float|double|string|bool)\s+(?P<name>\w+)\s*=\s*"""
    r"""(?P<value>-?\d+(?:\.\d+)?[fdFD]?|"(?:\\.|[^"\\\n])*"|true|false)\s*;[ \t]*(?://[^\n]*)?"""
)


class _Parameter(NamedTuple):
    name: str
    type: str
    default: str | None

    @property
    def wire_name(self) -> str:
        return "_".join(split_words(self.name))


def read(name: str, code: str) -> SavedFunction:
    """Raises ValueError."""
    masked, method = _masked(code), pascal_case(name)
    if (found := _declaration(masked, name)) is None:
        raise ValueError(f"it must define a method named {method}")
    opening = found.end() - 1
    parameters = [_parameter(code[a:b], masked[a:b]) for a, b in _parts(masked, opening)]
    comment = re.search(r"(?:^[ \t]*//[^\n]*\n)*\Z", code[: found.start()], re.MULTILINE)
    documentation = re.sub(r"^[ \t]*/+", "", comment[0] if comment else "", flags=re.MULTILINE)
    about = dict(re.findall(r"""<param\s+name=["'](\w+)["']\s*>(.*?)</param>""", documentation, re.DOTALL))
    types, properties = _Types(masked), {}
    for parameter in parameters:
        schema = types.of(parameter.type)
        with contextlib.suppress(ValueError):
            value = json.loads(re.sub(r"(?<=\d)[fdmFDM]$", "", parameter.default or ""))
            schema = (nullable(schema) if value is None else schema) | {"default": value}
        properties[parameter.wire_name] = schema | (
            {"description": _prose(about[parameter.name])} if parameter.name in about else {}
        )
    returned = re.sub(rf"^{_MODIFIERS}", "", found["type"].strip())
    waits = re.fullmatch(r"(?:Value)?Task(?:<(.+)>)?", returned)
    holders = [m[2] for m in _TYPE_DECLARATION.finditer(masked) if m.start() < opening < _end_of(masked, m)]
    called = f"{'await ' * bool(waits)}{'.'.join([*holders, found['name']])}"
    gives = "" if returned == "void" or (waits and not waits[1]) else "return "

    def script_for(arguments: Mapping[str, Any]) -> str:
        given = [parameter for parameter in parameters if parameter.wire_name in arguments]
        passed = [f"{p.name}: Args[{json.dumps(p.wire_name)}].GetValue<{p.type}>()" for p in given]
        return f"{code}\n{gives}{called}({', '.join(passed)});"

    return SavedFunction(
        "_".join(split_words(name)),
        _prose(re.sub(r"<(param|returns)\b.*?</\1>", "", documentation, flags=re.DOTALL)),
        object_schema(properties, [p.wire_name for p in parameters if p.default is None]),
        types.of((waits[1] or "void") if waits else returned) or None,
        frozenset(re.findall(r"\w+(?=\s*\()", code)) - {found["name"]},
        script_for,
    )


def wrap(name: str, code: str, description: str) -> str:
    """`code` as the body of a method. The constants that it begins with become the parameters."""
    if _declaration(masked := _masked(code), name):
        return code
    spans = [using.span() for using in _USING.finditer(masked)]
    for declared in _TYPE_DECLARATION.finditer(masked):
        if declared.start() >= max((end for _, end in spans), default=0):
            spans.append((declared.start(), _end_of(masked, declared)))
    outside = [code[start:end].strip() for start, end in spans]
    for start, end in sorted(spans, reverse=True):
        code = code[:start] + code[end:]
    parameters = []
    while constant := _CONSTANT.match(code):
        kind = constant["type"] if constant["type"] != "var" else _type_of(constant["value"])
        parameters.append(f"{kind} {constant['name']} = {constant['value']}")
        code = code[constant.end() :]
    masked = _masked(code := code.strip("\n")).rstrip()
    if masked and masked[-1] not in ";}":  # a last expression with no semicolon is the value
        start = masked.rfind("\n") + 1
        code = f"{code[:start]}return {code[start : len(masked)].strip()};"
    gives = re.search(r"^return\s*[^;\s]", _masked(code), re.MULTILINE)
    returned = "object" if gives else "void"
    if re.search(r"\bawait\b", masked):
        returned = "async Task<object>" if gives else "async Task"
    spans_lines = any("\n" in text and text[0] != "/" for text in _NOT_CODE.findall(code))
    body = code if spans_lines else re.sub(r"^(?=.)", "    ", code, flags=re.MULTILINE)
    summary = html.escape(" ".join(description.split()), quote=False)
    method = f"/// <summary>{summary}</summary>\n{returned} {pascal_case(name)}({', '.join(parameters)})"
    return "\n\n".join([*outside, f"{method}\n{{\n{body}\n}}\n"])


class _Types:
    """C# types as JSON Schema. What it does not know allows anything."""

    def __init__(self, masked: str) -> None:
        self._masked = masked
        self._declared = {found[2]: found for found in _TYPE_DECLARATION.finditer(masked)}

    def of(self, written: str) -> Schema:
        written = written.strip()
        if written.endswith("?"):
            return nullable(self.of(written[:-1]))
        if written.endswith("[]"):
            return array_schema(self.of(written[:-2]))
        head, _, inner = written.removesuffix(">").partition("<")
        head = head.rpartition(".")[2]
        if inner:
            if head.endswith("Dictionary"):
                return {"type": "object", "additionalProperties": self.of(inner.partition(",")[2])}
            return array_schema(self.of(inner)) if head in _LISTS else {}
        if head in _VECTORS:
            return array_schema({"type": "number"}, _VECTORS[head])
        return {"type": _SCALARS[head]} if head in _SCALARS else self._own(head)

    def _own(self, name: str) -> Schema:
        """An enum or a positional record that the file declares."""
        if (found := self._declared.pop(name, None)) is None:  # taken out meanwhile, as it may hold itself
            return {}
        masked, schema = self._masked, dict[str, Any]()
        opening = len(masked) - len(masked[found.end() :].lstrip())
        if found[1] == "enum" and masked[opening : opening + 1] == "{":
            schema = {"enum": [masked[a:b].partition("=")[0].strip() for a, b in _parts(masked, opening)]}
        elif found[1] == "record" and masked[opening : opening + 1] == "(":
            fields = [_parameter(masked[a:b], masked[a:b]) for a, b in _parts(masked, opening)]
            needed = [field.name for field in fields if field.default is None]
            schema = object_schema({f.name: self.of(f.type) for f in fields}, needed) | {"title": name}
        self._declared[name] = found
        return schema


def _masked(code: str) -> str:
    """`code` with its comments blanked and its literals filled in, so that positions stay the same."""
    return _NOT_CODE.sub(lambda text: re.sub(r"[^\n]", " " if text[0][0] == "/" else "0", text[0]), code)


def _declaration(masked: str, name: str) -> re.Match[str] | None:
    names = "|".join(map(re.escape, {name, pascal_case(name)}))
    for found in re.finditer(
        rf"^[ \t]*(?P<type>[\w(][^\n;={{}}]*?)[ \t]+(?P<name>{names})\s*\(", masked, re.M
    ):
        if re.match(r"\s*(\{|=>)", masked[_closing(masked, found.end() - 1) + 1 :]):
            return found
    return None


def _closing(masked: str, opening: int) -> int:
    depth = 0
    for position in range(opening, len(masked)):
        depth += (masked[position] in "([{") - (masked[position] in ")]}")
        if depth == 0:
            return position
    raise ValueError(f"the bracket on line {masked.count(chr(10), 0, opening) + 1} is never closed")


def _end_of(masked: str, declaration: re.Match[str]) -> int:
    ending = re.compile(r"[;{]").search(masked, declaration.end())
    return (
        len(masked)
        if not ending
        else ending.end()
        if ending[0] == ";"
        else _closing(masked, ending.start()) + 1
    )


def _parts(masked: str, opening: int) -> list[tuple[int, int]]:
    """The spans between the commas of a bracketed list."""
    cuts, depth, closing = [opening], 0, _closing(masked, opening)
    for position in range(opening + 1, closing):
        depth += (masked[position] in "([{<") - (masked[position] in ")]}>")
        if masked[position] == "," and depth == 0:
            cuts.append(position)
    spans = zip(cuts, [*cuts[1:], closing], strict=True)
    return [(start + 1, end) for start, end in spans if masked[start + 1 : end].strip()]


def _parameter(written: str, masked: str) -> _Parameter:
    declared, equals, _ = masked.partition("=")
    found = re.fullmatch(r"\s*(?:\[.*?\]\s*)?(?:params\s+)?(\S.*?)\s+(@?\w+)\s*", declared, re.DOTALL)
    if not found or re.match(r"(ref|out|in)\s", found[1]):
        raise ValueError(f"`{written.strip()}` cannot be a tool's parameter")
    return _Parameter(found[2], found[1], written[len(declared) + 1 :].strip() if equals else None)


def _type_of(literal: str) -> str:
    if literal[0] == '"' or literal in ("true", "false"):
        return "string" if literal[0] == '"' else "bool"
    return "float" if literal[-1] in "fF" else "int" if literal.lstrip("-").isdigit() else "double"


def _prose(xml: str) -> str:
    return " ".join(html.unescape(re.sub(r"</?\w[^>]*>", "", xml)).split())
