"""The `re` module for scripts.

Nothing can interrupt a match of the real one, which may take years, so the `regex` package matches in its
place, with a time-out. `re` still vets each pattern, so scripts meet the syntax and errors that they know.
"""

import functools
import re
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

import regex

from hybrid.python.activity import current
from hybrid.python.guards import sizes

_SECONDS = 2
_CHARACTERS_A_SECOND = 1_000_000
_BYTES_A_REPEAT = 300  # `regex` writes `x{1000}` out
_SAME_FLAGS = re.IGNORECASE | re.LOCALE | re.MULTILINE | re.DOTALL | re.VERBOSE
_BRACE = re.compile(r"\\N\{|\\.|\{(\d*),?\d*\}|\{", re.DOTALL)


def for_re() -> dict[str, Any]:
    def function(name: str) -> Callable[..., Any]:
        return lambda pattern, string, flags=0: getattr(_compile(pattern, flags), name)(string)

    return {
        **{name: function(name) for name in ("match", "fullmatch", "search", "findall", "finditer")},
        "split": lambda pattern, string, maxsplit=0, flags=0: _compile(pattern, flags).split(
            string, maxsplit
        ),
        "sub": lambda pattern, repl, string, count=0, flags=0: _compile(pattern, flags).sub(
            repl, string, count
        ),
        "subn": lambda pattern, repl, string, count=0, flags=0: _compile(pattern, flags).subn(
            repl, string, count
        ),
        "compile": _compile,
        "Pattern": Pattern,
        "Match": Match,
    }


class Pattern:
    __slots__ = ("_timed", "_vetted")
    __class_getitem__ = classmethod(types.GenericAlias)  # type: ignore[var-annotated]

    def __init__(self, vetted: re.Pattern[Any]) -> None:
        self._vetted = vetted
        source = vetted.pattern
        text = _BRACE.sub(_plain_brace, source if isinstance(source, str) else source.decode("latin-1"))
        flags = int(vetted.flags & _SAME_FLAGS) | (regex.ASCII if vetted.flags & re.ASCII else 0)
        self._timed: Any = regex.compile(
            text if isinstance(source, str) else text.encode("latin-1"), flags | regex.V0, cache_pattern=False
        )

    pattern = property(lambda self: self._vetted.pattern)
    flags = property(lambda self: self._vetted.flags)
    groups = property(lambda self: self._vetted.groups)
    groupindex = property(lambda self: self._vetted.groupindex)

    def match(self, string: Any, pos: int = 0, endpos: int = sys.maxsize) -> "Match | None":
        return (found := _in_time(self._timed.match, string, max(pos, 0), endpos)) and Match(found, self)

    def fullmatch(self, string: Any, pos: int = 0, endpos: int = sys.maxsize) -> "Match | None":
        return (found := _in_time(self._timed.fullmatch, string, max(pos, 0), endpos)) and Match(found, self)

    def search(self, string: Any, pos: int = 0, endpos: int = sys.maxsize) -> "Match | None":
        return (found := _in_time(self._timed.search, string, max(pos, 0), endpos)) and Match(found, self)

    def findall(self, string: Any, pos: int = 0, endpos: int = sys.maxsize) -> Any:
        return _in_time(self._timed.findall, string, max(pos, 0), endpos)

    def finditer(self, string: Any, pos: int = 0, endpos: int = sys.maxsize) -> Iterator["Match"]:
        """It finds them all at once, since the time-out would also count what is done between two matches."""

        def find_all(*arguments: Any, timeout: float) -> list[Match]:
            return [Match(found, self) for found in self._timed.finditer(*arguments, timeout=timeout)]

        matches: list[Match] = _in_time(find_all, string, max(pos, 0), endpos)
        return iter(matches)

    def split(self, string: Any, maxsplit: int = 0) -> Any:
        return _in_time(self._timed.split, string, maxsplit)

    def sub(self, repl: Any, string: Any, count: int = 0) -> Any:
        return self.subn(repl, string, count)[0]

    def subn(self, repl: Any, string: Any, count: int = 0) -> Any:
        if not callable(repl):
            self._vetted.sub(repl, self.pattern[:0])  # for its errors
            if isinstance(string, str | bytes) and len(string) * len(repl) > 1_000_000:
                sizes.length((count or self.subn(repl[:0], string)[1]) * len(repl))
            return _in_time(functools.partial(self._timed.subn, repl), string, count)
        matches, pieces, end = list(self.finditer(string))[: count or None], [], 0
        for match in matches:
            new = repl(match)
            pieces += [string[end : match.start()], string[:0] if new is None else new]
            end = match.end()
        return sizes.text_method(string[:0].join)([*pieces, string[end:]]), len(matches)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pattern) and (self.pattern, self.flags) == (other.pattern, other.flags)

    def __hash__(self) -> int:
        return hash(self._vetted)

    def __repr__(self) -> str:
        return repr(self._vetted)

    def __deepcopy__(self, memo: object = None) -> "Pattern":
        return self

    __copy__ = __deepcopy__


class Match:
    """It shows only what `re` has. The `regex` package's own has methods that read attributes by name."""

    __slots__ = ("_found", "re")
    __class_getitem__ = classmethod(types.GenericAlias)  # type: ignore[var-annotated]

    def __init__(self, found: Any, pattern: Pattern) -> None:
        self._found, self.re = found, pattern

    group = property(lambda self: self._found.group)
    groups = property(lambda self: self._found.groups)
    groupdict = property(lambda self: self._found.groupdict)
    start = property(lambda self: self._found.start)
    end = property(lambda self: self._found.end)
    span = property(lambda self: self._found.span)
    expand = property(lambda self: self._found.expand)
    regs = property(lambda self: self._found.regs)
    string = property(lambda self: self._found.string)
    pos = property(lambda self: self._found.pos)
    endpos = property(lambda self: self._found.endpos)
    lastindex = property(lambda self: self._found.lastindex)

    @property
    def lastgroup(self) -> str | None:
        return next((name for name, index in self.re.groupindex.items() if index == self.lastindex), None)

    def __getitem__(self, group: Any) -> Any:
        return self._found.group(group)

    def __repr__(self) -> str:
        return f"<re.Match object; span={self.span()}, match={self.group()!r:.50}>"


Pattern.__module__ = Match.__module__ = "re"


def _compile(pattern: Any, flags: int = 0) -> Pattern:
    if isinstance(pattern, Pattern):
        if flags:
            raise ValueError("cannot process flags argument with a compiled pattern")
        return pattern
    return _cached(pattern, flags)


@functools.lru_cache(256, typed=True)
def _cached(pattern: Any, flags: int) -> Pattern:
    return Pattern(re.compile(pattern, flags))


def _plain_brace(found: re.Match[str]) -> str:
    """To `regex`, `x{e}` would ask for a fuzzy match."""
    sizes.length(int(found[1] or 0) * _BYTES_A_REPEAT)
    return r"\{" if found[0] == "{" else found[0]


def _in_time(search: Callable[..., Any], string: Any, *arguments: Any) -> Any:
    port = current().port
    length = len(string) if isinstance(string, str | bytes) else 0
    seconds = min(_SECONDS + length // _CHARACTERS_A_SECOND, port.limits.seconds)
    try:
        return search(string, *arguments, timeout=seconds)
    except TimeoutError:
        port.exceed(
            f"A regular expression ran for more than {seconds:g} s. "
            "Look for a repeat inside a repeat, or for alternatives that match the same text."
        )
