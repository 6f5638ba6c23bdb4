"""Searches the text of a project's files."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import regex

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.sources.attach.godot.looking.results import TextMatch

_MOST_BYTES = 16 << 20
_SECONDS_FOR_A_FILE = 2
_LONGEST_LINE = 200


def matches(
    project: Path, paths: Iterable[str], text: str, is_pattern: bool, context: RunContext
) -> Iterator[TextMatch]:
    """The lines that hold the text. Case matters only if it has a capital letter, or is a pattern."""
    flags = regex.MULTILINE | (regex.IGNORECASE if not is_pattern and text == text.lower() else 0)
    try:
        pattern = regex.compile(text if is_pattern else regex.escape(text), flags)
    except regex.error as error:
        raise ToolError(f"That is no regular expression: {error}.") from None
    for path in paths:
        if context.stopped:
            return
        content, line, counted = _text_of(project, path, context), 1, 0
        try:
            found = pattern.search(content, timeout=_SECONDS_FOR_A_FILE)
            while found and found.start() < len(content):
                start = content.rfind("\n", 0, found.start()) + 1
                end = content.find("\n", found.start())
                line, counted = line + content.count("\n", counted, start), start
                yield TextMatch(path, line, _excerpt(content[start:end], found.start() - start))
                found = pattern.search(content, end + 1, timeout=_SECONDS_FOR_A_FILE)
        except TimeoutError:
            raise ToolError(f"The regular expression takes too long on {path}.") from None


def _text_of(project: Path, path: str, context: RunContext) -> str:
    """Every line ends with a newline. A file that is not text has no lines."""
    try:
        with (project / path.removeprefix("res://")).open("rb") as file:
            content = b"" if b"\0" in (head := file.read(4096)) else head + file.read(_MOST_BYTES)
    except OSError as error:
        context.note(f"{path} was not searched: {error.strerror}.")
        return ""
    if len(content) > _MOST_BYTES:
        context.note(f"{path} was not searched, since it is larger than {_MOST_BYTES >> 20} MiB.")
        return ""
    text = "" if b"\0" in content else content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    return text if text.endswith("\n") or not text else f"{text}\n"


def _excerpt(line: str, at: int) -> str:
    if len(line) <= _LONGEST_LINE:
        return line
    start = max(at - _LONGEST_LINE // 4, 0)
    end = start + _LONGEST_LINE
    return f"{'...' * (start > 0)}{line[start:end]}{'...' * (end < len(line))}"
