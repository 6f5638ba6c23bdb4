"""Converts between the protocol's messages and the dispatcher's values."""

import json
from dataclasses import asdict
from typing import cast, get_args

from hybrid.dispatch.limits import Limits
from hybrid.dispatch.outcome import Outcome
from hybrid.dispatch.result import Failure, Kind, encodable
from hybrid.remote import run_pb2


def start_message(
    code: str, state_json: bytes | None, limits: Limits, args_json: bytes = b""
) -> run_pb2.Start:
    """With None for `state_json`, a script that uses the store asks `relay` for it."""
    return run_pb2.Start(
        code=encodable(code),
        state_json=state_json,
        limits_json=_limits_json(limits),
        args_json=args_json,
    )


def _limits_json(limits: Limits) -> bytes:
    """JSON has no infinity, and 30 years will do."""
    fields = vars(limits).items()
    return json.dumps(
        {name: min(most, 1e9) if name.endswith("seconds") else most for name, most in fields}
    ).encode()


def failure_message(failure: Failure) -> run_pb2.Failure:
    return run_pb2.Failure(**{**asdict(failure), "message": encodable(failure.message)})


def read_failure(message: run_pb2.Failure) -> Failure:
    kind = cast(Kind, message.kind if message.kind in get_args(Kind) else "host")
    return Failure(kind, message.message, message.line or None, tuple(message.trace), message.tool or None)


def finished_message(outcome: Outcome) -> run_pb2.Finished:
    return run_pb2.Finished(
        value_json=outcome.value_json,
        state_json=outcome.state_json,
        failure=failure_message(outcome.failure) if outcome.failure else None,
        preview=encodable(outcome.preview),
        unparsed=outcome.unparsed,
        notes=map(encodable, outcome.notes),
        unrestorable=outcome.unrestorable,
    )


def read_outcome(message: run_pb2.Finished) -> Outcome:
    failure = read_failure(message.failure) if message.HasField("failure") else None
    return Outcome(
        message.value_json,
        message.state_json,
        failure,
        message.preview,
        message.unparsed,
        tuple(message.notes),
        tuple(message.unrestorable),
    )
