"""What one run may use."""

from dataclasses import dataclass, fields


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Going past one of these ends the run with a `limit` error, which no script can catch."""

    seconds: float = 30
    """Wall time, tools included. Starting a host, compiling and waiting for approval do not count."""

    script_seconds: float = float("inf")
    """The part of that time in which no tool call is under way."""

    call_seconds: float = float("inf")
    """How long one tool call may take, counted from its start or from its latest report of progress."""

    calls: int = 10_000
    """Tool calls, failed ones included."""

    code_chars: int = 200_000
    """The length of the script."""

    nesting_levels: int = 100
    """How deeply the script's syntax, and a call's arguments, may nest."""

    output_chars: int = 1_000_000
    """All that the script prints. `RunResult.text` shows only the two ends of long output."""

    message_bytes: int = 16_000_000
    """One call's arguments or result, the script's value, or `state`, as JSON."""

    memory_mb: int = 1024
    """What a script may add to the memory of its process. For C#, the size of the heap."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            kind = "number" if field.type is float else "whole number"
            if not isinstance(value, int | float if field.type is float else int) or not value >= 0:
                raise ValueError(f"Limits.{field.name} must be a {kind} that is not negative, not {value!r}")
