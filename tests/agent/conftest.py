import pytest

from hybrid import Agent
from tests.agent.model_server import ModelServer

MODELS = {
    "anthropic": "anthropic:claude-sonnet-4-5",
    "openai": "openai:gpt-4.1",
    "responses": "openai-responses:gpt-4.1",
}
KEYS = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY", "responses": "OPENAI_API_KEY"}


@pytest.fixture(autouse=True)
def made_up_keys(monkeypatch, tmp_path):
    """No test may use a real key, profile or endpoint."""
    for name in ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE", "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", str(tmp_path))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")


@pytest.fixture(params=MODELS)
def provider(request):
    return request.param


@pytest.fixture
def converse(make_executor, provider):
    """Runs an agent against scripted steps. Returns its result and the server, which rejected nothing."""

    def converse(*steps, mode="python", executor=None, model=None, **options):
        with ModelServer(steps) as server:
            url = server.base_url(provider)
            agent = Agent(
                executor or make_executor(), model or MODELS[provider], mode, base_url=url, **options
            )
            result = agent.run("Plant trees.")
        assert server.rejections == []
        return result, server

    return converse
