import sys

import pytest
from typer.testing import CliRunner

from hybrid.cli import app


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test here may see the real home folder, whose clients' files `hybrid init` would edit."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("APPDATA", str(folder / "AppData" / "Roaming"))
    monkeypatch.setenv("LOCALAPPDATA", str(folder / "AppData" / "Local"))
    for name in ("XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HYBRID_DATA_DIR", str(tmp_path / "data"))
    return folder


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path.resolve() / "my gäme"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    return folder


@pytest.fixture
def hybrid(project):
    def run(*arguments, status=0, answers=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), input=answers, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.fixture
def without_csharp(monkeypatch):
    """The doctor's own check builds and runs snippets, which tests/csharp covers."""
    monkeypatch.setattr("hybrid.setup.doctor.check_csharp", lambda: iter(()))
