"""The JSON store that the scripts of one executor share."""

import json
from typing import Any


class State:
    def __init__(self) -> None:
        self.entries: dict[str, Any] = {}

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
