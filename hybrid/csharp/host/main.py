"""The host process: loads .NET through pythonnet, then serves `protos/host.proto` until its parent goes."""

import json
import os
import sys
from typing import Any

from hybrid.remote.child import exit_with_parent


def main() -> None:
    """Read the settings from standard input, and answer with the address once it accepts calls."""
    settings = json.loads(sys.stdin.buffer.readline())
    parent = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)

    dotnet = _load_dotnet(settings)
    # Imported only now, while .NET is warming the compiler on another thread.
    from hybrid.csharp.host.service import Service
    from hybrid.csharp.rpc.answering import listen

    socket = settings["socket"] and f"unix:{settings['socket']}"
    server = listen(socket or "127.0.0.1:0", Service(dotnet, settings["secret"]).handle)
    exit_with_parent()  # no sooner: on Windows a pending read of this pipe can block the loading of a DLL
    print(socket or f"127.0.0.1:{server.port}", file=parent, flush=True)
    server.serve()


def _load_dotnet(settings: dict[str, str]) -> Any:
    """The namespace `Hybrid.Host.Serving`."""
    import clr_loader
    import pythonnet

    runtime = clr_loader.get_coreclr(runtime_config=settings["config"], dotnet_root=settings["root"])
    boot = runtime.get_assembly(settings["assembly"]).get_function("Hybrid.Host.Serving.Boot.Start")
    boot(f"{settings['roslyn']}\0{settings['references']}".encode())
    pythonnet.load(runtime)
    serving = __import__("Hybrid.Host.Serving", fromlist=["Boot"])
    serving.Boot.DetachPythonnet()
    return serving
