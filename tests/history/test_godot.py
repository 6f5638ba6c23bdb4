"""Review and revert on the page, with a real Godot that can draw."""

import shutil
import sys

import pytest
from playwright.sync_api import expect

from tests.godot.editors import GodotEditor, changed_files, files_of, find_godot, make_project
from tests.history.conftest import Project, button, eventually
from tests.support import require

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Godot draws on a virtual screen")

FEATURE = {
    "python": """
open_scene("res://crate.tscn")
set_properties("Box", {"position": [0, 2, 0]})
save_scene()
open_scene("res://level.tscn")
create_node("CSGBox3D", name="Pillar", properties={"size": [2, 9, 2]})
delete_nodes(["Grid"])
edit_file("res://actor.gd", "health := 10", "health := 25")
set_project_settings({"physics/3d/default_gravity": 20})
save_scene()
""",
    "csharp": """
OpenScene("res://crate.tscn");
SetProperties("Box", new { position = new[] { 0, 2, 0 } });
SaveScene();
OpenScene("res://level.tscn");
CreateNode("CSGBox3D", name: "Pillar", properties: new { size = new[] { 2, 9, 2 } });
DeleteNodes(["Grid"]);
EditFile("res://actor.gd", "health := 10", "health := 25");
SetProjectSettings(new Dictionary<string, object> { ["physics/3d/default_gravity"] = 20 });
SaveScene();
""",
}
TOUCHED = ["actor.gd", "crate.tscn", "level.tscn", "project.godot"]


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """A project that is open in Godot, and whose scenes Godot has saved."""
    require(find_godot() and shutil.which("xvfb-run"), "Godot with Xvfb")
    (folder := tmp_path_factory.mktemp("review") / "game").mkdir()
    project = Project(make_project(folder))
    project.scene.unlink()
    project.configure('attach = "."\nstall-seconds = 100\ntests = ".hybrid-tests"')
    project.godot = GodotEditor(folder, display=True).start()
    for scene in ("crate", "level") * 2:  # the second save adds the ids that the first gave
        project.godot.user(f'EditorInterface.open_scene_from_path("res://{scene}.tscn")')
        project.godot.saved()
    project.godot.user("ProjectSettings.save()")
    yield project
    project.godot.kill()
    project.store.close()


def expect_feature(page):
    expect(page.locator(".contents button")).to_have_text(["2 scenes", "1 file", "1 setting"])
    crate, level = (page.locator(".changes", has_text=f"res://{name}.tscn") for name in ("crate", "level"))
    expect(crate.locator("dd")).to_have_text("[0, 0.5, 0]→[0, 2, 0]")
    expect(level.locator("li.added b")).to_have_text("Pillar")
    expect(level.locator("li.removed b")).to_have_text("Grid")
    expect(page.locator(".changes", has_text="Settings").locator("ins")).to_have_text("20")
    expect(page.locator(".file li.added")).to_contain_text("health := 25")
    for scene in (crate, level):
        expect(scene.get_by_alt_text("before and after")).to_be_visible()


@pytest.mark.parametrize("language", FEATURE)
def test_one_question_decides_a_whole_feature_and_revert_takes_it_back(game, page, language):
    before = files_of(game.folder)
    with game.reviewing() as link, game.serving("--review", "--mode", language) as model:
        page.goto(link)
        for choice, changed in (("Refuse", []), ("Approve", TOUCHED)):
            result = model.start(FEATURE[language], language)
            page.locator(".item.waiting").click(timeout=120_000)
            expect(page.locator(".decision")).to_contain_text("Keep this script's changes?")
            expect_feature(page)
            button(page, choice).click()
            assert ("Rolled back" in result.result(60)) == (choice == "Refuse")
            assert changed_files(game.folder, before) == changed
    game.godot.kill()
    game.godot.start()
    with game.reviewing() as link:
        page.goto(link)
        expect_feature(page)
        button(page, "Revert").click()
        button(page.get_by_role("dialog"), "Revert").click()
        expect(page.get_by_text("This took back the changes")).to_be_visible()
        expect(page.get_by_alt_text("before and after").first).to_be_visible()  # drawn from the record
    assert changed_files(game.folder, before) == []


def test_after_a_refusal_the_page_says_that_what_the_user_saved_meanwhile_is_still_on_disk(game, page):
    game.godot.user('EditorInterface.open_scene_from_path("res://level.tscn")')
    with game.reviewing() as link, game.serving("--review") as model:
        page.goto(link)
        result = model.start('delete_nodes(["Grid"])')
        page.locator(".item.waiting").click()
        assert '"Grid"' not in game.godot.saved()
        button(page, "Refuse").click()
        assert "Rolled back" in result.result(60)
        expect(page.locator(".notice.warning", has_text="level.tscn")).to_contain_text(
            "file keeps those changes"
        )
        assert '"Grid"' in game.godot.saved()


def test_the_page_shows_the_film_of_a_play_and_saves_the_play_as_a_test(game, page):
    played = game.run("""
create_node("Node3D", name="Marker")
start_game("res://crate.tscn", window=True)
record_game(width=160)
assert step_game(8).frame == 8
""")
    assert played.exit_code == 0, played.output
    with game.reviewing() as link:
        page.goto(link)
        expect(page.get_by_alt_text("A film of the game")).to_have_js_property("naturalWidth", 160)
        button(page, "Save as a test").click()
        page.get_by_label("Name").fill("steps")
        button(page.get_by_role("dialog"), "Save").click()
        expect(page.locator("#toast")).to_contain_text("test_steps.py", timeout=120_000)
    saved = (game.folder / ".hybrid-tests" / "test_steps.py").read_text("utf-8")
    assert "step_game(8)" in saved and "Marker" not in saved


def test_a_second_agent_waits_in_sight_and_a_dead_editor_withdraws_its_question(game, page):
    with (
        game.reviewing() as link,
        game.serving("--review") as one,
        game.serving("--review", "--timeout", 3) as two,
    ):
        page.goto(link)
        first = one.start('# First\ncreate_node("Node3D", name="A")')
        page.locator(".item.waiting").click()
        second = two.start('# Second\ncreate_node("Node3D", name="B")')
        expect(page.locator(".item.running", has_text="Second")).to_contain_text("busy with another client")
        eventually(lambda: any("Running for 5 s" in message for message in two.heard))  # past its time limit
        button(page, "Approve").click()
        assert "Error" not in first.result(60)
        page.locator(".item.waiting", has_text="Second").click()
        game.godot.kill()
        expect(page.locator(".decision")).to_contain_text("withdrawn. The connection to Godot")
        assert "was lost" in second.result(60)
