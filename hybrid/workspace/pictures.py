"""Saves a run's pictures as files, for an agent or a person who works in a shell."""

import hashlib
from pathlib import Path

from hybrid import RunResult
from hybrid.project.folder import private_folder
from hybrid.workspace.options import WorkspaceError

_MOST_KEPT = 200
_SUFFIXES = {"image/png": ".png", "image/jpeg": ".jpg", "image/webp": ".webp", "image/gif": ".gif"}


def save_pictures(result: RunResult, project: Path | None, folder: Path | None = None) -> list[Path]:
    """Returns the files of its pictures, and then of its films. Raises WorkspaceError.

    By default they go among the private data, where only the newest are kept.
    """
    if not (images := [*result.images, *result.films]):
        return []
    try:
        (place := (folder or private_folder(project) / "pictures").absolute()).mkdir(
            parents=True, exist_ok=True
        )
        names = (
            hashlib.sha256(each.data).hexdigest()[:10] + _SUFFIXES.get(each.mime_type, "") for each in images
        )
        paths = [place / name for name in names]
        for path, image in zip(paths, images, strict=True):
            path.write_bytes(image.data)
        if folder is None:
            for old in sorted(set(place.iterdir()) - set(paths), key=lambda path: path.stat().st_mtime)[
                :-_MOST_KEPT
            ]:
                old.unlink(missing_ok=True)
    except OSError as error:
        raise WorkspaceError(f"cannot save the pictures in {error.filename}: {error.strerror}") from error
    return paths
