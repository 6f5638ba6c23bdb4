"""The gRPC half of the host. It only translates between messages and calls into .NET."""

import base64
import hmac
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from System import Exception as DotnetError

from hybrid.csharp.rpc.protocol import BINDINGS_ENTRY, CHANNEL_OPTIONS, SECRET_ENTRY, SERVICE, finished_of
from hybrid.remote.host_pb2 import Bindings, Bound, Compiled, Method, Submitted, Text
from hybrid.remote.run_pb2 import Start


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
        self._service = dotnet.Service.Instance
        self._link = pipe_link
        self._secret = secret.encode()
        self._methods = {
            f"/{SERVICE}/Bind": _unary(self._bind, Bindings.FromString),
            f"/{SERVICE}/Compile": _unary(self._compile, Start.FromString),
            f"/{SERVICE}/Submit": _unary(self._submit, Start.FromString),
            f"/{SERVICE}/ReadMethod": _unary(self._read_method, Method.FromString),
            f"/{SERVICE}/MakeMethod": _unary(self._make_method, Method.FromString),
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

    def _read_method(self, key: str, method: Method) -> Text:
        return Text(text=self._service.ReadMethod(method.code, list(method.names)))

    def _make_method(self, key: str, method: Method) -> Text:
        return Text(text=self._service.MakeMethod(key, method.code, list(method.names), method.description))

    def _submit(self, key: str, start: Start) -> Submitted:
        self._service.Start(key, start.code, start.args_json.decode(), start.limits_json.decode(), self._link)
        return Submitted()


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
