"""The map of a project, its text, and its images, in a Godot with no display."""

import re

import numpy as np
import PIL.Image
import pytest

from tests.godot.editors import wait_until
from tests.pictures import area, centre, pixels
from tests.support import ROOT


@pytest.fixture
def hero(godot):
    """A sheet of two frames: a red square, and a blue L."""
    image = PIL.Image.new("RGBA", (32, 16))
    image.paste("red", (2, 3, 10, 11))
    image.paste("blue", (20, 2, 24, 14))
    image.paste("blue", (20, 10, 30, 14))
    if not (file := godot.project / "sheets" / "hero.png").exists():
        file.parent.mkdir()
        image.save(file)
        godot.user("EditorInterface.get_resource_filesystem().scan()")
        wait_until(lambda: godot.user("return ResourceLoader.exists('res://sheets/hero.png')"), "the import")
    return "'res://sheets/hero.png'"


def test_the_map_names_scenes_classes_autoloads_and_actions(godot, run):
    godot.user("""
        var key := InputEventKey.new()
        key.physical_keycode = KEY_SPACE
        ProjectSettings.set_setting("input/hop", {"deadzone": 0.2, "events": [key]})
        ProjectSettings.set_setting("autoload/Crates", "*res://crate.tscn")
    """)
    try:
        found = run("get_project_map()")
    finally:
        godot.user("for key in ['input/hop', 'autoload/Crates']: ProjectSettings.set_setting(key, null)")
    assert found["scenes"]["res://crate.tscn"] == "Node3D, 3 nodes"
    assert found["classes"]["Actor"] == "res://actor.gd, extends Node3D"
    assert (found["autoloads"]["Crates"], found["actions"]["hop"]) == ("res://crate.tscn", "Space")
    assert found["open_scene"] == "res://level.tscn"
    assert not any("hybrid" in folder for folder in found["folders"])


def test_one_call_reads_scenes_as_the_editor_has_them_and_other_files_as_text(godot, run):
    run("""
create_scene("res://read/hut.tscn", "Node2D")
mark = {"type": "CircleShape2D", "resource_id": "ring", "radius": 3}
for name in "AB":
    create_node("CollisionShape2D", name=name, properties={"shape": mark, "position": [1, 2.5]})
create_node("Line2D", name="Long", properties={"points": [[n, 0] for n in range(100)]})
set_groups(["A"], ["walls"])
connect_signal("A", "ready", "B", "set_visible", binds=[False])
fade = {"tracks": [{"path": "B:visible", "keys": [[0, True]]}]}
best = {"time": 3, "value": 9}
create_node("AnimationPlayer", properties={"animations": {"fade": fade}, "metadata/best": best})
save_scene()
write_file("res://read/hut.gd", "extends Node2D  # tapir")
write_file("res://read/notes.txt", "one\\na tapir")
open_scene("res://level.tscn")
""")
    in_a_tab = run("read_project(['read/*.tscn'])")
    godot.reopen()
    assert run("read_project(['read/*.tscn'])") == in_a_tab
    assert in_a_tab.splitlines()[:4] == [
        "## res://read/hut.tscn",
        ". (Node2D) named Hut",
        'A (CollisionShape2D) {position:[1,2.5],shape:{type:"CircleShape2D",resource_id:"ring",radius:3}} '
        "in groups walls ready -> B:set_visible {binds:[false]}",
        'B (CollisionShape2D) {position:[1,2.5],shape:{resource_id:"ring"}}',
    ]
    assert "[39,0],...60 more]}\n" in in_a_tab
    assert "keys:[[0,true]]" in in_a_tab and "{time:3,value:9}" in in_a_tab
    assert "res://read/hut.tscn" not in godot.user("return Array(EditorInterface.get_open_scenes())")

    assert "\n. (GradientTexture2D) {" in run("read_project(['tiles.tres'])")
    text = run("read_project(['res://read', 'res://read/hut.gd', 'hat.gd', '*.none', '../x'], 'tapi.')")
    assert " res://read/hut.tscn: Node2D, 5 nodes\n" in text and "hut.gd\nextends Node2D  # tapir\n" in text
    assert "There is no file res://hat.gd" in text and "No file matches" in text and "not the path" in text
    assert text.endswith("## Search\nres://read/notes.txt\n 2: a tapir")
    unsaved = run("create_node('Node3D', name='New', properties={'position:y': 2}); read_project()")
    assert "open_scene: res://level.tscn" in unsaved and unsaved.endswith("\nNew (Node3D) {position:[0,2,0]}")


def test_reading_has_a_limit_and_obeys_a_rule_for_read_file(godot, run, attach):
    (godot.project / "long.txt").write_text("word " * 9000)
    text = run("read_project(['long.txt', 'actor.gd'])")
    assert "class_name Actor" in text and "40,000 characters\nres://long.txt\n" in text
    for code in ("read_project(['actor.gd'])", "search_files('Actor')"):
        assert attach(godot, deny=["read_file"]).run(code).error.kind == "denied"


