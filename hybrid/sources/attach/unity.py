"""Hybrid's Unity package, as the files to put into a project."""

import os
from pathlib import Path

from hybrid.csharp.sdk.build import sources_root

PACKAGE_FOLDER = Path("Packages", "com.hybrid.executor")
"""Unity embeds a package that lies here, with no entry in the project's manifest."""

_FOR_MSBUILD = ("*.csproj", "*.csproj.meta")


def install_files(project_dir: str | os.PathLike[str]) -> dict[Path, bytes]:
    """The content that each of the package's files should have in this project. Nothing is written."""
    source = sources_root() / "Package"
    return {
        Path(project_dir, PACKAGE_FOLDER, path.relative_to(source)): path.read_bytes()
        for path in sorted(source.rglob("*"))
        if path.is_file()
        and not {"bin", "obj"} & set(path.relative_to(source).parts)
        and not any(map(path.match, _FOR_MSBUILD))
    }
