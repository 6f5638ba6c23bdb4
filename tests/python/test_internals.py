"""What the sandbox relies on beyond the documented interfaces of CPython and RestrictedPython."""

import ast
import asyncio
import copy
import threading
import typing
from fractions import Fraction

import pytest

from hybrid.python import internals
from hybrid.python.errors import RejectedError
from hybrid.python.syntax.policy import Policy
from tests.world import WAIT


def test_the_attributes_that_lead_to_frames_and_code_are_known():
    assert {"gi_frame", "cr_frame", "ag_frame", "tb_frame", "f_globals", "f_back", "gi_code"} <= (
        internals.INTERPRETER_ATTRIBUTES
    )


def test_syntax_that_nobody_has_vetted_is_refused():
    class Novelty(ast.stmt):
        pass

    with pytest.raises(RejectedError) as rejection:
        Policy().visit(Novelty(lineno=3))
    assert (rejection.value.failure.kind, rejection.value.failure.line) == ("policy", 3)


def test_frames_and_aliases():
    assert (lambda: internals.frame_above(1))().f_code is test_frames_and_aliases.__code__
    assert isinstance(typing.List[int], internals.TYPING_ALIAS)  # noqa: UP006


def test_containers_show_what_they_hold():
    row = [0.5]
    assert internals.held_by(row, "text", 1) == row
    assert all(row in internals.held_by(outer) for outer in ([row], (row,), {"row": row}))


def test_the_scanner_makes_objects_with_the_hook():
    assert internals.json_scanner(sorted)('[{"b": 1, "a": 2}]', 0) == ([["a", "b"]], 18)


def test_another_thread_can_be_seen_and_interrupted():
    spinning, caught = threading.Event(), []

    def spin():
        try:
            while True:
                spinning.set()
        except InterruptedError as error:
            caught.append(error)

    thread = threading.Thread(target=spin, daemon=True)
    thread.start()
    spinning.wait(WAIT)
    assert internals.frame_of(thread.ident) is not None
    internals.raise_in(thread.ident, InterruptedError)
    thread.join(WAIT)
    assert caught


def test_the_second_copy_module_rebuilds_through_the_hook_and_the_first_does_not():
    module = internals.copy_module_with(lambda usual, *arguments: ("rebuilt", usual(*arguments)))
    assert module.deepcopy([range(2), Fraction(1), ValueError()])[2][0] == "rebuilt"
    assert isinstance(copy.deepcopy(ValueError()), ValueError)


def test_a_running_loop_can_be_set_aside():
    async def main():
        loop, task, called = asyncio.get_running_loop(), asyncio.current_task(), []
        with internals.running(None):
            assert internals.running_loop() is None
            assert asyncio.run(asyncio.sleep(0, "inner")) == "inner"
        assert (internals.running_loop(), asyncio.current_task()) == (loop, task)
        internals.run_callback(asyncio.Handle(called.append, [1], loop))
        return called

    assert asyncio.run(main()) == [1]
