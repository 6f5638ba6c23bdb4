"""The Unity package's files, as the Package Manager and the installer see them."""

import runpy

from hybrid.sources.attach.unity import PACKAGE_FOLDER, install_files
from tests.support import ROOT


def test_every_file_has_its_meta_file_for_a_git_url():
    meta = runpy.run_path(str(ROOT / "dotnet-host/meta.py"))
    found = {path: path.read_text(encoding="utf-8") for path in meta["present"]() if path.suffix == ".meta"}
    assert found == meta["wanted"](), "run python dotnet-host/meta.py"
    assert len(set(found.values())) == len(found)


def test_the_installed_package_is_whole_and_listing_it_writes_nothing(tmp_path):
    names = {path.relative_to(tmp_path / PACKAGE_FOLDER).as_posix() for path in install_files(tmp_path)}
    assert {"package.json", "Hybrid.asmdef", "Unity.meta", "Unity/HybridEditor.cs"} <= names
    assert {f"{name}.meta" for name in names if not name.endswith(".meta")} <= names
    assert not any("csproj" in name for name in names) and not any(tmp_path.iterdir())
