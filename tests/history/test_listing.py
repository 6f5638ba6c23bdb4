"""A change set as text."""

from hybrid.changes.changeset import Change, Changes
from hybrid.changes.files import FileChange
from hybrid.changes.listing import listing

LEVEL = "res://level.tscn"


def test_it_has_old_and_new_values_diffs_and_problems():
    old = "".join(f"line {n}\r\n" for n in range(300)).encode()
    changes = Changes(
        entries=[
            Change("changed", "Coin1", "Area3D", {"speed": (None, 2), "position": ([0, 1], [0, 2])}, LEVEL),
            *(Change("added", f"Box{n}", scene=LEVEL) for n in range(3)),
        ],
        files=[
            FileChange(LEVEL, b"a\n", b"b\n"),
            FileChange("res://a.gd", old, old.replace(b"line 0\r", b"first\r"), is_code=True),
            FileChange("res://a.png", None, b"\0"),
        ],
        problems=["res://a.gd:1: no good"],
    )
    assert listing(changes, most=1) == [
        "res://level.tscn:",
        "  + Box0",
        "  + ... and 2 more added",
        "  ~ Coin1 (Area3D)",
        "      speed: default -> 2",
        "      position: [0, 1] -> [0, 2]",
        "res://a.gd (changed):",
        "  @@ -1,4 +1,4 @@",
        "  -line 0",
        "  +first",
        *(f"   line {n}" for n in (1, 2, 3)),
        "res://a.png (added):",
        "  Binary file added: 0 bytes before, and 1 after.",
        "New problems:",
        "  res://a.gd:1: no good",
    ]


def test_code_in_a_scene_is_shown_and_no_text_can_pass_for_a_line_or_erase_one():
    entry = Change("added", "A\n- B\x1b[2K", scene=LEVEL)
    lines = listing(Changes(entries=[entry], files=[FileChange(LEVEL, b"", b"evil()\x1b[2K\n", True)]))
    assert lines[1] == r"  + A\n- B\x1b[2K" and lines[-1] == r"  +evil()\x1b[2K"


def test_a_long_line_of_the_summary_is_cut_in_the_middle_and_says_so():
    line = str(Changes(changed=["Start/" + "Middle/" * 20 + "End: size"]))
    assert line.startswith("1 changed: Start/") and "..." in line and line.endswith("/End: size")
