"""The loop as a library call."""

import asyncio
import contextlib
import functools
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

from hybrid.agent.cost import HOW_TO_GIVE_PRICES, known_prices
from hybrid.agent.loop import Budget, Loop
from hybrid.agent.providers import provider_for
from hybrid.agent.transcript import AgentResult
from hybrid.catalog.rules import Rule
from hybrid.dispatch.listener import Listener
from hybrid.executor import Executor
from hybrid.present.presenter import Presenter, usable_languages


class Agent:
    """Lets a model do tasks with an executor's tools. Each task is a new conversation.

    Args:
        model: "anthropic:NAME", or "openai:NAME" for any OpenAI-compatible endpoint.
        mode: How the tools are put before the model; see `Toolkit`.
        instructions: Text to add to the prompt.
        base_url: The API's address, if not the provider's own.
        max_turns: The most replies in one task.
        max_cost: US dollars. No request starts once a task has spent them.
        max_tokens: The longest reply.
        pins: Globs of tools whose definitions the model gets at the start, so that it need not read them.
        prices: "INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]]" in dollars for a million tokens, or the name of
            another model whose list prices apply. By default the model's own list prices.
        verbose: Whether to show the model's text, scripts and results as they come.

    Raises:
        ValueError: A setting is wrong, or there is no key.
    """

    def __init__(
        self,
        executor: Executor,
        model: str,
        mode: str = "hybrid",
        *,
        instructions: str = "",
        base_url: str | None = None,
        max_turns: int = Budget.turns,
        max_cost: float | None = None,
        max_tokens: int | None = None,
        verbose: bool = False,
        pins: Iterable[str] = (),
        prices: str | None = None,
    ) -> None:
        if not isinstance(executor, Executor):
            raise TypeError(f"Agent takes an Executor, not {type(executor).__name__}")
        for name, limit in {"max_turns": max_turns, "max_cost": max_cost, "max_tokens": max_tokens}.items():
            if limit is not None and not limit > 0:
                raise ValueError(f"{name} must be more than 0, not {limit!r}")
        usable_languages(mode)
        self._new_provider = functools.partial(provider_for, model, base_url=base_url, max_tokens=max_tokens)
        self._new_provider().check()
        self._prices = known_prices(model, prices)
        if max_cost is not None and not self._prices:
            raise ValueError(
                f"the price of {model} is unknown, so no cost budget can be kept. {HOW_TO_GIVE_PRICES}"
            )
        self._pins = Rule(pins, wide=False).globs
        self._executor, self._mode, self._instructions = executor, mode, instructions
        self._budget = Budget(max_turns, max_cost)
        self._verbose = verbose

    def run(self, task: str) -> AgentResult:
        """Do a task. A provider's failure is a result; Ctrl-C rolls the running script back and is raised."""
        loop = loop_for(self, task)
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:
            return self._run_beside(loop)
        return asyncio.run(loop.run())

    async def arun(self, task: str) -> AgentResult:
        """`run`, without blocking the event loop. Cancelling it rolls the running script back."""
        return await loop_for(self, task).run()

    def _loop(self, task: str, listeners: Sequence[Listener]) -> Loop:
        if not isinstance(task, str) or not task.strip():
            raise ValueError("the task is empty")
        if self._verbose:
            from hybrid.agent.display import Display

            listeners = [*listeners, Display()]
        presenter = Presenter(
            self._executor, self._mode, instructions=self._instructions, pins=self._pins, listeners=listeners
        )
        task = task.encode(errors="replace").decode()  # a terminal in another encoding
        return Loop(task, presenter, self._new_provider(), self._budget, self._prices)

    def _run_beside(self, loop: Loop) -> AgentResult:
        """This thread's event loop is busy with the caller, as in a notebook, so use another thread's."""
        events = asyncio.new_event_loop()
        task = events.create_task(loop.run())
        with contextlib.closing(events), ThreadPoolExecutor(1, "hybrid-agent") as pool:
            ending = pool.submit(events.run_until_complete, task)

            def wait_for_the_end() -> None:
                while not wait([ending], timeout=0.005).done:
                    if self._executor.is_on_main_thread:
                        self._executor.pump()

            try:
                wait_for_the_end()
            except KeyboardInterrupt:
                events.call_soon_threadsafe(task.cancel)
                wait_for_the_end()
                raise
            return ending.result()


def loop_for(agent: Agent, task: str, *listeners: Listener) -> Loop:
    """For the command, which needs the result also after Ctrl-C."""
    return agent._loop(task, listeners)  # noqa: SLF001
