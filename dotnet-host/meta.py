"""Gives each file and folder of the Unity package its `.meta` file, and removes those that are left over.

Unity cannot write them itself in a package that it has from a git URL. Run `python dotnet-host/meta.py`
after adding, renaming or removing a file there.
"""

import uuid
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent / "Package"


def present() -> list[Path]:
    return [path for path in PACKAGE.rglob("*") if not {"bin", "obj"} & set(path.relative_to(PACKAGE).parts)]


def wanted() -> dict[Path, str]:
    """The id comes from the path, so it is the same wherever it is made."""
    files = {}
    for path in present():
        if path.suffix != ".meta" and not path.name.startswith("."):
            name = f"com.hybrid.executor/{path.relative_to(PACKAGE).as_posix()}"
            text = f"fileFormatVersion: 2\nguid: {uuid.uuid5(uuid.NAMESPACE_URL, name).hex}\n"
            files[path.with_name(f"{path.name}.meta")] = text + "folderAsset: yes\n" * path.is_dir()
    return files


if __name__ == "__main__":
    for old in present():
        if old.suffix == ".meta":
            old.unlink()
    for meta, content in wanted().items():
        meta.write_text(content, encoding="utf-8", newline="\n")
