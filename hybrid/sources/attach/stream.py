"""A snippet's frames, as the messages of `protos/run.proto`."""

import json
from time import perf_counter
from typing import Any

from hybrid.catalog.errors import ToolError
from hybrid.csharp.rpc.protocol import finished_of
from hybrid.dispatch import journal
from hybrid.dispatch.errors import HostError, Stopped
from hybrid.dispatch.result import failure_of
from hybrid.dispatch.run import Run
from hybrid.remote.run_pb2 import Call, Down, Output, Up
from hybrid.sources.attach.request import Request


class SnippetStream:
    """A `relay.Stream`. The editor loads the snippet only if it has not seen `key` before.

    An irreversible call of the editor's own API is no message of the run. It is put to the gate here.
    """

    def __init__(self, request: Request, run: Run, key: str, snippet: dict[str, Any]) -> None:
        self._request = request
        self._run = run
        self._key = key
        self._snippet = snippet
        self._admitted: dict[int, tuple[journal.Call, float]] = {}

    def send(self, message: Down) -> None:
        send, reply = self._request.send, message.reply
        match message.WhichOneof("message"):
            case "start":
                start = message.start
                fields = {"limits": json.loads(start.limits_json), "args": start.args_json.decode()}
                send("run", start.state_json, key=self._key, snippet=self._snippet, **fields)
            case "reply" if reply.HasField("failure"):
                failure = reply.failure
                send("refuse", failure.message.encode(), call=reply.id, kind=failure.kind, tool=failure.tool)
            case "reply":
                send("reply", reply.value_json, call=reply.id)
            case "stop":
                send("stop")

    def receive(self) -> Up:
        while True:
            frame = self._request.receive()
            match frame.header:
                case {"type": "call", "call": id_, "tool": tool, "line": line, "overlap": overlap}:
                    call = Call(id=id_, tool=tool, arguments_json=frame.body, line=line, overlap=overlap)
                    return Up(call=call)
                case {"type": "admit", "call": id_, "tool": member, "line": line}:
                    self._admit(id_, member, frame.body, line)
                case {"type": "made", "call": id_} if id_ in self._admitted:
                    made, started = self._admitted.pop(id_)
                    made.status, made.error = "crashed" if frame.body else "done", frame.text
                    made.seconds = perf_counter() - started
                case {"type": "output"}:
                    return Up(output=Output(text=frame.text))
                case {"type": "result"}:
                    return Up(finished=finished_of(json.loads(frame.body)))
                case _:
                    raise HostError(f"The editor could not run the snippet: {frame.text}")

    def kill(self) -> None:
        """Nobody will serve the snippet any more, so it must not wait for a reply."""
        self._request.send("stop")

    def _admit(self, id_: int, member: str, arguments_json: bytes, line: int) -> None:
        try:
            self._admitted[id_] = self._run.gate.admit(member, arguments_json, line or None), perf_counter()
        except ToolError as error:
            failure = failure_of(error)
            self._request.send("refuse", failure.message.encode(), call=id_, kind=failure.kind, tool=member)
        except Stopped:
            pass  # the relay tells the snippet
        else:
            self._request.send("reply", b"%d" % id_, call=id_)
