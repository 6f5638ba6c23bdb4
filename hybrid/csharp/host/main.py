"""The host process: loads .NET through pythonnet, then serves `protos/host.proto` until its parent goes."""

import json
import os
import sys
from typing import Any

from hybrid.remote.pipe import Pipe


def main() -> None:
    """Read the settings from the pipe, answer with the address, and leave the pipe to .NET."""
    pipe = Pipe.to_parent()
    os.dup2(2, 1)
    settings = json.loads(pipe.receive())

    dotnet = _load_dotnet(settings)
    # Imported only now, while .NET is warming the compiler on another thread.
    from hybrid.csharp.host.service import serve

    link = dotnet.PipeLink(_handle(pipe.incoming), _handle(pipe.outgoing))
    server, address = serve(dotnet, link, settings["secret"], settings["socket"])
    pipe.send(address.encode())
    link.Listen()  # no sooner: on Windows a pending read of this pipe can block the loading of a DLL
    server.wait_for_termination()


def _handle(descriptor: int) -> int:
    if sys.platform == "win32":
        import msvcrt

        return msvcrt.get_osfhandle(descriptor)
    return descriptor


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
