"""Finding what some tests need from outside the repository."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def shared_data(*parts):
    """A path among the third-party test data, which is kept beside the checkout and may be absent."""
    path = ROOT.parent.joinpath("shared", "data", *parts)
    if not path.exists():
        missing = pytest.skip if os.environ.get("HYBRID_TEST_WITHOUT_SHARED") else _missing
        missing(f"the test data ../shared/data/{'/'.join(parts)} is not beside the checkout")
    return path


def require(found, what):
    """Return `found`. If it is missing, skip the test, or fail it in CI, which installs everything."""
    if not found:
        _missing(f"{what} is not installed")
    return found


def _missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def node_package(name):
    """The folder of an npm package, installed in the checkout or on NODE_PATH."""
    require(shutil.which("node"), "Node.js")
    folders = [ROOT / "node_modules", *filter(None, os.environ.get("NODE_PATH", "").split(os.pathsep))]
    installed = (Path(folder, name) for folder in folders if Path(folder, name).is_dir())
    return require(next(installed, None), f"the npm package {name}")
