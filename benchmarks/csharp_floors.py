"""What C# snippets are measured against: `dotnet run`, a bare Roslyn compile and bare gRPC round trips.

Each is a context manager that gives a function, which does the work once and returns its seconds.
"""

import os
import queue
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import grpc

from hybrid.csharp.client.process import TUNING
from hybrid.csharp.sdk.build import compile_csharp, runtime_config
from hybrid.csharp.sdk.toolchain import Sdk

_USINGS = "using System; using System.Collections.Generic; using System.Linq; "
_MESSAGE = b"x" * 100


@contextmanager
def dotnet_run(sdk: Sdk) -> Iterator[Callable[[str], float]]:
    """`dotnet run` of a changed file, with its compiler server warm. It needs SDK 10."""
    environment = {**os.environ, **sdk.environment()}
    with tempfile.TemporaryDirectory() as folder:
        # Both settings keep it from asking a package feed for anything.
        Path(folder, "nuget.config").write_text(
            "<configuration><packageSources><clear/></packageSources></configuration>", encoding="utf-8"
        )

        def once(code: str) -> float:
            Path(folder, "snippet.cs").write_text(f"#:property PublishAot=false\n{code}", encoding="utf-8")
            started = time.perf_counter()
            subprocess.run(
                [sdk.dotnet, "run", "snippet.cs"],
                cwd=folder,
                env=environment,
                check=True,
                capture_output=True,
            )
            return time.perf_counter() - started

        yield once


@contextmanager
def bare_compile(sdk: Sdk) -> Iterator[Callable[[str], float]]:
    """Parsing and emitting, from one base compilation with four references, under the host's settings."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "Bare.dll")
        names = ("Microsoft.CodeAnalysis.dll", "Microsoft.CodeAnalysis.CSharp.dll")
        roslyn = [Path(shutil.copy(sdk.roslyn / name, folder)) for name in names]
        source = Path(__file__).with_name("bare_roslyn") / "Program.cs"
        compile_csharp(sdk, program, [source], [*sdk.references.glob("*.dll"), *roslyn], ["-target:exe"])
        program.with_suffix(".runtimeconfig.json").write_text(runtime_config(sdk), encoding="utf-8")
        few = [
            sdk.references / f"System.{name}.dll" for name in ("Runtime", "Collections", "Linq", "Console")
        ]
        with _talking_to([sdk.dotnet, program, *few], {**sdk.environment(), **TUNING}) as child:

            def once(code: str) -> float:
                print(_USINGS + code.replace("\n", " "), file=child.stdin, flush=True)
                return float(child.stdout.readline())

            yield once


@contextmanager
def bare_grpc() -> Iterator[Callable[[int], float]]:
    """Round trips on one grpcio stream to an echo server in another process."""
    with (
        tempfile.TemporaryDirectory() as folder,
        _talking_to([sys.executable, __file__, folder], {}) as child,
        grpc.insecure_channel(child.stdout.readline().strip(), [("grpc.enable_http_proxy", 0)]) as channel,
    ):

        def once(trips: int) -> float:
            started = time.perf_counter()
            outgoing = queue.SimpleQueue()
            incoming = channel.stream_stream("/Echo/Echo")(iter(outgoing.get, None))
            for _ in range(trips):
                outgoing.put(_MESSAGE)
                next(incoming)
            outgoing.put(None)
            return time.perf_counter() - started

        yield once


@contextmanager
def _talking_to(command: list, environment: dict[str, str]) -> Iterator[subprocess.Popen]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=os.environ | environment) as child:
        yield child


def _serve_echo(folder: str) -> None:
    echo = grpc.stream_stream_rpc_method_handler(lambda messages, context: messages)
    server = grpc.server(
        ThreadPoolExecutor(2), [grpc.method_handlers_generic_handler("Echo", {"Echo": echo})]
    )
    if sys.platform == "win32":
        address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    else:
        server.add_insecure_port(address := f"unix:{folder}/echo")
    server.start()
    print(address, flush=True)
    sys.stdin.read()
    server.stop(0)


if __name__ == "__main__":
    _serve_echo(sys.argv[1])
