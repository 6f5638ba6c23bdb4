"""The gRPC half of the host. It only translates between messages and calls into .NET."""

import base64
import contextlib
import hmac
import json
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from System import Action, Boolean, Int32, String
from System import Exception as DotnetError

from hybrid.csharp.rpc.protocol import BINDINGS_ENTRY, CHANNEL_OPTIONS, SECRET_ENTRY, SERVICE, finished_of
from hybrid.remote.host_pb2 import Bindings, Bound, Compiled, Submitted
from hybrid.remote.run_pb2 import Call, Down, Output, Start, Started, Up


def serve(dotnet: Any, pipe_link: Any, secret: str, socket: str) -> tuple[grpc.Server, str]:
    """The started server and its address: the `socket`, or with none a port on loopback."""
    server = grpc.server(
        ThreadPoolExecutor(1), [_Service(dotnet, pipe_link, secret)], options=CHANNEL_OPTIONS
    )
    port = server.add_insecure_port(f"unix:{socket}" if socket else "127.0.0.1:0")
    server.start()
    return server, f"unix:{socket}" if socket else f"127.0.0.1:{port}"


class _Service(grpc.GenericRpcHandler):
    def __init__(self, dotnet: Any, pipe_link: Any, secret: str) -> None:
        self._dotnet = dotnet
        self._service = dotnet.Service.Instance
        self._pipe_link = pipe_link
        self._secret = secret.encode()
        self._methods = {
            f"/{SERVICE}/Bind": _unary(self._bind, Bindings.FromString),
            f"/{SERVICE}/Compile": _unary(self._compile, Start.FromString),
            f"/{SERVICE}/Submit": _unary(self._submit, Start.FromString),
            f"/{SERVICE}/Run": grpc.stream_stream_rpc_method_handler(
                self._run, Down.FromString, Up.SerializeToString
            ),
        }

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> Any:
        given = dict(handler_call_details.invocation_metadata).get(SECRET_ENTRY, "")
        if hmac.compare_digest(str(given).encode(), self._secret):
            return self._methods.get(handler_call_details.method)
        # As a stream, it waits for no message, so a stranger cannot hold up the owner.
        return grpc.stream_stream_rpc_method_handler(_turn_away)

    def _bind(self, key: str, request: Bindings) -> Bound:
        lists = {name: list(getattr(request, name)) for name in ("allow", "references", "usings", "forget")}
        assembly = self._service.Bind(json.dumps({"key": request.key, "source": request.source, **lists}))
        return Bound(assembly=base64.b64decode(assembly))

    def _compile(self, key: str, start: Start) -> Compiled:
        compiled = json.loads(self._service.Compile(key, start.code, start.limits_json.decode()))
        if "refusal" in compiled:
            return Compiled(refusal=finished_of(compiled["refusal"]))
        return Compiled(snippet_json=json.dumps(compiled["snippet"]).encode())

    def _submit(self, key: str, start: Start) -> Submitted:
        self._start(key, start, self._pipe_link)
        return Submitted()

    def _run(self, messages: Iterator[Down], context: grpc.ServicerContext) -> Iterator[Up]:
        outgoing: queue.SimpleQueue[Up] = queue.SimpleQueue()

        def report(kind: str, text: str) -> None:
            match kind:
                case "started":
                    outgoing.put(Up(started=Started()))
                case "output":
                    outgoing.put(Up(output=Output(text=text)))
                case "finished":
                    outgoing.put(Up(finished=finished_of(json.loads(text))))

        def call(id_: int, tool: str, arguments: str, line: int, overlap: bool) -> None:
            message = Call(id=id_, tool=tool, arguments_json=arguments.encode(), line=line, overlap=overlap)
            outgoing.put(Up(call=message))

        if (first := next(messages, None)) is None:
            return
        link = self._dotnet.CallbackLink(
            Action[String, String](report), Action[Int32, String, String, Int32, Boolean](call)
        )
        run = self._start(_key(context), first.start, link)
        threading.Thread(target=_deliver, args=(messages, run), daemon=True).start()
        while not (message := outgoing.get()).HasField("finished"):
            yield message
        yield message

    def _start(self, key: str, start: Start, link: Any) -> Any:
        """The .NET `SnippetRun`."""
        state = None if start.state_on_request else start.state_json.decode()
        return self._service.Start(
            key, start.code, state, start.args_json.decode(), start.limits_json.decode(), link
        )


def _unary(method: Callable[[str, Any], Any], decode: Callable[[bytes], Any]) -> Any:
    def answer(request: Any, context: grpc.ServicerContext) -> Any:
        try:
            return method(_key(context), request).SerializeToString()
        except DotnetError as error:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, error.Message[:2000])

    return grpc.unary_unary_rpc_method_handler(answer, decode)


def _key(context: grpc.ServicerContext) -> str:
    return str(dict(context.invocation_metadata()).get(BINDINGS_ENTRY, ""))


def _turn_away(messages: object, context: grpc.ServicerContext) -> Any:
    context.abort(grpc.StatusCode.UNAUTHENTICATED, "This host serves only the process that started it.")


def _deliver(messages: Iterator[Down], run: Any) -> None:
    """Hand a stream's replies to its run. Anything else stops the run, and so does the end of the stream."""
    with contextlib.suppress(grpc.RpcError):
        for message in messages:
            reply = message.reply
            if not message.HasField("reply"):
                break
            if reply.HasField("failure"):
                run.Refuse(reply.id, reply.failure.kind, reply.failure.message, reply.failure.tool)
            else:
                run.Reply(reply.id, reply.value_json.decode())
    run.Stop()
