"""The parent's connection to one host."""

import contextlib
import functools
import re
import sys
import tempfile
from collections import OrderedDict
from collections.abc import Iterator
from typing import Any

from google.protobuf.message import DecodeError, Message

from hybrid.csharp.client.compilation import Compilation
from hybrid.csharp.client.process import HostProcess
from hybrid.csharp.rpc.protocol import BINDINGS_ENTRY, CHANNEL_OPTIONS, SECRET_ENTRY, SERVICE
from hybrid.csharp.sdk.toolchain import Sdk
from hybrid.dispatch.errors import HostError
from hybrid.remote.host_pb2 import Bindings, Bound, Compiled, Method, Text
from hybrid.remote.run_pb2 import Down, Start, Up

COMPILE_SECONDS = 60
_BIND_SECONDS = 300
_KEPT_BINDINGS = 16
_RUN_BEGINS = Down(start=Start()).SerializeToString()
_CLIENT_OPTIONS = (
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
    ("grpc.client_idle_timeout_ms", 2**31 - 1),  # never: the socket is gone once connected
)


class Host:
    """Serves one caller at a time. Whatever goes wrong with it is a HostError."""

    def __init__(self, sdk: Sdk, memory_mb: int) -> None:
        self.memory_mb = memory_mb
        self._bound: OrderedDict[str, bytes] = OrderedDict()
        with _private_socket() as socket:
            self.process = HostProcess(sdk, memory_mb, socket)
            try:
                self._connect()
            except BaseException:
                self.process.close()
                raise

    @property
    def used(self) -> bool:
        return bool(self._bound)

    def bind(self, compilation: Compilation) -> bytes:
        """Have the bindings compiled, once. Returns their assembly if the compilation has `references`."""
        if compilation.key not in self._bound:
            forget = [self._bound.popitem(last=False)[0]] if len(self._bound) >= _KEPT_BINDINGS else []
            request = Bindings(
                key=compilation.key,
                source=compilation.source,
                allow=compilation.allow,
                references=compilation.references,
                usings=compilation.usings,
                forget=forget,
            )
            bound = Bound.FromString(self._ask("Bind", request, seconds=_BIND_SECONDS))
            self._bound[compilation.key] = bound.assembly
        self._bound.move_to_end(compilation.key)
        return self._bound[compilation.key]

    def compile(self, compilation: Compilation, start: Start) -> Compiled:
        """Compile a snippet for another process to run."""
        self.bind(compilation)
        return Compiled.FromString(self._ask("Compile", start, compilation.key))

    def read_method(self, code: str, names: list[str]) -> str:
        """The signature of a saved script's method, as JSON."""
        return Text.FromString(self._ask("ReadMethod", Method(code=code, names=names))).text

    def make_method(self, compilation: Compilation, code: str, names: list[str], description: str) -> str:
        """A snippet as the text of a saved script."""
        self.bind(compilation)
        method = Method(code=code, names=names, description=description)
        return Text.FromString(self._ask("MakeMethod", method, compilation.key)).text

    def submit(self, compilation: Compilation, start: Start) -> None:
        """Have a snippet compiled and run. Its messages are on the process's pipe."""
        self._ask("Submit", start, compilation.key)

    def close(self) -> None:
        self.process.close()
        self._channel.close()

    def _connect(self) -> None:
        import grpc  # slow, so it is imported while the host is starting

        self._channel = grpc.insecure_channel(self.process.address(), (*CHANNEL_OPTIONS, *_CLIENT_OPTIONS))
        # Any call makes the connection. This one, without the secret, is turned away at no cost.
        with contextlib.suppress(grpc.RpcError):
            bind: Any = self._channel.unary_unary(f"/{SERVICE}/Bind")
            bind(b"", timeout=COMPILE_SECONDS)

    def _ask(self, method: str, request: Message, key: str = "", seconds: float = COMPILE_SECONDS) -> bytes:
        import grpc

        call: Any = self._channel.unary_unary(f"/{SERVICE}/{method}")
        metadata = ((SECRET_ENTRY, self.process.secret), (BINDINGS_ENTRY, key))
        try:
            answer: bytes = call(request.SerializeToString(), metadata=metadata, timeout=seconds)
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.INVALID_ARGUMENT:
                raise HostError(error.details()) from None
            raise self.process.failure(f"failed while compiling: {error.details()}") from None
        return answer


class RunStream:
    """A `relay.Stream` that sends the snippet over gRPC, and all that follows over the pipe."""

    def __init__(self, host: Host, compilation: Compilation) -> None:
        self._submit = functools.partial(host.submit, compilation)
        self._process = host.process
        self._pipe = host.process.pipe

    def send(self, message: Down) -> None:
        if starts := message.HasField("start"):
            self._submit(message.start)
        self._pipe.send(_RUN_BEGINS if starts else message.SerializeToString())

    def receive(self) -> Up:
        try:
            return Up.FromString(self._pipe.receive())
        except (EOFError, DecodeError):
            raise self._process.failure("has ended, and will be replaced") from None

    def kill(self) -> None:
        self._process.kill()


@contextlib.contextmanager
def _private_socket() -> Iterator[str]:
    """A path that only this user can reach, and nobody once it is left. Empty where gRPC cannot use one."""
    with tempfile.TemporaryDirectory(prefix="hybrid-") as folder:
        path = f"{folder}/host"
        yield path if sys.platform != "win32" and re.fullmatch(r"[\w./-]{1,100}", path, re.ASCII) else ""
