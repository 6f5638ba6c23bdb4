"""The loop as a library call."""

import asyncio
import contextlib
import copy
from concurrent.futures import ThreadPoolExecutor, wait

from hybrid.agent.cost import Usage, cost_of
from hybrid.agent.loop import Budget, Loop, Observer
from hybrid.agent.presenter import usable_languages
from hybrid.agent.providers import provider_for
from hybrid.agent.toolkit import Toolkit
from hybrid.agent.transcript import AgentResult
from hybrid.executor import Executor, session_of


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
    ) -> None:
        if not isinstance(executor, Executor):
            raise TypeError(f"Agent takes an Executor, not {type(executor).__name__}")
        for name, limit in {"max_turns": max_turns, "max_cost": max_cost, "max_tokens": max_tokens}.items():
            if limit is not None and not limit > 0:
                raise ValueError(f"{name} must be more than 0, not {limit!r}")
        usable_languages(mode)
        self._provider = provider_for(model, base_url=base_url, max_tokens=max_tokens)
        self._provider.check()
        if max_cost is not None and cost_of(Usage(), model) is None:
            raise ValueError(f"the price of {model} is unknown, so a cost budget cannot be kept")
        self._executor, self._mode, self._instructions = executor, mode, instructions
        self._budget = Budget(max_turns, max_cost)
        self._verbose = verbose

    def run(self, task: str) -> AgentResult:
        """Do a task. A provider's failure is a result; Ctrl-C rolls the running script back and is raised."""
        loop = self._loop(task)
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:
            return self._run_beside(loop)
        return asyncio.run(loop.run())

    async def arun(self, task: str) -> AgentResult:
        """`run`, without blocking the event loop. Cancelling it rolls the running script back."""
        return await self._loop(task).run()

    def _loop(self, task: str, observer: Observer | None = None) -> Loop:
        if not isinstance(task, str) or not task.strip():
            raise ValueError("the task is empty")
        if observer is None and self._verbose:
            from hybrid.agent.display import Display

            observer = Display()
        toolkit = Toolkit(self._executor, self._mode, instructions=self._instructions)
        task = task.encode(errors="replace").decode()  # a terminal in another encoding
        return Loop(task, toolkit, copy.copy(self._provider), self._budget, observer or Observer())

    def _run_beside(self, loop: Loop) -> AgentResult:
        """This thread's event loop is busy with the caller, as in a notebook, so use another thread's."""
        main_thread = session_of(self._executor).shared.main_thread
        events = asyncio.new_event_loop()
        task = events.create_task(loop.run())
        with contextlib.closing(events), ThreadPoolExecutor(1, "hybrid-agent") as pool:
            ending = pool.submit(events.run_until_complete, task)

            def wait_for_the_end() -> None:
                while not wait([ending], timeout=0.005).done:
                    if main_thread.is_current:
                        self._executor.pump()

            try:
                wait_for_the_end()
            except KeyboardInterrupt:
                events.call_soon_threadsafe(task.cancel)
                wait_for_the_end()
                raise
            return ending.result()
