"""What both ends of `protos/host.proto` must agree on."""

from typing import Any

from hybrid.remote.run_pb2 import Finished

SERVICE = "hybrid.v1.Host"
SECRET_ENTRY = "hybrid-secret"
BINDINGS_ENTRY = "hybrid-bindings"

# `Limits.message_bytes` bounds messages, with a better error than gRPC's.
CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", -1),
    ("grpc.max_send_message_length", -1),
    ("grpc.http2.bdp_probe", 0),
    ("grpc.so_reuseport", 0),
)


def finished_of(outcome: dict[str, Any]) -> Finished:
    """The message for what `Outcome.ToJson` wrote."""
    if failure := outcome["failure"]:
        failure["message"] = _encodable(failure["message"])
    return Finished(
        value_json=outcome["value_json"].encode(),
        state_json=outcome["state_json"].encode(),
        failure=failure,
        preview=_encodable(outcome["preview"]),
        unparsed=outcome["unparsed"],
        notes=map(_encodable, outcome["notes"]),
    )


def _encodable(text: str) -> str:
    # The one in `remote.messages` would load the whole dispatcher into the host.
    return text.encode(errors="backslashreplace").decode()
