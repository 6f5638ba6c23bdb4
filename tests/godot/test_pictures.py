"""Captures, and pictures of changes, in a Godot that draws on a virtual screen."""

import io
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import PIL.Image
import pytest

from hybrid import AttachedEditor, Executor, FileChange, History, Listener, Registry, RunContext
from hybrid.sources.attach.godot.looking.comparison import draw_files
from tests.godot.editors import GodotEditor, files_of, find_godot, make_project
from tests.pictures import ADDED, CHANGED, REMOVED, area, centre, halves, marks, pixels, where
from tests.support import ROOT, require

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it draws on a virtual screen")

RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)
YELLOW, CYAN, MAGENTA = (1, 1, 0), (0, 1, 1), (1, 0, 1)
FIELD, FLAT = "open_scene('res://field.tscn')\n", "open_scene('res://flat.tscn')\n"


def sheet(first="red", second="blue"):
    image = PIL.Image.new("RGB", (32, 16), first)
    image.paste(second, (16, 0, 32, 16))
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.fixture(scope="module")
def _lasting_editor(tmp_path_factory):
    require(find_godot() and shutil.which("xvfb-run"), "Godot with Xvfb")
    project = make_project(tmp_path_factory.mktemp("pictures"))
    shutil.copytree(Path(__file__).parent / "scenery", project, dirs_exist_ok=True)
    (project / "sheet.png").write_bytes(sheet())
    editor = GodotEditor(project, display=True).start()
    yield editor
    editor.kill()


@pytest.fixture
def look(executor):
    """Runs a script without keeping its changes, and gives its result and its last picture."""

    def look(code, **options):
        result = executor.run(code, dry_run=True, **options)
        assert result.ok, result.text
        return result, pixels(result.images[-1])

    return look


@pytest.fixture
def draw(godot):
    """Draws changed files, as a report does."""
    source, drawn = AttachedEditor(godot.project, stall_seconds=120), {}

    def draw(*files):
        def work(context: RunContext) -> None:
            drawn.update(draw_files(source._link, files, context))

        result = executor.plan_work(work).perform()
        assert result.ok, result.text
        return drawn

    (registry := Registry()).add_source(source)
    with Executor(registry) as executor:
        yield draw
    registry.close()


def shown_at(capture, pixel):
    return np.array(capture["origin"]) + pixel @ np.array([capture["right"], capture["down"]])


def edited(godot, name, old, new):
    before = (godot.project / name).read_bytes()
    assert old in before
    return FileChange(f"res://{name}", before, before.replace(old, new))


@pytest.mark.parametrize("aim", ["focus=['Box', 'Camera']", "'top', ['Box']", "'player'", "camera='Camera'"])
def test_a_pixel_of_a_3d_capture_leads_back_to_what_it_shows(look, aim):
    result, image = look(f"{FIELD}create_node('DirectionalLight3D'); capture_view({aim})")
    capture = result.value
    point = shown_at(capture, centre(image, RED))
    ray = point - capture["eye"] if capture["eye"] else np.array([0, -1, 0])
    assert np.linalg.norm(np.cross(ray, np.array([3, 0.5, 2]) - point)) / np.linalg.norm(ray) < 0.25
    assert "Pixel (x, y) of the 1024 by 576 picture shows" in result.text


def test_a_2d_level_looks_as_it_does_to_its_player(look):
    result, image = look(f"{FLAT}capture_view('player')")
    assert np.allclose(shown_at(result.value, centre(image, RED)), [3000, 1500], atol=1)
    assert np.allclose(shown_at(result.value, np.array([1024, 288])), [3100, 1500], atol=1)
    near_hero = np.zeros(image.shape[:2], bool)
    x, y = centre(image, RED).astype(int)
    near_hero[y - 17 : y + 17, x - 17 : x + 17] = True
    assert np.ptp(image[~near_hero]) <= 1  # no shape, ray, marker or camera frame


def test_a_grid_lies_on_the_world_s_round_numbers(look, executor):
    result, image = look(f"{FLAT}capture_view(grid=1000)")
    columns = np.flatnonzero(image[200, :, 0] > image[200, :, 1] + 100)
    lines = [shown_at(result.value, np.array([column, 0]))[0] for column in columns]
    assert np.allclose(lines, [0, 1000, 2000, 3000, 4000], atol=6)
    assert 'view="top"' in executor.run(f"{FIELD}capture_view(grid=1)").error.message


def test_the_interface_is_drawn_over_a_3d_scene_by_itself_and_close_up(look):
    assert np.allclose(centre(look(f"{FIELD}capture_view()")[1], CYAN), [980, 22], atol=2)
    assert area(look(f"{FIELD}capture_view(ui=False)")[1], CYAN) == 0
    result, image = look(f"{FIELD}capture_view(focus=['Hud'])")
    assert area(image, CYAN) > 400_000 and result.value["space"] == "screen"
    menu = "create_scene('res://menu.tscn', 'CanvasLayer')\n"
    menu += "create_node('ColorRect', properties={'color': '#00ff00', 'size': [576, 324]}); capture_view()"
    assert np.allclose(centre(look(menu)[1], GREEN), [256, 144], atol=1)


