"""Builds the sample editor, with the C# files in the project's `Scripts` folder, and runs it."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from hybrid.csharp.sdk.build import compile_csharp, runtime_config, sources_of
from hybrid.csharp.sdk.cache import build_once
from hybrid.csharp.sdk.download import require_sdk
from hybrid.csharp.sdk.toolchain import Sdk, cache_dir
from hybrid.dispatch.errors import HostError

HERE = Path(__file__).resolve().parent


def find_mono() -> tuple[Path, list[Path]]:
    """The program, and the assemblies to compile against."""
    if found := shutil.which("mono"):
        for program in (Path(found), Path(found).resolve()):
            folder = program.parent.parent / "lib" / "mono" / "4.5"
            references = [folder / f"{name}.dll" for name in ("mscorlib", "System", "System.Core")]
            if all(map(Path.is_file, references)):
                return program, references
    raise HostError("Mono was not found. On Debian: apt-get install mono-runtime libmono-system-core4.0-cil")


def build(sdk: Sdk, references: list[Path], scripts: list[Path]) -> Path:
    """The runner is compiled in as source, as Unity does with the package."""
    own = sorted([*HERE.glob("Engine/*.cs"), *HERE.glob("App/*.cs")])
    sources = [*sources_of("Package/Runtime"), *sources_of("Package/Runner"), *own, *scripts]
    digest = hashlib.sha256(ascii((sdk, references, [path.read_bytes() for path in sources])).encode())
    program = cache_dir() / "sample-editor" / digest.hexdigest()[:16] / "SampleEditor.exe"

    def fill(folder: Path) -> None:
        compile_csharp(sdk, folder / program.name, sources, references, ["-target:exe", "-langversion:9"])
        (folder / "SampleEditor.runtimeconfig.json").write_text(runtime_config(sdk), encoding="utf-8")

    build_once(program.parent, fill)
    return program


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project_dir", type=Path, help="made if it does not exist")
    parser.add_argument("--runtime", choices=["mono", "dotnet"], default="dotnet")
    parser.add_argument("--fps", type=float, default=60, help="frames a second; try 2, as if unfocused")
    options = parser.parse_args()
    if not 0.01 <= options.fps <= 1000:
        parser.error("--fps must be between 0.01 and 1000")
    project = options.project_dir.absolute()
    try:
        # This folder tells a client that comes early to wait for the build.
        (project / ".hybrid").mkdir(parents=True, exist_ok=True)
        sdk = require_sdk()
        runtime, references = (
            find_mono() if options.runtime == "mono" else (sdk.dotnet, sorted(sdk.references.glob("*.dll")))
        )
        program = build(sdk, references, sorted(project.glob("Scripts/**/*.cs")))
    except (HostError, OSError) as error:
        parser.exit(2, f"{error}\n")
    command = [str(runtime), str(program), str(project), str(options.fps)]
    environment = {**os.environ, **sdk.environment(), "DOTNET_EnableDiagnostics": "0"}
    if sys.platform != "win32":
        os.execve(runtime, command, environment)  # so that ending this process ends the editor
    return subprocess.run(command, env=environment).returncode


if __name__ == "__main__":
    sys.exit(main())
