import signal

import pytest
from hypothesis import HealthCheck, settings

from hybrid import Executor
from tests.world import World

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored


@pytest.fixture(autouse=True, scope="session")
def scratch_data_folder(tmp_path_factory):
    """No test writes to the user's own data folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HYBRID_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture
def world():
    world = World()
    yield world
    world.release.set()


@pytest.fixture
def make_executor(world):
    """Makes executors, by default on `world`, and closes them after the test."""
    made = []

    def make(registry=None, **options):
        made.append(Executor(world.registry if registry is None else registry, **options))
        return made[-1]

    yield make
    for executor in made:
        executor.close()
