"""The JSON store that the scripts of one executor share."""

import json
from itertools import islice
from types import NoneType
from typing import Any

_JSON_TYPES = (dict, list, str, int, float, NoneType)
_NEWEST = 16


class State:
    """It is encoded only for a script that uses it, so that its size costs the others nothing."""

    def __init__(self) -> None:
        self.entries: dict[str, Any] = {}

    def check_newest(self) -> None:
        """Report an object that the owner has just put in, without waiting for a script to use the store."""
        if not all(
            isinstance(value, _JSON_TYPES) for value in islice(reversed(self.entries.values()), _NEWEST)
        ):
            self.to_json()

    def to_json(self) -> bytes:
        try:
            return json.dumps(self.entries, allow_nan=False).encode() if self.entries else b"{}"
        except (TypeError, ValueError) as error:
            raise TypeError(f"executor.state must hold only JSON data: {error}") from error

    def store(self, state_json: bytes) -> None:
        stored = json.loads(state_json, parse_constant=str)
        for key in self.entries.keys() - stored.keys():
            del self.entries[key]
        self.entries.update(stored)
