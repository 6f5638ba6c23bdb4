"""Makes a folder in the cache exactly once, whoever else is trying and whenever they are interrupted."""

import hashlib
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from hybrid.dispatch.errors import HostError

_LOCK_SECONDS = 900
_CHECKSUM = "checksum"


def make_once(folder: Path, fill: Callable[[Path], None], is_whole: Callable[[], object]) -> None:
    """Unless `is_whole()`, let `fill` write a new folder, and only then give that the name `folder`."""
    if is_whole():
        return
    from filelock import FileLock, Timeout

    partial = folder.with_name(folder.name + ".partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(folder.name + ".lock"), timeout=_LOCK_SECONDS):
            if is_whole():
                return
            for leftover in (partial, folder):
                shutil.rmtree(leftover, ignore_errors=True)
            partial.mkdir(exist_ok=True)
            try:
                fill(partial)
                partial.rename(folder)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    except Timeout as error:
        raise HostError(f"Another process has been setting up {folder} for too long.") from error
    except OSError as error:
        raise HostError(
            f"Cannot set up C# in {folder.parent}: {error}. Set HYBRID_CACHE_DIR to a writable folder."
        ) from error


def build_once(folder: Path, fill: Callable[[Path], None]) -> None:
    """`make_once` for a small folder, which is made again if a file in it has been lost or damaged."""

    def fill_and_seal(partial: Path) -> None:
        fill(partial)
        (partial / _CHECKSUM).write_bytes(_checksum(partial))

    def is_whole() -> bool:
        try:
            return (folder / _CHECKSUM).read_bytes() == _checksum(folder)
        except OSError:
            return False

    make_once(folder, fill_and_seal, is_whole)


def _checksum(folder: Path) -> bytes:
    products = sorted(path for path in folder.iterdir() if path.suffix in (".dll", ".exe", ".json"))
    digests = (f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in products)
    return "".join(digests).encode()


def announce(message: str) -> None:
    """Standard output may be a protocol's stream, so progress goes to standard error."""
    if sys.stderr:
        print(f"hybrid: {message}", file=sys.stderr, flush=True)