def test_a_control_has_the_project_s_theme_and_not_the_editor_s(look):
    code = (
        "create_scene('res://panel.tscn', 'Panel'); set_properties('.', {'size': [99, 99]}); capture_view()"
    )
    background, panel = 0.3, 0.1  # the default theme's panel lets two fifths through
    assert np.allclose(look(code)[1][288, 512] / 255, 0.4 * background + 0.6 * panel, atol=0.01)


@pytest.mark.parametrize("type", ["GPUParticles2D", "CPUParticles2D", "GPUParticles3D", "CPUParticles3D"])
def test_particles_are_drawn_whole(look, type):
    speed = 300 if "2D" in type else 12
    rules = {"initial_velocity_min": speed, "initial_velocity_max": speed, "spread": 60, "color": "#00ff00"}
    material = {"type": "StandardMaterial3D", "albedo_color": "#00ff00", "shading_mode": 0}
    values = {"process_material": {"type": "ParticleProcessMaterial", **rules}} if "GPU" in type else rules
    if "3D" in type:
        mesh = {"type": "BoxMesh", "size": [0.3] * 3, "material": material}
        values |= {"draw_pass_1" if "GPU" in type else "mesh": mesh}
    code = f"create_scene('res://spray.tscn', 'Node{type[-2:]}')\n"
    _, image = look(f"{code}create_node('{type}', properties={values | {'amount': 400}}); capture_view()")
    rows, columns = np.nonzero(where(image, GREEN))
    assert rows.min() > 0 and rows.max() < 575 and columns.min() > 0 and columns.max() < 1023
    assert np.ptp(rows) > 300


def test_one_moment_of_an_animation_is_drawn_and_the_scene_stays_as_it_was(godot, executor):
    assert executor.run(FIELD).ok
    saved, on_disk = godot.saved(), files_of(godot.project)
    posed = "for t in (0, 1): capture_view(focus=['Box'], animation='turn_blue', time=t)"
    result = executor.run(f"{posed}\ncapture_view(focus=['Box'])")
    assert [area(pixels(each), BLUE) > 50_000 for each in result.images] == [False, True, False]
    assert godot.user("return load('res://paint.tres').albedo_color == Color.RED")
    assert godot.user("return root.get_parent().get_child_count(true)") == 1
    godot.assert_saves_as(saved)
    assert files_of(godot.project) == on_disk
    assert "Did you mean 'turn_blue'?" in executor.run("capture_view(animation='turn_blu')").error.message


def test_a_tool_script_draws_but_does_not_start_again(godot, run, look):
    run(FLAT)
    readied = godot.user("return root.get_node('Ring').readied")
    result, image = look("capture_view(focus=['Ring'])")
    assert area(image, MAGENTA) * result.value["right"][0] ** 2 == pytest.approx(np.pi * 50**2, rel=0.05)
    assert godot.user("return root.get_node('Ring').readied") == readied


def test_it_says_what_the_renderer_cannot_show(look):
    assert "cannot draw" not in look(f"{FIELD}capture_view()")[0].text
    result, _ = look(f"{FIELD}create_node('Decal'); capture_view()")
    assert "lacks what the Compatibility renderer cannot draw: decals." in result.text


def test_the_game_takes_up_the_renderer_that_the_script_has_chosen(executor):
    code = 'set_project_settings({"rendering/renderer/rendering_method": "mobile"})\n'
    code += 'start_game("res://flat.tscn", window=True)'
    with mock.patch.object(subprocess, "Popen", wraps=subprocess.Popen) as started:
        result = executor.run(code, dry_run=True)
    assert result.ok, result.text
    assert "--rendering-method mobile" in " ".join(map(str, started.call_args.args[0]))


def test_a_translucent_polygon_is_drawn_once(look):
    result, _ = look("""
create_scene("res://veil.tscn", "Node2D")
create_node("ColorRect", properties={"size": [900, 900], "color": "white"})
create_node("Polygon2D", properties={"color": [1, 0, 0, 0.5], "polygon": [[0, 0], [900, 0], [0, 900]]})
capture_view("player")""")
    picture = PIL.Image.open(io.BytesIO(result.images[0].data))
    assert picture.getpixel((50, 50)) == pytest.approx((255, 128, 128), abs=2)


def test_the_manual_s_capture_runs(look):
    page = (ROOT / "docs" / "pictures.md").read_text(encoding="utf-8")
    (code,) = (
        code for code in re.findall(r"```python godot\n(.*?)```", page, re.S) if "capture_view" in code
    )
    result, _ = look(FIELD + code)
    assert len(result.images) == 3


