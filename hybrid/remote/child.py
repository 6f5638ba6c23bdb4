"""Starts a Python child that gets none of its parent's secrets and does not outlive it."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping

_INHERITED = (
    *("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "TEMP", "TMP", "PYTHONHOME", "LD_LIBRARY_PATH"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR"),  # Windows cannot open a socket without these
)
# The parent may be an application that found this package through a path of its own.
_BOOTSTRAP = (
    "import importlib, json, sys; sys.path[:] = json.loads(sys.argv[1]);"
    "importlib.import_module(sys.argv[2]).main()"
)


def start_child(module: str, environment: Mapping[str, str] | None = None) -> "subprocess.Popen[bytes]":
    """Run `main()` of `module`, with unbuffered pipes for its three standard streams.

    It is in a process group of its own, so that Ctrl-C reaches only the parent, which then rolls back.
    """
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    path = json.dumps([os.path.abspath(entry) for entry in sys.path if isinstance(entry, str)])
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    return subprocess.Popen(
        [sys.executable, "-P", "-X", "utf8", "-c", _BOOTSTRAP, path, module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        env={**inherited, **(environment or {})},
        start_new_session=True,
        creationflags=flags,
    )
