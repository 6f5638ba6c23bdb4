import os
import subprocess

from hybrid.project.folder import find_project, private_folder


def test_the_working_folder_is_the_project_only_if_it_has_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert find_project(None) is None
    (tmp_path / "hybrid.toml").touch()
    assert find_project(None) == tmp_path
    assert find_project(tmp_path / "other") == tmp_path / "other"


def test_the_private_folder_is_hidden_from_git_and_from_other_users(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / ".hybrid").mkdir(mode=0o755)
    folder = private_folder(tmp_path)
    (folder / "history.db").touch()
    assert private_folder(tmp_path) == folder == tmp_path / ".hybrid"
    assert subprocess.check_output(["git", "-C", tmp_path, "status", "--porcelain"]) == b""
    assert os.name == "nt" or folder.stat().st_mode & 0o777 == 0o700


def test_with_no_project_the_data_folder_is_used(tmp_path, monkeypatch):
    monkeypatch.setenv("HYBRID_DATA_DIR", str(tmp_path / "a" / "b"))
    assert private_folder(None) == tmp_path / "a" / "b"
    assert (tmp_path / "a" / "b").is_dir()
