import pytest

from hybrid import Executor, Limits
from hybrid.csharp.sdk import toolchain
from tests.csharp.world import World
from tests.support import require


@pytest.fixture(autouse=True, scope="session")
def sdk():
    """Tests never download one: `hybrid doctor` does."""
    return require(toolchain.find_sdk(), "a .NET SDK (`hybrid doctor` installs one)")


@pytest.fixture
def world():
    return World()


@pytest.fixture
def run(world):
    """Runs a snippet in the world. Keyword arguments are limits, or the owner's `allow` list."""

    def run(code, allow=(), **limits):
        with Executor(world.registry, limits=Limits(**limits), csharp_allow=allow) as executor:
            return executor.run(code, language="csharp")

    return run
