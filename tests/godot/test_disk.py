"""The disk is shared with the user and with other programs."""


def test_a_script_with_an_error_does_not_replace_the_old_one(godot, executor):
    godot.expected_errors = ["Parse Error", "Parse error"]
    before = (godot.project / "actor.gd").read_bytes()
    result = executor.run("write_file('actor.gd', 'extends Node\\nfunc (', overwrite=True)")
    assert "actor.gd:2" in result.error.message
    assert (godot.project / "actor.gd").read_bytes() == before
