"""Undoes the ways in which a model's code gets wrapped or escaped on its way here."""

import json
import re
import textwrap
from collections.abc import Iterator

_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})[\w#+-]*[ \t]*\r?\n(.*?)\s*\1[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_STRING = r'''""".*?"""|\'\'\'.*?\'\'\'|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\''''
_COMMENT = {"python": "#", "csharp": "//"}
_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\r": ""}


def unwrapped_forms(code: str, language: str) -> Iterator[tuple[str, str]]:
    """For code that does not parse: ever plainer forms of it, each with what was done so far."""
    done: list[str] = []
    steps = (
        ("removed a byte order mark", lambda text: text.removeprefix("\ufeff")),
        ("turned literal \\n into line breaks", lambda text: _unescape(text, language)),
        ("removed the Markdown fence", _unfence),
        ("removed a common indent", textwrap.dedent),
    )
    for description, step in steps:
        plainer = step(code)
        if plainer.strip("\n") != code.strip("\n"):
            code = plainer
            done.append(description)
            yield code, ", ".join(done)


def is_swallowed_by_comment(code: str, language: str) -> bool:
    """Whether literal `\\n`s have made the whole script one comment. That is valid, so it is left alone."""
    line = code.strip()
    return "\\n" in line and "\n" not in line and line.startswith(_COMMENT[language])


def _unfence(code: str) -> str:
    blocks = _FENCE.findall(code)
    return blocks[0][1] if len(blocks) == 1 else code


def _unescape(code: str, language: str) -> str:
    """Replace escapes outside strings. Inside one, `\\n` is most likely meant."""
    if "\\n" not in code:
        return code
    if '\\"' in code and not re.search(r'(?<!\\)"', code):  # the whole is the inside of a JSON string
        try:
            return str(json.loads(f'"{code}"', strict=False))
        except ValueError:
            pass
    comment = re.escape(_COMMENT[language]) + r"(?:(?!\\n)[^\n])*"
    pieces = re.compile(rf"{comment}|{_STRING}|\\[ntr]", re.DOTALL)
    return pieces.sub(lambda piece: _ESCAPES.get(piece[0], piece[0]), code)
