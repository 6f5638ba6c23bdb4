import pytest

from hybrid.bench.errors import BenchError
from hybrid.bench.suites.bfcl import data
from hybrid.csharp.sdk.toolchain import why_unavailable
from tests.agent.conftest import made_up_keys  # noqa: F401
from tests.support import require


@pytest.fixture(scope="session")
def bfcl_wheel():
    try:
        return data.wheel()
    except BenchError:
        return require(None, "The bfcl-eval wheel")


@pytest.fixture
def dotnet():
    require(not why_unavailable(), "A .NET SDK")


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
