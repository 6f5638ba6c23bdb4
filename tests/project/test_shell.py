"""The shell as a way in, and the skills that teach it."""

import json
from pathlib import Path

import pytest
from PIL import Image


def test_a_script_needs_no_file(hybrid):
    assert "42" in hybrid("run", "-c", "6 * 7")
    assert "42" in hybrid("run", "-", answers="print(6 * 7)")
    assert "give one script" in hybrid("run", status=2)
    assert "give one script" in hybrid("run", "-", "-c", "1", status=2)


@pytest.mark.parametrize(("ending", "status"), [("", 0), ("1 / 0", 1)])
def test_pictures_are_saved_and_their_paths_printed(hybrid, project, ending, status):
    (project / "hybrid.toml").touch()
    said = hybrid("run", "-c", f'place_object("crate", [0, 0, 0]); capture_view(); {ending}', status=status)
    (path,) = (
        Path(line.removeprefix("Picture: ")) for line in said.splitlines() if line.startswith("Picture: ")
    )
    assert path.parent == project / ".hybrid" / "pictures"
    with Image.open(path) as picture:
        assert picture.format == "PNG"


def test_only_the_private_folder_of_pictures_is_pruned(hybrid, project):
    (project / "hybrid.toml").touch()
    for folder, flags, left in ((".hybrid/pictures", [], 201), ("shots", ["--pictures=shots"], 301)):
        (project / folder).mkdir(parents=True)
        for number in range(300):
            (project / folder / f"{number}.png").touch()
        (path,) = json.loads(hybrid("run", "-c", "capture_view()", "--json", *flags))["pictures"]
        assert Path(path).stat().st_size and len(list((project / folder).iterdir())) == left
