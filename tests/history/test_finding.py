"""The titles of runs, and the search."""

import pytest

from hybrid import Changes
from hybrid.changes.changeset import Change
from hybrid.changes.files import FileChange


def test_a_run_is_found_by_any_object_name_word_or_number(desk):
    crowd = [Change("added", f"Statue{n:x}q{n}", id=f"o{n}") for n in range(3000)]
    desk.run("Crowd", Changes(entries=crowd))
    desk.run("", code='change(prefab="wind" + "mill")\nzig_zag = "Éclair 木を植える"')
    desk.run("Up by 2", Changes(entries=[Change("changed", "Level/RedCoinBig", "CSGBox3D")]))
    desk.run("Up by 25", Changes(files=[FileChange("res://enemy.gd", None, b"")]))
    expected = {
        "statue12bq299": [1],
        "o2999": [1],
        "windm": [2],
        "ZIG_ZAG": [2],
        "zag e\u0301cl": [2],
        "植える": [2],
        "coin box3d": [3],
        "res://enemy.gd": [4],
        "2": [2, 3],
        "run 1": [1],
        "#4": [4],
        "up": [4, 3],
        "up crowd": [],
        'NOT "*': [],
        "%": [],
    }
    found = {search: [run.id for run in desk.runs.store.entries(9, search=search)] for search in expected}
    assert found == expected


@pytest.mark.parametrize(
    ("changes", "title"),
    [
        (Changes(["Coins/Coin1", "Coins/Coin1/Shape", "Coins/Coin2", "Flag"]), "Add Coin (2), Flag"),
        (Changes(changed=list("abcde"), removed=["tree"]), "Change a, b, c and 2 more; remove tree"),
        (Changes(files=[FileChange(f"res://a/b.gd{end}", None, b"") for end in ("", ".uid")]), "Add b.gd"),
    ],
)
def test_with_no_comment_the_title_says_what_changed(desk, changes, title):
    desk.run("", changes)
    assert desk.runs.find("last").title == title
