"""A run whose output a later run has written over."""

TREES = "for x in range(3): place_object('tree', [x, 0, 0])"


def test_it_is_neither_reverted_nor_drawn_in_the_other_run_s_scene(project, tmp_path):
    project.configure("")
    for _ in range(2):
        assert project.run(TREES, "--out", project.scene).exit_code == 0
    before, refused = project.scene.read_bytes(), project.hybrid("revert", 1)
    assert refused.exit_code == 1 and "a later run replaced the file" in refused.stderr
    assert project.scene.read_bytes() == before
    drawn = project.hybrid("show", 1, "--picture", tmp_path / "a.png")
    assert "no longer holds what this run made" in drawn.stderr and not (tmp_path / "a.png").exists()
    assert project.hybrid("revert", 2).exit_code == 0 and project.objects() == {}
