"""Materials, lights, cameras and pictures."""

import numpy as np
import pytest

from hybrid import ToolError
from hybrid.editor import Editor
from tests.editor.helpers import pixels


def shot(ed, arguments="'top'"):
    result = ed.run(f"capture_view({arguments}, width=96, height=96)")
    assert result.ok, result.text
    (image,) = result.images
    return pixels(image.data)


def hue(pixel):
    return "rgb"[pixel.argmax()] if np.ptp(pixel) > 60 else "grey"


def test_materials(ed):
    id = ed.cube()
    made = ed.create_material("brass", "gold", 1, 0.2, "#110000", 0.5)
    assert list(made.values()) == ["brass", "#ffd700", 1, 0.2, "#110000", 0.5, False]
    ed.assign_material([id], "brass")
    ed.update_material("brass", color="lime", opacity=1)
    assert ed.list_materials().materials == [{**made, "color": "#00ff00", "opacity": 1}]
    assert hue(shot(ed)[48, 48]) == "g"
    ed.assign_material([id])
    assert hue(shot(ed)[48, 48]) == "grey"
    with pytest.raises(ToolError, match="not a colour"):
        ed.set_color([id], "reddish")


def test_a_light_keeps_every_argument_or_refuses_it(ed):
    id = ed.create_light([0, 5, 0], "spot", "red", 80, range=12, spot_angle=30, target=[0, 5, -1]).id
    light = {"kind": "spot", "color": "#ff0000", "intensity": 80, "range": 12, "spot_angle": 30}
    assert (ed.get_object(id).light, ed.get_object(id).rotation) == (light, [0, 0, 0])
    assert ed.update_light(id, intensity=0) == ed.get_object(id).light == {**light, "intensity": 0}
    for ignored in ({"kind": "directional", "range": 12}, {"spot_angle": 30}, {"target": [1, 0, 0]}):
        with pytest.raises(ToolError, match=r"has no|only a"):
            ed.create_light([0, 0, 0], **ignored)
    assert ed.find_objects().total == 1


def test_the_top_view_has_x_right_and_z_down(ed):
    for (x, z), color in {(-1, -1): "red", (1, -1): "lime", (-1, 1): "blue"}.items():
        ed.set_color([ed.cube(x, 0, z)], color)
    image = shot(ed)
    assert [hue(image[row, column]) for row, column in [(18, 18), (18, 78), (78, 18)]] == ["r", "g", "b"]


def test_nearer_things_hide_farther_ones_unless_hidden_or_translucent(ed):
    upper, lower = ed.cube(0, 3), ed.cube()
    ed.set_color([lower], "red")
    ed.set_color([upper], "blue")
    assert hue(shot(ed)[48, 48]) == "b"
    ed.update_material("#0000ff", opacity=0.5)
    assert min(shot(ed)[48, 48, ::2]) > 100
    ed.set_visible([upper], False)
    assert hue(shot(ed)[48, 48]) == "r"


def test_shadows_fall_away_from_the_sun(ed):
    ed.create_floor([0, 0, 0], [12, 12])
    ed.cube(scale=[2, 4, 2])
    assert ed.set_environment(sun_azimuth=90, sun_elevation=45).sun_azimuth == 90
    image = shot(ed).sum(axis=2)
    assert image[48, 24] < 0.8 * image[48, 72]
    assert np.ptp(image[20:76, 70:85]) < 6, "a flat floor in the sun must not shadow itself"


def test_lamps_light_what_is_near(ed):
    ed.create_floor([0, 0, 0], [12, 12])
    ed.set_environment(sun_color="black", ambient=0.02)
    ed.create_light([-3, 2, 0], color="red", range=4)
    ed.create_light([3, 2, 0], "spot", "blue")
    image = shot(ed)
    assert [hue(image[row, column]) for row, column in [(48, 26), (48, 70), (25, 70)]] == ["r", "b", "grey"]


def test_a_camera_inside_the_scene_sees_the_floor_pass_under_it(ed):
    ed.set_color([ed.create_floor([0, 0, 0], [100, 100]).id], "lime")
    ed.set_color([ed.cube(0, 0, -10, scale=3)], "red")
    ed.set_environment(sky="blue", horizon="blue")
    camera = ed.create_camera([0, 1.5, 0], [0, 1.5, -10], fov=90).id
    wide = shot(ed, f"camera={camera!r}")
    assert [hue(wide[row, 48]) for row in (5, 48, 94)] == ["b", "r", "g"]
    assert (pixels(ed.editor.picture(width=96, height=96)) == wide).all()
    assert ed.update_camera(camera, fov=10, far=50) == {"fov": 10, "near": 0.1, "far": 50}
    assert hue(shot(ed, f"camera={camera!r}")[5, 48]) == "r"
    ed.set_environment(fog=3)
    assert hue(shot(ed, f"camera={camera!r}")[5, 48]) == "b"


def test_focus_highlight_and_direction(ed):
    west, east = ed.cube(-30), ed.cube(30)
    red, green, blue = shot(ed, f"focus=[{east!r}], highlight=[{east!r}]")[48, 48]
    assert min(red, blue) > green + 50
    ed.set_color([west], "red")
    assert hue(shot(ed, "azimuth=-90, elevation=0")[48, 48]) == "r"
    with pytest.raises(ToolError, match="one way to aim"):
        ed.capture_view("top", azimuth=10)


def test_textures_are_drawn(rigged, open_editor):
    ed = open_editor(rigged)
    rug = f"'top', focus=[{ed.named('rug')!r}]"
    assert [hue(pixel) for pixel in shot(ed, rug)[48, [20, 76]]] == ["r", "b"]
    ed.update_material("cloth", color="blue")
    assert [hue(pixel) for pixel in shot(ed, rug)[48, [20, 76]]] == ["grey", "b"]
    with pytest.raises(ToolError, match="no texture coordinates"):
        ed.assign_material([ed.cube()], "cloth")


def test_an_empty_scene_is_all_sky():
    image = pixels(Editor().picture(width=40, height=20))
    assert image.shape == (20, 40, 3) and hue(image[0, 0]) == "b"
