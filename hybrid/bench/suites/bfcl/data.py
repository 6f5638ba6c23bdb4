"""Reads BFCL's entries from the `bfcl-eval` wheel (Apache-2.0, the Gorilla team at UC Berkeley)."""

import functools
import hashlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hybrid.bench.errors import BenchError
from hybrid.csharp.sdk.cache import announce
from hybrid.csharp.sdk.toolchain import cache_dir, downloads_allowed

CATEGORIES = (
    *("simple_python", "multiple", "parallel", "parallel_multiple"),
    *("live_simple", "live_multiple", "live_parallel", "live_parallel_multiple"),
)
_REQUIREMENT = "bfcl-eval==2026.3.23"
_WHEEL = "bfcl_eval-2026.3.23-py3-none-any.whl"
_SHA256 = "3bb6dfa5f0c68ad403c9ec50b00db2bb3b4cc9b38ab1ff33f48fe30d853d3a0a"
_BY_HAND = f"Get it with `pip download --no-deps {_REQUIREMENT}` and set HYBRID_BFCL_WHEEL to the file."
_DOWNLOAD_SECONDS = 300


@dataclass(frozen=True)
class Entry:
    id: str
    category: str
    question: str
    functions: list[dict[str, Any]]
    answers: list[tuple[str, dict[str, list[Any]]]]
    """Each expected call, with the accepted values of each parameter. "" means that it may be left out."""

    def function(self, name: str) -> dict[str, Any]:
        return next(function for function in self.functions if function["name"] == name)


def entries() -> list[Entry]:
    return _read(wheel())


def wheel() -> Path:
    """The file that HYBRID_BFCL_WHEEL names, or else the cache's copy, which is downloaded if need be."""
    if given := os.environ.get("HYBRID_BFCL_WHEEL"):
        return Path(given).expanduser()
    path = cache_dir() / "bfcl" / _WHEEL
    if not _is_genuine(path):
        if not downloads_allowed():
            raise BenchError(f"BFCL's data is not in the cache, and HYBRID_NO_DOWNLOAD is set. {_BY_HAND}")
        try:
            _download(path)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise BenchError(f"Could not download BFCL's data: {error}. {_BY_HAND}") from error
    return path


def _is_genuine(path: Path) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == _SHA256


def _download(path: Path) -> None:
    pip = _pip()
    announce(
        f"Downloading BFCL's data ({_REQUIREMENT}, 2 MB, not installed) into {path.parent}; "
        "this happens once. HYBRID_NO_DOWNLOAD=1 forbids it."
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        done = subprocess.run(
            [*pip, "download", "--no-deps", "--only-binary=:all:", "--no-input", "-d", scratch, _REQUIREMENT],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_DOWNLOAD_SECONDS,
        )
        if done.returncode:
            raise OSError(done.stderr.strip().rpartition("\n")[2] or "pip failed")
        if not _is_genuine(Path(scratch, _WHEEL)):
            raise OSError("the file does not have the expected checksum")
        Path(scratch, _WHEEL).replace(path)


def _pip() -> list[str]:
    """Environments made by uv or pipx have no pip, but Python itself usually carries one, as a wheel."""
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    if (ensurepip := importlib.util.find_spec("ensurepip")) and ensurepip.origin:
        for bundled in Path(ensurepip.origin).parent.glob("_bundled/pip-*.whl"):
            return [sys.executable, str(bundled / "pip")]
    if program := shutil.which("pip") or shutil.which("pip3"):
        return [program]
    raise OSError("no pip was found")


@functools.cache
def _read(path: Path) -> list[Entry]:
    try:
        with zipfile.ZipFile(path) as archive:
            return [entry for category in CATEGORIES for entry in _category(archive, category)]
    except (OSError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise BenchError(f"{path} cannot be read as a bfcl-eval wheel: {error}. {_BY_HAND}") from error


def _category(archive: zipfile.ZipFile, category: str) -> list[Entry]:
    def rows(folder: str) -> list[Any]:
        lines = archive.read(f"bfcl_eval/{folder}/BFCL_v4_{category}.json").splitlines()
        return [json.loads(line) for line in lines if line.strip()]

    truths = {row["id"]: row["ground_truth"] for row in rows("data/possible_answer")}
    return [
        Entry(
            row["id"],
            category,
            "\n\n".join(message["content"] for message in row["question"][0]),
            row["function"],
            [pair for answer in truths[row["id"]] for pair in answer.items()],
        )
        for row in rows("data")
    ]
