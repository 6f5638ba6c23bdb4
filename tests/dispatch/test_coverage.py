"""Which transaction covers which call, and what a run says when they do not all agree."""

import pytest

from hybrid import Editor, Registry, Source
from hybrid.catalog.errors import PartlyDoneError
from tests.world import World


class Foreign(Source):
    def __init__(self, handler, name="paint"):
        self.own = Registry()
        self.own.add_schema({"name": name}, handler, effect="undoable", group="far")

    def list_tools(self):
        return list(self.own)


def fail(*_):
    raise OSError("no")


def test_the_editors_transaction_does_not_cover_a_sources_tools(make_executor):
    painted, editor = [], Editor()
    editor.registry.add_source(Foreign(painted.append))
    editor.registry.add_source(Foreign(painted.append, "place_object"))
    executor = make_executor(editor.registry)
    for call in ("paint()", "far_place_object()"):
        assert executor.run(call, dry_run=True).error.kind == "denied"
    assert painted == []
    result = executor.run("place_object('cube', [0, 0, 0]); paint(); 1 / 0")
    assert ([call.tool for call in result.not_undone], bool(editor.changes())) == (["paint"], False)


def test_after_one_commit_fails_each_call_is_reported_as_it_is(make_executor):
    registry, first, second = Registry(), World(), World()
    for name, world in {"first": first, "second": second}.items():
        registry.tool(world.place, name=name, effect="undoable")
        registry.add_transaction(world, covers=name)
    first.commit = fail
    result = make_executor(registry).run("first('a'); second('b')")
    assert (first.objects, len(second.objects), result.rolled_back) == ({}, 1, False)
    assert [call.tool for call in result.not_undone] == ["second"]
    assert "Rolled back only these calls: first." in result.text


def test_a_transaction_with_covers_begins_at_the_first_call_that_it_covers(make_executor):
    registry, world = Registry(), World()
    registry.tool(world.place, effect="undoable"), registry.tool(world.find, effect="read")
    registry.add_transaction(world, covers=["*"])
    executor = make_executor(registry)
    assert executor.run("find()").ok and world.hooks == []
    assert executor.run("find(); place('a'); place('b')").ok and world.hooks == ["begin", "commit"]
    world.begin = fail
    result = executor.run("try: place('c')\nexcept ToolError: pass")
    assert (result.error.kind, len(world.objects)) == ("host", 2)


def test_a_call_that_fails_halfway_gets_one_true_statement(make_executor):
    def halfway(_):
        raise PartlyDoneError("step 3 failed")

    registry = Registry()
    registry.add_source(Foreign(halfway))
    result = make_executor(registry).run("paint()")
    assert not result.rolled_back
    assert result.text.endswith(
        "1 failed: paint]\npaint failed, but what it had done by then remains, if anything."
    )


def test_a_source_must_derive_from_source():
    with pytest.raises(TypeError, match=r"must derive from hybrid\.Source"):
        Registry().add_source(World())
