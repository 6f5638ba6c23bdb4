"""A snippet's frames, as the messages of `protos/run.proto`."""

import json
from typing import Any

from hybrid.attach.request import Request
from hybrid.csharp.rpc.protocol import finished_of
from hybrid.dispatch.errors import HostError
from hybrid.remote.run_pb2 import Call, Down, Output, Up


class SnippetStream:
    """A `relay.Stream`. The editor loads the snippet only if it has not seen `key` before."""

    def __init__(self, request: Request, key: str, snippet: dict[str, Any]) -> None:
        self._request = request
        self._key = key
        self._snippet = snippet

    def send(self, message: Down) -> None:
        send, reply = self._request.send, message.reply
        match message.WhichOneof("message"):
            case "start":
                start = message.start
                limits, args = json.loads(start.limits_json), start.args_json.decode()
                send("run", start.state_json, key=self._key, snippet=self._snippet, limits=limits, args=args)
            case "reply" if reply.HasField("failure"):
                failure = reply.failure
                send("refuse", failure.message.encode(), call=reply.id, kind=failure.kind, tool=failure.tool)
            case "reply":
                send("reply", reply.value_json, call=reply.id)
            case "stop":
                send("stop")

    def receive(self) -> Up:
        frame = self._request.receive()
        match frame.header:
            case {"type": "call", "call": id_, "tool": tool, "line": line, "overlap": overlap}:
                return Up(call=Call(id=id_, tool=tool, arguments_json=frame.body, line=line, overlap=overlap))
            case {"type": "output"}:
                return Up(output=Output(text=frame.text))
            case {"type": "result"}:
                return Up(finished=finished_of(json.loads(frame.body)))
        raise HostError(f"The editor could not run the snippet: {frame.text}")

    def kill(self) -> None:
        """Nobody will serve the snippet any more, so it must not wait for a reply."""
        self._request.send("stop")
