"""The gRPC half of the host. It only translates between messages and calls into .NET."""

import base64
import hmac
import json
from collections.abc import Mapping
from typing import Any

from grpc import StatusCode
from System import Action, Boolean, Int32, String
from System import Exception as DotnetError

from hybrid.csharp.host.served_run import ServedRun
from hybrid.csharp.rpc.answering import CallError
from hybrid.csharp.rpc.duplex import Duplex
from hybrid.csharp.rpc.protocol import BINDINGS_ENTRY, SECRET_ENTRY, SERVICE, finished_of
from hybrid.remote.host_pb2 import Bindings, Bound, Compiled
from hybrid.remote.run_pb2 import Down, Start


class Service:
    def __init__(self, dotnet: Any, secret: str) -> None:
        self._dotnet = dotnet
        self._service = dotnet.Service.Instance
        self._secret = secret.encode()
        self._report_type = Action[String, String]
        self._call_type = Action[Int32, String, String, Int32, Boolean]

    def handle(self, method: str, metadata: Mapping[str, Any], call: Duplex) -> None:
        if not hmac.compare_digest(str(metadata.get(SECRET_ENTRY, "")).encode(), self._secret):
            raise CallError(StatusCode.UNAUTHENTICATED, "This host serves only the process that started it.")
        if (request := call.receive()) is None:
            return
        key = metadata.get(BINDINGS_ENTRY, "")
        try:
            match method.removeprefix(f"/{SERVICE}/"):
                case "Bind":
                    call.send(self._bind(Bindings.FromString(request)).SerializeToString())
                case "Compile":
                    call.send(self._compile(key, Start.FromString(request)).SerializeToString())
                case "Run":
                    self._run(key, Down.FromString(request).start, call)
                case _:
                    raise CallError(StatusCode.UNIMPLEMENTED, f"There is no method {method}.")
        except DotnetError as error:
            raise CallError(StatusCode.INVALID_ARGUMENT, error.Message[:2000]) from None

    def _bind(self, request: Bindings) -> Bound:
        lists = {name: list(getattr(request, name)) for name in ("allow", "references", "usings", "forget")}
        assembly = self._service.Bind(json.dumps({"key": request.key, "source": request.source, **lists}))
        return Bound(assembly=base64.b64decode(assembly))

    def _compile(self, key: str, start: Start) -> Compiled:
        compiled = json.loads(self._service.Compile(key, start.code, start.limits_json.decode()))
        if "refusal" in compiled:
            return Compiled(refusal=finished_of(compiled["refusal"]))
        return Compiled(snippet_json=json.dumps(compiled["snippet"]).encode())

    def _run(self, key: str, start: Start, call: Duplex) -> None:
        served = ServedRun(call)
        link = self._dotnet.CallbackLink(self._report_type(served.report), self._call_type(served.call))
        state, limits = start.state_json.decode(), start.limits_json.decode()
        served.serve(lambda: self._service.Start(key, start.code, state, limits, link))
