"""Checks every C# project in the repository: `dotnet format`, then a build with warnings as errors.

Run `python dotnet-host/check.py`, or with `--fix` to apply the formatting.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from hybrid.csharp.sdk.download import require_sdk

ROOT = Path(__file__).resolve().parent.parent
_FOLDERS = ("dotnet-host", "examples", "tests", "benchmarks")


def main() -> int:
    sdk = require_sdk()
    projects = [path for folder in _FOLDERS for path in (ROOT / folder).rglob("*.csproj")]
    with tempfile.TemporaryDirectory() as scratch:
        environment = {
            **os.environ,
            **sdk.environment(),
            "MSBUILDDISABLENODEREUSE": "1",
            # MSBuild reads these as properties. They keep its output out of the source tree.
            "UseArtifactsOutput": "true",
            "ArtifactsPath": os.path.join(scratch, "artifacts"),
            "UseSharedCompilation": "false",
        }
        verify = [] if "--fix" in sys.argv[1:] else ["--verify-no-changes"]
        commands = [
            ["new", "sln", "--name", "All", "--no-update-check"],
            ["sln", "add", *map(str, sorted(projects))],
            ["restore", "--configfile", str(ROOT / "dotnet-host" / "nuget.config")],
            ["format", "--no-restore", *verify],
            ["build", "--no-restore", "-warnaserror"],
        ]
        for command in commands:
            if status := subprocess.run([sdk.dotnet, *command], cwd=scratch, env=environment).returncode:
                return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
