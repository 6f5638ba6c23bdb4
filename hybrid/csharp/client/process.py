"""Starts and ends the host process."""

import contextlib
import json
import os
import secrets
import subprocess
import threading
from collections import deque
from typing import IO, cast

from hybrid.csharp.sdk.build import HOST_ASSEMBLY, RUNTIME_CONFIG, build_host
from hybrid.csharp.sdk.toolchain import Sdk, cache_dir
from hybrid.dispatch.errors import HostError
from hybrid.remote.child import start_child
from hybrid.remote.pipe import Pipe

_START_SECONDS = 120
_COMPILER_HEAP_MB = 96
_MOST_HEAP_MB = 64 * 1024

TUNING = {
    "DOTNET_EnableDiagnostics": "0",  # no debugger pipes or sockets, which would be another way in
    "DOTNET_EnableWriteXorExecute": "0",  # it makes every method that is compiled cost system calls
    "DOTNET_gcConcurrent": "0",
    "DOTNET_GCgen0size": "1000000",  # hexadecimal: 16 MB, so that memory use does not follow the cache size
    "DOTNET_TieredPGO": "0",
    # By default most of Roslyn is optimised anew within 30 snippets, which takes a core for seconds.
    "DOTNET_TC_CallCountThreshold": "200",  # hexadecimal
    "DOTNET_ThreadPool_UnfairSemaphoreSpinLimit": "0",
}


class HostProcess:
    def __init__(self, sdk: Sdk, memory_mb: int, socket: str) -> None:
        """Start it without waiting. With no `socket` path, it listens on loopback."""
        self.secret = secrets.token_hex(32)
        if os.pathsep in str(cache_dir()):
            raise HostError(
                f".NET cannot load from {cache_dir()}, which has a {os.pathsep!r}. Set HYBRID_CACHE_DIR."
            )
        folder = build_host(sdk)
        settings = {
            "root": str(sdk.root),
            "assembly": str(folder / HOST_ASSEMBLY),
            "config": str(folder / RUNTIME_CONFIG),
            "roslyn": str(sdk.roslyn),
            "references": str(sdk.references),
            "socket": socket,
            "secret": self.secret,
        }
        heap_bytes = (min(memory_mb, _MOST_HEAP_MB) + _COMPILER_HEAP_MB) << 20
        environment = {**sdk.environment(), **TUNING, "DOTNET_GCHeapHardLimit": f"{heap_bytes:x}"}
        try:
            self._child = start_child("hybrid.csharp.host.main", environment)
        except OSError as error:
            raise HostError(f"The C# host could not be started: {error}") from error
        self._complaints: deque[bytes] = deque(maxlen=8)
        self._listener = threading.Thread(target=self._listen, name="hybrid-csharp-log", daemon=True)
        self._listener.start()
        self.pipe = Pipe.to_child(self._child)
        self.pipe.send(json.dumps(settings).encode())

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def address(self) -> str:
        """Wait until it listens. Raises HostError."""
        watchdog = threading.Timer(_START_SECONDS, self.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            return self.pipe.receive().decode()
        except EOFError:
            raise self.failure("did not start") from None
        finally:
            watchdog.cancel()

    def failure(self, what: str) -> HostError:
        """End it, and describe what happened with its last words."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(0.2)
        self.close()
        last_words = b"".join(self._complaints).decode(errors="replace").strip()[-1000:]
        return HostError(f"The C# host {what} (exit status {self._child.returncode}). {last_words}".strip())

    def kill(self) -> None:
        """Any thread may call it, and it does not wait."""
        self._child.kill()

    def close(self) -> None:
        self.kill()
        self._child.wait()
        self._listener.join(1)

    def _listen(self) -> None:
        with cast(IO[bytes], self._child.stderr) as log:
            # .NET follows the cause of a crash with a long stack.
            self._complaints.extend(line[:300] for line in log if not line.lstrip().startswith(b"at "))
