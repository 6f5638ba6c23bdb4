"""What tools and listeners are told of a run, and the limits on its time."""

import threading
from concurrent.futures import Future

import pytest

from hybrid import Image, Limits, Listener, RunContext


class Diary(Listener):
    def __init__(self):
        self.events = []

    def run_started(self, run):
        self.events.append(f"started {run.language}")

    def call_started(self, run, call):
        self.events.append(f"calling {call.tool}")

    def call_ended(self, run, call):
        self.events.append(f"called {call.tool}: {call.result}")

    def progress(self, run, message):
        self.events.append(message)

    def run_pending(self, run):
        self.events.append("pending")

    def run_ended(self, run, result):
        self.events.append(f"ended {result.ok}")


class Faulty(Listener):
    def call_started(self, run, call):
        raise OSError("the disk is full")


def test_listeners_hear_everything_in_order_and_cannot_fail_a_run(make_executor, world, caplog):
    @world.registry.tool(effect="read")
    def bake(context: RunContext, quality: int = 1) -> int:
        context.progress("half"), context.note("It took a while."), context.show(Image(b"1"))
        return quality

    assert list(world.registry["bake"].input_schema["properties"]) == ["quality"]
    executor = make_executor(listeners=[Faulty(), diary := Diary()], deny="place")
    result = executor.run("bake(3)\ntry: place('a')\nexcept ToolError: pass")
    assert diary.events == [
        *(
            "started python",
            "calling bake",
            "half",
            "called bake: 3",
            "called place: None",
            "pending",
            "ended True",
        )
    ]
    assert result.text.endswith("It took a while.") and result.images == [Image(b"1")]
    assert result.calls[0].seconds > 0 == result.calls[1].seconds and "the disk is full" in caplog.text


def test_a_single_call_can_give_its_picture(make_executor):
    assert make_executor().run_tool("picture").images == [Image(b"\x89PNG fake")]
    assert make_executor().run_tool("delete", {"id": "x"}).error.kind == "tool"


@pytest.mark.parametrize(
    ("waits", "listed"), [(lambda run: run.wait(Future()), 1), (lambda run: run.sleep(99), 0)]
)
def test_a_stop_ends_a_tools_wait(make_executor, world, waits, listed):
    world.registry.add_schema({"name": "slow"}, lambda _, run: waits(run), takes_context=True)
    result = make_executor(limits=Limits(seconds=0.2)).run("place('a'); slow()")
    assert (result.error.kind, len(result.not_undone), world.objects) == ("limit", listed, {})


def test_a_script_may_take_long_while_its_calls_are_answered(make_executor, world):
    @world.registry.tool(effect="read")
    def work(context: RunContext, steps: int, reports: bool = True) -> None:
        for _ in range(steps):
            context.sleep(0.1)
            if reports:
                context.progress("still here")

    executor = make_executor(limits=Limits(seconds=100, script_seconds=1, call_seconds=1))
    assert executor.run("for i in range(12): work(1)\nwork(12)").ok
    assert "1 s outside its tool calls" in executor.run("work(1)\nwhile True: pass").error.message
    hung = executor.run("work(1)\nwork(900, reports=False)").error
    assert (hung.message, hung.line) == ("work gave no answer for more than 1 s.", 2)


def test_the_arguments_that_the_journal_keeps_are_bounded(make_executor):
    result = make_executor(limits=Limits(memory_mb=20)).run("for i in range(99): find('x' * 1_000_000)")
    assert result.error.kind == "limit" and len(result.calls) <= 21


def test_waiting_runs_get_their_turns_in_order(make_executor, world):
    executor = make_executor()
    threads = [
        threading.Thread(target=executor.run, args=[code]) for code in ("hang()", "echo(1)", "echo(2)")
    ]
    for number, thread in enumerate(threads, 1):
        thread.start()
        while len(executor._session.one_run_at_a_time._queue) < number:
            thread.join(0.01)
    world.release.set()
    for thread in threads:
        thread.join()
    assert world.received == [1, 2]
