"""Keeps secrets out of the history, even if a tool repeats one, or a text is cut in the middle of one."""

import json
import os
import re
from collections.abc import Iterable
from typing import Any

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSW|CREDENTIAL", re.IGNORECASE)
_SECRET_SETTING = re.compile(_SECRET_NAME.pattern + r"|AUTH|COOKIE|(?<![A-Z])PAT\b", re.IGNORECASE)
_RANDOM = re.compile(r"(?=[\w+-]*\d[\w+-]*\d)(?=[\d_+-]*[A-Za-z])[\w+-]{12,}|://[^/]*:[^/]*@")
_SHORTEST = 8  # shorter values, such as "true", are everywhere
_SHORTEST_PIECE = 4
_BEFORE_A_CUT = re.compile(r"\n?\[\.\.\. |\.\.\.|…| \[and [\d,]+ more characters\]")
_AFTER_A_CUT = re.compile(r"\.\.\.(?:\]\n)?")

Named = Iterable[tuple[str, str]]


def looks_secret(name: str, value: str) -> bool:
    return bool(_SECRET_SETTING.search(name) or _RANDOM.search(value))


class Redaction:
    """Replaces values by `${NAME}`: the `secrets`, the variables whose names suggest one, and the `settings`.

    A setting that does not look like a secret may be an ordinary word; see `for_script`.
    """

    def __init__(self, secrets: Named = (), settings: Named = ()) -> None:
        self._secrets, self._settings = list(secrets), list(settings)
        pairs = [pair for pair in os.environ.items() if _SECRET_NAME.search(pair[0])] + self._secrets
        pairs += [setting for setting in self._settings if looks_secret(*setting)]
        pairs += [(name, value.partition(" ")[2]) for name, value in pairs]  # as in "Bearer TOKEN"
        self._names = {
            form: f"${{{name}}}"
            for name, value in sorted(pairs + self._settings, key=lambda pair: -len(pair[1]))
            if len(value) >= _SHORTEST
            for form in (value, *_in_json(value))  # a text can quote JSON
        }
        ends = (end for form in self._names for end in (form[:_SHORTEST_PIECE], form[-_SHORTEST_PIECE:]))
        self._telltales = {form.encode(errors="replace") for end in ends for form in _in_json(end)}

    def for_script(self, code: str) -> "Redaction":
        """Without the ordinary words that the script itself uses."""
        ordinary = [setting for setting in self._settings if not looks_secret(*setting)]
        used = [(name, value) for name, value in ordinary if len(value) >= _SHORTEST and value in code]
        return Redaction(self._secrets, set(self._settings).difference(used)) if used else self

    def of_code(self, code: str) -> str:
        """Code is never cut, so only whole values are replaced."""
        for value, name in self._names.items():
            code = code.replace(value, name)
        return code

    def of_text(self, text: str) -> str:
        text = self.of_code(text)
        for value, name in self._names.items():
            if value[:_SHORTEST_PIECE] in text or value[-_SHORTEST_PIECE:] in text:
                text = _without_pieces(text, value, name)
        return text

    def of_json(self, data: bytes) -> bytes:
        if not any(telltale in data for telltale in self._telltales):
            return data
        return json.dumps(self._of_value(json.loads(data))).encode()

    def _of_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.of_text(key): self._of_value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._of_value(item) for item in value]
        return self.of_text(value) if isinstance(value, str) else self._names.get(str(value), value)


def _without_pieces(text: str, value: str, name: str) -> str:
    """Replaces the value's beginning where a cut or the text's end follows, and its end after a cut."""
    sizes = range(min(len(value) - 1, 4096), _SHORTEST_PIECE - 1, -1)
    for end in sorted({len(text), *(cut.start() for cut in _BEFORE_A_CUT.finditer(text))}, reverse=True):
        size = next((size for size in sizes if text.endswith(value[:size], 0, end)), 0)
        if size >= (_SHORTEST if end == len(text) else _SHORTEST_PIECE):
            text = text[: end - size] + name + text[end:]
    for start in reversed([cut.end() for cut in _AFTER_A_CUT.finditer(text)]):
        if size := next((size for size in sizes if text.startswith(value[-size:], start)), 0):
            text = text[:start] + name + text[start + size :]
    return text


def _in_json(text: str) -> list[str]:
    return [json.dumps(text, ensure_ascii=escaped)[1:-1] for escaped in (True, False)]