def test_search_reads_files_as_users_save_them_and_pages(godot, run):
    (godot.project / "notes.txt").write_bytes(
        "\ufeffZebra one\r\nno\r\nzebra (é) zebra\r\nlast zebra".encode()
    )
    (godot.project / "zebra.bin").write_bytes(b"zebra\0")
    lines = "[(m['line'], m['text']) for m in search_files({})['matches']]"
    assert run(lines.format("'zebra'")) == [[1, "Zebra one"], [3, "zebra (é) zebra"], [4, "last zebra"]]
    assert (
        run(lines.format("'Zebra'"))
        == run(lines.format("'^Z.*e$', '*.txt', regex=True"))
        == [[1, "Zebra one"]]
    )
    assert run(lines.format("'a (é'")) == [[3, "zebra (é) zebra"]]
    page = run("search_files('zebra', limit=1, offset=1)")
    assert (page["total"], page["next_offset"], page["matches"][0]["path"]) == (3, 2, "res://notes.txt")
    assert run("search_files('zebra', '*.gd')")["total"] == 0


def test_search_sees_only_what_read_file_may_read(godot, executor, tmp_path):
    (tmp_path / "outside.txt").write_text("okapi")
    made = [
        godot.project / name
        for name in (".env", "opencode.json", "seen.txt", "link.txt", "linked", "to_env.txt")
    ]
    for file in made[:3]:
        file.write_text("okapi")
    for link, target in zip(made[3:], (tmp_path / "outside.txt", tmp_path, made[0]), strict=True):
        link.symlink_to(target)
    try:
        found = executor.run("[m['path'] for m in search_files('okapi')['matches']]")
        assert found.value == ["res://seen.txt"], found.text
        assert not executor.run("view_image('res://linked/outside.txt')").ok
    finally:
        for file in made:
            file.unlink()


def test_an_image_is_enlarged_with_rulers_and_frame_numbers(executor, hero):
    plain = executor.run(f"view_image({hero}, region=[16, 0, 16, 16], zoom=10)")
    assert plain.value == {"width": 32, "height": 16} and "is (16, 0) to (32, 16), at 10 times" in plain.text
    image = pixels(plain.images[0])
    assert (area(image, (0, 0, 1)), area(image, (1, 0, 0))) == (72 * 100, 0)
    numbered = executor.run(f"view_image({hero}, frames=[2, 1], zoom=10)")
    assert "is 16 by 16 pixels" in numbered.text
    image = pixels(numbered.images[0])
    assert np.allclose(centre(image, (1, 0, 0)), [40 + 60, 20 + 70])
    corners = [image[21:40, left + 1 : left + 20] for left in (40, 200)]
    assert all((corner[..., 0] > corner[..., 2] + 100).any() for corner in corners)
    assert image[150, 200, 0] > image[150, 200, 1] + 100  # the line between the frames


def test_pixels_and_regions_are_data_in_both_languages(run, hero):
    assert run(f"read_pixels({hero}, [1, 3, 2, 1])") == [["#00000000", "#ff0000ff"]]
    assert run("read_pixels('res://tiles.tres')[0][0]") == "#ff0000ff"
    square, corner = run(f"find_regions({hero})")[::-1]
    assert (square["bounds"], square["area"], square["color"]) == ([2, 3, 8, 8], 64, "#ff0000ff")
    assert corner["outline"] == [[20, 2], [24, 2], [24, 10], [30, 10], [30, 14], [20, 14]]
    assert run(f"find_regions({hero}, color='blue', region=[16, 0, 16, 16])") == [corner]
    assert run('return FindRegions("res://sheets/hero.png")[0].Outline[3][0];', language="csharp") == 30


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("view_image('res://crate.tscn')", "is a PackedScene, not an image"),
        ("view_image('res://tile.tres')", "Did you mean 'res://tiles.tres'?"),
        ("view_image('res://tiles.tres', region=[30, 0, 8, 8])", "32 by 16 pixels"),
        ("view_image('res://tiles.tres', zoom=1e9)", "smaller region"),
        ("view_image('res://tiles.tres', zoom=1, grid=1)", "Zoom in"),
        ("find_regions('res://tiles.tres', color='reddish')", "such as"),
        ("search_files('(', regex=True)", "no regular expression"),
        ("get_project_map('res://nowhere')", "no files in res://nowhere/"),
        ("capture_view()", "no display"),
    ],
)
def test_bad_input_gets_its_cause(executor, code, words):
    assert words in executor.run(code).error.message


def test_the_manual_s_examples_run(executor, hero):
    page = (ROOT / "docs" / "pictures.md").read_text(encoding="utf-8")
    examples = [
        code for code in re.findall(r"```python godot\n(.*?)```", page, re.S) if "capture_view" not in code
    ]
    assert len(examples) == 3
    for code in examples:
        result = executor.run(code, dry_run=True)
        assert result.ok, result.text
