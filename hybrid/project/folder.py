"""Which folder is the project, and where its private data is kept."""

import contextlib
import os
from pathlib import Path

from platformdirs import user_data_path

SETTINGS_FILE = "hybrid.toml"
PRIVATE_FOLDER = ".hybrid"
SERVERS_FILE = "servers.json"
"""In the private folder: the MCP servers that `hybrid init` has moved behind Hybrid."""


def find_project(named: Path | None) -> Path | None:
    """The folder that the user named, or else the working folder if it has a `hybrid.toml`."""
    if named:
        return named.expanduser().resolve()
    return Path.cwd() if Path(SETTINGS_FILE).is_file() else None


def is_inside(project: Path) -> bool:
    """Whether the working folder is in this project, and not in another that lies within it."""
    here = Path.cwd().resolve()
    projects = (each for each in (here, *here.parents) if each == project or (each / SETTINGS_FILE).is_file())
    return next(projects, None) == project


def data_folder() -> Path:
    return Path(os.environ.get("HYBRID_DATA_DIR") or user_data_path("hybrid", appauthor=False))


def private_folder(project: Path | None) -> Path:
    """The folder for what is never committed, such as history. It is made if it is missing.

    It is the project's `.hybrid`, or with no project `HYBRID_DATA_DIR`, by default the user's data folder.
    """
    if project is None:
        folder = data_folder()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder
    folder = project / PRIVATE_FOLDER
    folder.mkdir(mode=0o700, exist_ok=True)
    with contextlib.suppress(PermissionError):  # some mounted file systems have no modes
        folder.chmod(0o700)
    with contextlib.suppress(FileExistsError), (folder / ".gitignore").open("x") as ignore:
        ignore.write("*\n")
    return folder
