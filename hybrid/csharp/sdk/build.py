"""Builds the host into the cache, with the SDK's compiler alone: no MSBuild, no NuGet, no network."""

import hashlib
import json
import os
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from hybrid.csharp.sdk.cache import announce, build_once
from hybrid.csharp.sdk.toolchain import Sdk, cache_dir
from hybrid.dispatch.errors import HostError

HOST_ASSEMBLY = "Hybrid.Host.dll"
RUNTIME_ASSEMBLY = "Hybrid.Runtime.dll"
RUNTIME_CONFIG = "Hybrid.Host.runtimeconfig.json"
_COMPILE_SECONDS = 300
_QUICK_START = {"DOTNET_TieredPGO": "0", "DOTNET_EnableWriteXorExecute": "0"}


def sources_root() -> Path:
    """`dotnet-host`, which a wheel has inside this package and a checkout at its root."""
    package = Path(__file__).resolve().parent.parent
    packed = package / "dotnet-host"
    return packed if packed.is_dir() else package.parent.parent / "dotnet-host"


def sources_of(project: str) -> list[Path]:
    folder = sources_root() / project
    return sorted(
        path for path in folder.rglob("*.cs") if path.relative_to(folder).parts[0] not in ("bin", "obj")
    )


def host_folder(sdk: Sdk) -> Path:
    """Where the build of these sources with this SDK is, or will be."""
    digest = hashlib.sha256(f"{sdk.version} {sdk.runtime_version}".encode())
    for path in [Path(__file__), *sources_of("Package/Runtime"), *sources_of("Host")]:
        digest.update(path.read_bytes())
    return cache_dir() / "hosts" / f"{sdk.version}-{digest.hexdigest()[:16]}"


def build_host(sdk: Sdk) -> Path:
    """The folder of the host, built now if it has to be. Raises HostError."""
    folder = host_folder(sdk)
    build_once(folder, lambda partial: _build(sdk, partial))
    return folder


def compile_csharp(
    sdk: Sdk, output: Path, sources: Iterable[Path], references: Iterable[Path], options: Iterable[str] = ()
) -> None:
    """Compile a library, or with the option `-target:exe` a program. Raises HostError."""
    arguments = [
        *("-nologo", "-nostdlib", "-optimize", "-deterministic", "-utf8output", "-target:library", *options),
        f'-out:"{output}"',
        *(f'-reference:"{path}"' for path in references),
        *(f'"{path}"' for path in sources),
    ]
    # The list is longer than a command line may be on Windows.
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "arguments").write_text("\n".join(arguments), encoding="utf-8-sig")
        try:
            done = subprocess.run(
                [sdk.dotnet, "exec", sdk.roslyn / "csc.dll", "-noconfig", "@arguments"],
                cwd=scratch,
                env={**os.environ, **sdk.environment(), **_QUICK_START},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_COMPILE_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise HostError(f"The C# compiler in {sdk.root} did not run: {error}") from error
    if done.returncode:
        raise HostError(f"Could not build {output.name}:\n{(done.stdout + done.stderr).strip()[:4000]}")


def runtime_config(sdk: Sdk) -> str:
    """The text of a `.runtimeconfig.json` for a program built against this SDK."""
    framework = {"name": "Microsoft.NETCore.App", "version": sdk.runtime_version}
    return json.dumps({"runtimeOptions": {"framework": framework}})


def _build(sdk: Sdk, folder: Path) -> None:
    announce(f"Building the C# host with .NET SDK {sdk.version}; this happens once.")
    framework = sorted(sdk.references.glob("*.dll"))
    roslyn = [sdk.roslyn / "Microsoft.CodeAnalysis.dll", sdk.roslyn / "Microsoft.CodeAnalysis.CSharp.dll"]
    runtime = folder / RUNTIME_ASSEMBLY
    compile_csharp(sdk, runtime, sources_of("Package/Runtime"), framework, ["-langversion:9"])
    host_options = ["-langversion:12", "-nullable:enable"]
    compile_csharp(
        sdk, folder / HOST_ASSEMBLY, sources_of("Host"), [*framework, *roslyn, runtime], host_options
    )
    (folder / RUNTIME_CONFIG).write_text(runtime_config(sdk), encoding="utf-8")
