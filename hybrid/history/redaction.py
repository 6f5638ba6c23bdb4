"""Keeps the values of headers and environment variables out of the history, even if a tool repeats them."""

import json
import os
import re
from collections.abc import Iterable
from typing import Any

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSW|CREDENTIAL", re.IGNORECASE)
_SHORTEST = 8  # shorter values, such as "true", are everywhere


class Redaction:
    """Replaces each value by `${NAME}`: those given, and the variables whose names suggest a secret."""

    def __init__(self, named_values: Iterable[tuple[str, str]] = ()) -> None:
        pairs = [pair for pair in os.environ.items() if _SECRET_NAME.search(pair[0])] + list(named_values)
        pairs += [(name, value.partition(" ")[2]) for name, value in pairs]  # as in "Bearer TOKEN"
        self._names = {
            form: f"${{{name}}}"
            for name, value in sorted(pairs, key=lambda pair: -len(pair[1]))
            if len(value) >= _SHORTEST
            for form in (value, *_in_json(value))  # a text can quote JSON
        }
        self._in_json = {form.encode(errors="replace") for value in self._names for form in _in_json(value)}

    def of_text(self, text: str) -> str:
        for value, name in self._names.items():
            text = text.replace(value, name)
        return text

    def of_json(self, data: bytes) -> bytes:
        if not any(value in data for value in self._in_json):
            return data
        return json.dumps(self._of_value(json.loads(data))).encode()

    def _of_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.of_text(key): self._of_value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._of_value(item) for item in value]
        return self.of_text(value) if isinstance(value, str) else self._names.get(str(value), value)


def _in_json(text: str) -> list[str]:
    return [json.dumps(text, ensure_ascii=escaped)[1:-1] for escaped in (True, False)]
