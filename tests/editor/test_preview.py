"""The picture of a scene before and after a change."""

from tests.pictures import ADDED, CHANGED, REMOVED, area, halves, marks, share

RED, BLUE, YELLOW = (1, 0, 0), (0, 0, 1), (1, 1, 0)


def ground(ed):
    ed.set_color([ed.cube(0, -1, 0, scale=[200, 1, 200])], "#808080")


def colored(ed, color, *position, **options):
    ed.set_color([id := ed.cube(*position, **options)], color)
    return id


def test_a_coin_on_a_large_ground_is_shown_close_and_marked_on_both_sides(ed):
    ground(ed)
    coin = colored(ed, "#ffff00", 70, 0, -60, scale=[0.4, 0.4, 0.4])
    marker = ed.editor.snapshot()
    ed.delete_objects([coin])
    before, after = halves(ed.editor.preview(marker))
    assert area(before, YELLOW) > 600 and area(after, YELLOW) == 0
    assert marks(before) == marks(after) == {REMOVED}


def test_a_recoloured_box_has_its_true_colours_and_so_does_one_whose_material_changed(ed):
    ground(ed)
    box = colored(ed, "#ff0000")
    ed.create_material("paint", color="#ff0000")
    ed.assign_material([ed.cube(60, 0, 60)], "paint")
    for change in (
        lambda: ed.set_color([box], "#0000ff"),
        lambda: ed.update_material("paint", color="#0000ff"),
    ):
        marker = ed.editor.snapshot()
        change()
        before, after = halves(ed.editor.preview(marker))
        assert min(area(before, RED), area(after, BLUE)) > 2000
        assert max(area(before, BLUE), area(after, RED)) < 20
        assert marks(after) == {CHANGED}


def test_changes_far_apart_get_a_close_up_each(ed):
    ground(ed)
    coin = colored(ed, "#ffff00", -90, 0, -90)
    marker = ed.editor.snapshot()
    ed.delete_objects([coin])
    colored(ed, "#0000ff", 90, 0, 90)
    before, after = halves(ed.editor.preview(marker))
    assert min(area(before, YELLOW), area(after, BLUE)) > 600
    assert marks(after) == {ADDED, REMOVED}


def test_a_change_inside_a_house_is_shown_through_its_wall(ed):
    colored(ed, "#808080", 0, -1, 0, scale=[8, 6, 8])
    marker = ed.editor.snapshot()
    colored(ed, "#0000ff")
    assert area(halves(ed.editor.preview(marker))[1], BLUE) > 2000


def test_a_group_that_moves_marks_what_it_carries(ed):
    group = ed.create_group("moved", [ed.cube()]).id
    marker = ed.editor.snapshot()
    ed.move_objects([group], [0, 0, 2])
    before, after = halves(ed.editor.preview(marker))
    assert marks(before) == marks(after) == {CHANGED}
    assert share(before, after) > 0.02
