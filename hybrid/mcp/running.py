"""One script on its way through the gateway, with its progress, its questions and its cancellation.

The run is a task of its own, because it may outlive a request: it must roll back after a cancellation, and
in the current protocol a question ends the request and the answer comes with a new one.
"""

import asyncio
import time
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, NamedTuple

from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from hybrid.catalog.context import RunContext
from hybrid.dispatch.job import Job
from hybrid.dispatch.listener import Listener
from hybrid.dispatch.questions import Answer, Question
from hybrid.dispatch.result import RunResult
from hybrid.dispatch.run import CANCELLED
from hybrid.mcp.clients import Client

_PROGRESS_SECONDS = 0.5
_ANSWER_SECONDS = 300
_FORM = {
    "type": "object",
    "properties": {
        "all": {
            "type": "boolean",
            "title": "Also allow this script's other calls of this tool",
            "default": False,
        }
    },
}


class _Question(NamedTuple):
    text: str
    answer: Future[Answer]


class Running(Listener):
    def __init__(self, job: Job, client: Client) -> None:
        self.client = client
        self._job = job
        self._loop = asyncio.get_running_loop()
        self._news: asyncio.Queue[str | _Question | None] = asyncio.Queue()
        self._open: _Question | None = None
        self._reports = 0
        self._started = time.monotonic()
        self.task = asyncio.create_task(self._perform())
        self.task.add_done_callback(lambda _: self._news.put_nowait(None))

    async def follow(self, context: ServerRequestContext[Any]) -> RunResult | types.ElicitRequest:
        """Report progress until the run ends, or has a question that this request cannot put."""
        try:
            while not self.task.done():
                news: str | _Question | None = self._status()
                if self._reports:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_PROGRESS_SECONDS):
                            news = await self._news.get()
                if isinstance(news, str):
                    self._reports += 1
                    await context.session.report_progress(self._reports, message=news)
                elif news and (request := await self._put(news, context)):
                    return request
        except asyncio.CancelledError:
            self.abandon()
            raise
        return self.task.result()

    def answer(self, response: object) -> None:
        question, self._open = self._open, None
        if question is None or question.answer.done():
            return
        if isinstance(response, types.ElicitResult) and response.action == "accept":
            question.answer.set_result(Answer(True, for_script=(response.content or {}).get("all") is True))
        else:
            question.answer.set_result(Answer(False))

    def abandon(self) -> None:
        """Nobody waits for the result any more. If something of the run stands, the model must hear of it."""

        def remember(task: asyncio.Task[RunResult]) -> None:
            result = None if task.cancelled() or task.exception() else task.result()
            if result and (result.not_undone or (result.ok and result.calls)):
                self.client.unheard.append(f"An earlier call was cancelled, but left this:\n{result.text}")

        self._job.run.stop(CANCELLED)
        self.task.add_done_callback(remember)

    def _expire(self, question: _Question) -> None:
        if self._open is question:
            self.abandon()

    def progress(self, run: RunContext, message: str) -> None:
        self._tell(message)

    async def _perform(self) -> RunResult:
        run = self._job.run
        run.asker, run.listeners = self._ask, run.listeners.plus(self)
        return await self.client.presenter.aperform(self._job)

    def _tell(self, news: str | _Question) -> None:
        self._loop.call_soon_threadsafe(self._news.put_nowait, news)

    def _ask(self, asked: Question) -> Future[Answer]:
        question = _Question(asked.text, Future())
        self._tell(question)
        return question.answer

    def _status(self) -> str:
        calls = self._job.run.journal.calls
        latest = f", at call {len(calls):,} ({calls[-1].tool})" if calls else ""
        return f"Running for {time.monotonic() - self._started:.0f} s{latest}"

    async def _put(
        self, question: _Question, context: ServerRequestContext[Any]
    ) -> types.ElicitRequest | None:
        if question.answer.done():
            return None
        capabilities = context.session.client_capabilities
        if not capabilities or capabilities.elicitation is None:
            question.answer.set_exception(RuntimeError("this MCP client cannot put questions to its user"))
            return None
        self._open = question
        if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
            self._loop.call_later(_ANSWER_SECONDS, self._expire, question)
            form = types.ElicitRequestFormParams(message=question.text, requested_schema=_FORM)
            return types.ElicitRequest(params=form)
        response = None
        with suppress(MCPError, TimeoutError, ValueError):
            async with asyncio.timeout(_ANSWER_SECONDS):
                response = await context.session.elicit_form(question.text, _FORM, context.request_id)
        self.answer(response)
        return None
