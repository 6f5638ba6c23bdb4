"""Values as Godot writes them in its text files."""

import base64
import binascii
import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias


class Call(NamedTuple):
    """Such as `Vector2(1, 2)`. A word such as `true` has no arguments, and a dictionary has pairs."""

    name: str
    arguments: tuple["Value", ...] = ()


Value: TypeAlias = "int | float | str | bytes | Call | tuple[Value, ...]"

DICTIONARY = "{}"
STRING = r'"(?:[^"\\]++|\\.)*+"'

_NUMBER = r"-?(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?\d++)?+"
_NUMBERS = rf" *+{_NUMBER}(?: *+, *+{_NUMBER})*+ *+"
PLAIN = rf"{_NUMBER}|true|false|&?{STRING}|[A-Z]\w*+\((?:{_NUMBERS}|{STRING})\)"
"""Matches most values, which then need no parsing to be found whole and sound."""

_GAP = re.compile(r"(?:\s++|;[^\n]*+)*+")
_TOKEN = re.compile(
    rf"(?P<number>{_NUMBER})|[&^@]?(?P<string>{STRING})|(?P<call>[A-Z]\w*+)\((?P<numbers>{_NUMBERS})\)"
    r"|(?P<word>-?[A-Za-z_]\w*+|#[0-9a-fA-F]++)|[\[{]",
    re.DOTALL,
)
_WORDS = ("true", "false", "null", "nil", "inf", "-inf", "inf_neg", "nan")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U0[0-9a-fA-F]{5}|.)", re.DOTALL)
_ESCAPED = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r"}
_DEEPEST = 100


class BadValueError(ValueError):
    def __init__(self, message: str, position: int) -> None:
        super().__init__(message)
        self.position = position


def parse(text: str) -> Value:
    return read(text, 0)[0]


def read(text: str, position: int, depth: int = 0) -> tuple[Value, int]:
    """The value that starts there, and where it ends. Raises BadValueError."""
    position = skip(text, position)
    token = _TOKEN.match(text, position)
    if token is None:
        raise _unexpected(text, position, "a value")
    if depth > _DEEPEST:
        raise BadValueError(f"a value is nested more than {_DEEPEST} deep", position)
    end = token.end()
    if token["number"]:
        return _number(token["number"]), end
    if token["string"]:
        return unquote(token["string"]), end
    if token["call"]:
        return _call(token["call"], tuple(map(_number, token["numbers"].split(","))), position), end
    if token["word"]:
        return _named(token["word"], text, end, depth)
    items, end = _items(text, end, "]" if token[0] == "[" else "}", depth)
    return (items if token[0] == "[" else Call(DICTIONARY, items)), end


def skip(text: str, position: int) -> int:
    """The first place from there on that is neither space nor comment."""
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def unquote(text: str) -> str:
    """The string in a quoted text. Any other text stays as it is."""
    if not text.startswith('"'):
        return text
    return _ESCAPE.sub(_unescape, text[1:-1]) if "\\" in text else text[1:-1]


def quote(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def item_texts(text: str, position: int) -> Iterator[str]:
    """The items of the sound list whose bracket is there. Those of a dictionary are key, value, key..."""
    while text[position] not in ")]}" and text[start := skip(text, position + 1)] not in ")]}":
        end = read(text, start)[1]
        yield text[start:end]
        position = skip(text, end)


def _named(name: str, text: str, position: int, depth: int) -> tuple[Value, int]:
    start = position - len(name)
    if name in ("Array", "Dictionary") and text.startswith("[", position):
        position = text.find("]", position) + 1 or len(text)  # the items' types
    if text.startswith("(", opening := skip(text, position)):
        if name == "Object" and (kind := re.compile(r"\(\s*(\w+)\s*,?").match(text, opening)):
            pairs, end = _items(text, kind.end(), ")", depth)
            return Call(name, (kind[1], Call(DICTIONARY, pairs))), end
        arguments, end = _items(text, opening + 1, ")", depth)
        return _call(name, arguments, start), end
    if name in _WORDS or name.startswith("#"):
        return Call(name), position
    raise _unexpected(text, start, "a value")


def _items(text: str, position: int, closing: str, depth: int) -> tuple[tuple[Value, ...], int]:
    items: list[Value] = []
    while not text.startswith(closing, position := skip(text, position)):
        item, end = read(text, position, depth + 1)
        if text.startswith(":", position := skip(text, end)):
            value, end = read(text, position + 1, depth + 1)
            item, position = (item, value), skip(text, end)
        elif closing == "}":
            raise _unexpected(text, position, "':'", end)
        items.append(item)
        if text.startswith(",", position):
            position += 1
        elif not text.startswith(closing, position):
            raise _unexpected(text, position, f"',' or '{closing}'", end)
    return tuple(items), position + 1


def _call(name: str, arguments: tuple[Value, ...], position: int) -> Value:
    if name in ("Array", "Dictionary") and len(arguments) == 1:
        return arguments[0]
    if name != "PackedByteArray":
        return Call(name, arguments)
    try:  # Godot writes either form, by the size of the file's largest array
        if arguments and isinstance(arguments[0], str):
            return base64.b64decode(arguments[0])
        return bytes(number for number in arguments if isinstance(number, int))
    except (binascii.Error, ValueError):
        raise BadValueError("a PackedByteArray holds something other than bytes", position) from None


def _number(text: str) -> int | float:
    return float(text) if "." in text or "e" in text or "E" in text or len(text) > 30 else int(text)


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)


def _unexpected(text: str, position: int, wanted: str, blamed: int | None = None) -> BadValueError:
    found = text[position : position + 30].partition("\n")[0]
    if found.lstrip("&^").startswith('"') and blamed is None:
        return BadValueError("a string has no closing quote", position)
    message = f"expected {wanted}, but " + (f"found {found!r}" if found else "the file ends")
    return BadValueError(message, position if blamed is None else blamed)