def test_c_sharp_gets_the_same_capture(executor):
    code = 'OpenScene("res://flat.tscn"); var c = CaptureView(view: "player"); return c.Right[0] * c.Width;'
    result = executor.run(code, language="csharp")
    assert result.value == pytest.approx(576, abs=0.1), result.text
    assert area(pixels(result.images[0]), RED) > 500


def test_a_changed_material_and_instance_are_shown_in_the_scenes_that_use_them(godot, draw):
    paint = edited(godot, "paint.tres", b"Color(1, 0, 0, 1)", b"Color(0, 0, 1, 1)")
    coin = edited(godot, "coin.tscn", b"Color(1, 1, 0, 1)", b"Color(0, 1, 0, 1)")
    on_disk = files_of(godot.project)
    pictures = draw(paint, coin)
    assert list(pictures) == ["res://coin.tscn", "res://field.tscn"]
    before, after = halves(pictures["res://field.tscn"])
    assert min(area(before, RED), area(after, BLUE)) > 1000 and area(after, RED) == area(before, BLUE) == 0
    assert min(area(before, YELLOW), area(after, GREEN)) > 150
    assert marks(after) == {CHANGED}
    assert godot.user("return load('res://paint.tres').albedo_color == Color.RED")
    assert files_of(godot.project) == on_disk
    assert not list((godot.project / ".hybrid").glob("pictures-*"))


def test_a_changed_texture_is_shown_where_it_is_used(draw):
    (picture,) = draw(FileChange("sheet.png", sheet("lime"), sheet())).values()
    before, after = halves(picture)
    assert min(area(before, GREEN), area(after, RED)) > 600


def test_new_and_deleted_scenes_are_drawn_and_a_damaged_one_does_not_stop_the_others(godot, draw):
    godot.expected_errors = ["Parse Error"]
    coin = (godot.project / "coin.tscn").read_bytes()
    windows = b"\xef\xbb\xbf" + coin.replace(b"\n", b"\r\n")
    broken = FileChange("broken.tscn", None, b"[gd_scene format=3]\n[node")
    pictures = draw(broken, FileChange("new.tscn", None, windows), FileChange("old.tscn", coin, None))
    sizes = {name: [area(half, YELLOW) > 5000 for half in halves(each)] for name, each in pictures.items()}
    assert sizes == {"res://new.tscn": [False, True], "res://old.tscn": [True, False]}


def test_no_script_runs_for_the_picture_of_a_change(godot, draw):
    readied = godot.user("return load('res://ring.gd').readied")
    source = b'@tool\nextends Node\nstatic func _static_init():\n\tEngine.set_meta(\\"ran\\", true)\n'
    script = b'[sub_resource type="GDScript" id="own"]\nscript/source = "%s"\n\n[node name="Flat"' % source
    flat = edited(godot, "flat.tscn", b'[node name="Flat"', script)
    (picture,) = draw(FileChange(flat.path, flat.before, flat.after.replace(b"= 50.0", b"= 60.0"))).values()
    assert marks(halves(picture)[1]) == {CHANGED}
    assert godot.user("return [load('res://ring.gd').readied, Engine.has_meta('ran')]") == [readied, False]


def test_a_review_shows_each_changed_scene_close_up(godot, attach):
    class Looking(Listener):
        def run_pending(self, run):
            self.pictures = run.pictures()

    code = f"{FIELD}delete_nodes(['Coin'])\n{FLAT}set_tile_cells('Tiles', [[200, 10], [201, 10]], 0, [1, 0])"
    attach(godot, listeners=[seen := Looking()], review=lambda _: False).run(code)
    assert list(seen.pictures) == ["res://field.tscn", "res://flat.tscn"]
    before, after = halves(seen.pictures["res://field.tscn"])
    assert area(before, YELLOW) > 500 and area(after, YELLOW) == 0
    assert marks(before) == marks(after) == {REMOVED}
    before, after = halves(seen.pictures["res://flat.tscn"])
    assert area(after, BLUE) > 2000 and area(before, BLUE) == 0 and marks(after) == {ADDED}


def test_a_run_is_drawn_after_a_restart_and_after_later_work(godot, attach):
    history = History(godot.project / ".hybrid" / "history.sqlite3")
    executor = attach(godot, listeners=[history])
    for color in ("#00ff00", "#0000ff"):
        assert executor.run(f"{FIELD}set_properties('Hud/Badge', {{'color': '{color}'}}); save_scene()").ok
    godot.expected_errors = ["VK_KHR_surface", "err != OK"]  # as it starts, Godot looks for Vulkan
    godot.expected_errors.append("Unreferenced static string")  # as its screen is taken away
    godot.kill()
    godot.start()
    (picture,) = history.pictures(1, attach(godot).registry).values()
    history.close()
    before, after = halves(picture)
    assert min(area(before, CYAN), area(after, GREEN)) > 10_000 and area(after, BLUE) == 0
