"""Finds a .NET SDK: the user's own, or the one in Hybrid's cache."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from hybrid.dispatch.errors import HostError

OLDEST_SDK = 8
NEWEST_TESTED_SDK = 10
_DOTNET = "dotnet.exe" if sys.platform == "win32" else "dotnet"


@dataclass(frozen=True)
class Sdk:
    """The parts of one SDK that Hybrid uses."""

    root: Path
    version: str
    runtime_version: str
    references: Path

    @property
    def dotnet(self) -> Path:
        return self.root / _DOTNET

    @property
    def roslyn(self) -> Path:
        return self.root / "sdk" / self.version / "Roslyn" / "bincore"

    def environment(self) -> dict[str, str]:
        """Variables for a process that uses this SDK. It needs no ICU, and reports nothing to anyone."""
        return {
            "DOTNET_ROOT": str(self.root),
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
            "DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY": "0",
            "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
            "DOTNET_NOLOGO": "1",
            "DOTNET_LTTNG": "0",
        }


def cache_dir() -> Path:
    chosen = os.environ.get("HYBRID_CACHE_DIR")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("hybrid", appauthor=False)


def downloads_allowed() -> bool:
    return os.environ.get("HYBRID_NO_DOWNLOAD", "").strip().lower() in ("", "0", "false", "no")


def find_sdk() -> Sdk | None:
    """An SDK that is already installed. Raises HostError if HYBRID_DOTNET names something else."""
    if chosen := os.environ.get("HYBRID_DOTNET"):
        if sdk := sdk_at(Path(chosen).expanduser()):
            return sdk
        raise HostError(
            f"HYBRID_DOTNET is {chosen!r}, but no .NET SDK {OLDEST_SDK} or later is there. "
            f"Set it to the `{_DOTNET}` program of an SDK, or to its folder."
        )
    return next(filter(None, map(sdk_at, _places())), None) or downloaded_sdk()


def why_unavailable() -> str | None:
    """Why C# cannot run without a download, or None if it can. This starts no process."""
    try:
        return None if find_sdk() else why_missing()
    except HostError as error:
        return str(error)


def download_prefix() -> Path:
    return cache_dir() / "sdk"


def downloaded_sdk() -> Sdk | None:
    return sdk_in_prefix(download_prefix())


def sdk_in_prefix(prefix: Path) -> Sdk | None:
    """The SDK in a conda environment."""
    return sdk_at(prefix / "lib" / "dotnet") or sdk_at(prefix / "dotnet")


def sdk_at(place: Path) -> Sdk | None:
    """The best complete SDK of an installation, given its folder or its `dotnet` program."""
    try:
        root = place.resolve().parent if place.is_file() else place.resolve()
        found = [sdk for folder in _versions(root / "sdk") if (sdk := _complete(root, folder.name))]
    except OSError:
        return None
    tested = (sdk for sdk in found if _number(sdk.version)[0] <= NEWEST_TESTED_SDK)
    return next(tested, found[0] if found else None)


def install_advice() -> str:
    if sys.platform == "win32":
        return f"winget install Microsoft.DotNet.SDK.{NEWEST_TESTED_SDK}"
    return f"curl -sSL https://dot.net/v1/dotnet-install.sh | bash /dev/stdin --channel {NEWEST_TESTED_SDK}.0"


def why_missing() -> str:
    remedy = (
        "Run `hybrid doctor` to download one"
        if downloads_allowed()
        else "HYBRID_NO_DOWNLOAD forbids downloading one. Unset it"
    )
    return (
        f"C# needs a .NET SDK, version {OLDEST_SDK} or later, and none was found. "
        f"{remedy}, or install it with: {install_advice()}"
    )


def _places() -> Iterator[Path]:
    yield from map(Path, filter(None, [os.environ.get("DOTNET_ROOT"), shutil.which("dotnet")]))
    # Desktop applications start their MCP servers with a short PATH.
    yield Path(os.path.expanduser("~/.dotnet"))
    if sys.platform == "win32":
        yield Path(os.environ.get("PROGRAMFILES", "C:/Program Files"), "dotnet")
    else:
        yield from map(Path, ["/usr/local/share/dotnet", "/usr/share/dotnet", "/usr/lib/dotnet"])


def _complete(root: Path, version: str) -> Sdk | None:
    major = _number(version)[0]
    runtimes = _versions(root / "shared" / "Microsoft.NETCore.App", major)
    packs = _versions(root / "packs" / "Microsoft.NETCore.App.Ref", major)
    if major < OLDEST_SDK or not runtimes or not packs:
        return None
    sdk = Sdk(root, version, runtimes[0].name, packs[0] / "ref" / f"net{major}.0")
    return (
        sdk if all(path.exists() for path in (sdk.dotnet, sdk.roslyn / "csc.dll", sdk.references)) else None
    )


def _versions(folder: Path, major: int | None = None) -> list[Path]:
    """The folders named like a version, newest first."""
    found = [path for path in folder.glob(f"{major or '[0-9]*'}.*") if path.is_dir()]
    return sorted(found, key=lambda path: (_number(path.name), "-" not in path.name), reverse=True)


def _number(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:3]]
