"""One script on its way through the gateway, with its progress, its questions and its cancellation.

The run is a task of its own, because it may outlive a request: it must roll back after a cancellation, in
the current protocol a question ends the request and the answer comes with a new one, and a person may take
longer over a question on the page than a client waits.
"""

import asyncio
import re
import time
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any, NamedTuple

from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from hybrid.catalog.context import RunContext
from hybrid.dispatch.control import CANCELLED
from hybrid.dispatch.listener import Listener
from hybrid.dispatch.questions import Answer, Question
from hybrid.dispatch.result import Failure, RunResult
from hybrid.dispatch.run import Run
from hybrid.present.presenter import Presenter

GONE = "hybrid-gone"
"""The key, in an HTTP request's scope, of a future that is done when its client has hung up."""
REQUEST_SECONDS = 200  # Claude Desktop cancels a call after about four minutes
_PROGRESS_SECONDS = 0.5
_HUNG_UP = Failure("cancelled", "The client that sent the script has disconnected.")
_UNANSWERED = "An earlier script was cancelled before the user had answered its question, so it was not kept."
_ANSWER_SECONDS = 300
_READS_STATE = re.compile(r"\bin state\b|\b[sS]tate\.(get|setdefault|Get|TryGet|Contains)")
_UNKNOWN_NAME = re.compile("NameError|KeyError|KeyNotFound|CS0103")
_RECONNECTED = "This is the first script on this connection. Variables and state of any earlier one are gone."
_ALLOW = {"type": "boolean", "title": "Allow", "default": True}
_ALL = {"type": "boolean", "title": "Also allow this script's other calls of this tool", "default": False}
_REASON = {"type": "string", "title": "If you do not allow it, what should the model know?"}


class _Question(NamedTuple):
    asked: Question
    answer: Future[Answer]

    @property
    def form(self) -> dict[str, Any]:
        """A client sends nothing back with "decline", so a refusal with a reason is a filled-in form."""
        fields = {"allow": _ALLOW, "all": _ALL} if self.asked.call else {"allow": _ALLOW}
        return {"type": "object", "properties": fields | {"reason": _REASON}}


class Running(Listener):
    def __init__(self, run: Run, client: Presenter, context: ServerRequestContext[Any]) -> None:
        self.client = client
        peer, capabilities = context.session.client_params, context.session.client_capabilities
        run.client = peer.client_info.name if peer else ""
        asking = capabilities.elicitation if capabilities else None
        self._can_ask = asking is not None and (asking.form is not None or asking.url is None)
        self._run = run
        self._loop = asyncio.get_running_loop()
        self._news: asyncio.Queue[str | _Question | None] = asyncio.Queue()
        self._open: _Question | None = None
        self._elsewhere: Future[Answer] | None = None
        """The latest question that the client could not put itself."""
        self._is_abandoned = False
        self._reports = 0
        self._started = time.monotonic()
        self.task = asyncio.create_task(self._perform())
        self.task.add_done_callback(lambda _: self._news.put_nowait(None))

    async def follow(self, context: ServerRequestContext[Any]) -> RunResult | types.ElicitRequest | None:
        """Report progress until the run ends, or has a question that this request cannot put.

        It returns None, and leaves the run going, if the user has taken nearly as long as a client waits.
        """
        deadline = time.monotonic() + REQUEST_SECONDS
        # In the older protocol, the SDK lets a request run on when its client has gone.
        if gone := context.request and context.request.scope.get(GONE):
            gone.add_done_callback(hang_up := lambda _: self.abandon(_HUNG_UP))
        try:
            while not self.task.done():
                if self._elsewhere and time.monotonic() > deadline:
                    return None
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
        finally:
            if gone:
                gone.remove_done_callback(hang_up)
        return self.task.result()

    def answer(self, response: object) -> None:
        question, self._open = self._open, None
        if question is None:
            return
        result = response if isinstance(response, types.ElicitResult) else types.ElicitResult(action="cancel")
        form = result.content or {}
        allowed = result.action == "accept" and form.get("allow", True) is True
        with suppress(InvalidStateError):  # the run has stopped meanwhile
            question.answer.set_result(
                Answer(allowed, form.get("all") is True, str(form.get("reason") or ""))
            )

    def abandon(self, reason: Failure = CANCELLED) -> None:
        """Nobody waits for the result any more. The model must still hear of whatever the run leaves."""
        if self._is_abandoned:
            return
        self._is_abandoned, was_asking = True, bool(self._elsewhere and not self._elsewhere.done())

        def remember(task: asyncio.Task[RunResult]) -> None:
            result = None if task.cancelled() or task.exception() else task.result()
            if result and (result.not_undone or (result.ok and result.calls)):
                self.client.unheard.append(f"An earlier call was cancelled, but left this:\n{result.text}")
            elif was_asking:
                self.client.unheard.append(_UNANSWERED)

        self._run.stop(reason)
        self.task.add_done_callback(remember)

    def _expire(self, question: _Question) -> None:
        if self._open is question:
            self.abandon()

    def progress(self, run: RunContext, message: str) -> None:
        self._tell(message)

    async def _perform(self) -> RunResult:
        run, is_first = self._run, not self.client.has_run
        run.asker, run.listeners = self._ask, run.listeners.plus(self)
        result = await self.client.aperform(run)
        if is_first and _expects_earlier_work(run.code, result):  # some clients connect anew for each call
            self.client.unheard.append(_RECONNECTED)
        return result

    def _tell(self, news: str | _Question) -> None:
        with suppress(RuntimeError):  # a tool that hung has outlived the loop
            self._loop.call_soon_threadsafe(self._news.put_nowait, news)

    def _ask(self, asked: Question) -> Future[Answer]:
        """A client that cannot ask its user leaves that to the session's own asker, such as a page."""
        if not self._can_ask:
            if (asker := self.client.executor.supervision.asker) is None:
                raise RuntimeError("this MCP client cannot put questions to its user")
            self._elsewhere = asker(asked)
            return self._elsewhere
        question = _Question(asked, Future())
        self._tell(question)
        return question.answer

    def _status(self) -> str:
        calls = self._run.journal.calls
        latest = f", at call {len(calls):,} ({calls[-1].tool})" if calls else ""
        return f"Running for {time.monotonic() - self._started:.0f} s{latest}"

    async def _put(
        self, question: _Question, context: ServerRequestContext[Any]
    ) -> types.ElicitRequest | None:
        if question.answer.done():
            return None
        self._open = question
        if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
            self._loop.call_later(_ANSWER_SECONDS, self._expire, question)
            form = types.ElicitRequestFormParams(message=question.asked.text, requested_schema=question.form)
            return types.ElicitRequest(params=form)
        response = None
        asking = asyncio.create_task(
            context.session.elicit_form(question.asked.text, question.form, context.request_id)
        )
        try:  # a run that has ended withdraws its question from the client
            await asyncio.wait(
                [asking, self.task], timeout=_ANSWER_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
        finally:
            asking.cancel()
        if asking.done():
            with suppress(MCPError, ValueError):
                response = asking.result()
        self.answer(response)
        return None


def _expects_earlier_work(code: str, result: RunResult) -> bool:
    misses_a_name = result.error and not result.error.tool and _UNKNOWN_NAME.search(result.error.message)
    return bool(misses_a_name or _READS_STATE.search(code))
