"""OpenAI, and the many servers that offer one of its two APIs."""

import os
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import httpx2
import openai

from hybrid.agent.providers import openai_chat, openai_responses
from hybrid.agent.providers.answers import Answer
from hybrid.agent.providers.base import (
    Json,
    Provider,
    ProviderError,
    explain,
    key_in,
    refusal,
    require_stream,
)
from hybrid.agent.transcript import AgentResult, Reply
from hybrid.dispatch.result import RunResult
from hybrid.present.presenter import Presenter

_OWN_HOST = "api.openai.com"
_MOST_TOOLS = 128
_ABOUT_PICTURES = re.compile(r"image|multi-?modal|vision", re.IGNORECASE)
_UNSEEN = "The tools returned pictures, but you cannot see pictures. Do without them."


class OpenAI(Provider):
    """`openai:` means Responses at OpenAI's own address, and elsewhere Chat Completions, which all offer."""

    def __init__(self, model: str, base_url: str | None, max_tokens: int | None) -> None:
        super().__init__(model, base_url or os.environ.get("OPENAI_BASE_URL") or None, max_tokens)
        prefix = model.partition(":")[0]
        own = not self._base_url or f".{httpx2.URL(self._base_url).host}".endswith(f".{_OWN_HOST}")
        self._may_switch = prefix == "openai"
        self._responses = prefix == "openai-responses" or (self._may_switch and own)
        self._takes_pictures = True

    def check(self) -> None:
        if not (key_in("OPENAI_API_KEY") or self._base_url):
            raise ValueError(f"{self.model} needs a key: set OPENAI_API_KEY, or give a local base URL.")

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        key = key_in("OPENAI_API_KEY") or "none"  # local servers need none, but the SDK does
        async with openai.AsyncOpenAI(api_key=key, base_url=self._base_url, max_retries=0) as self._client:
            yield

    def request(self, presenter: Presenter, so_far: AgentResult) -> Json:
        build = openai_responses.request if self._responses else openai_chat.request
        return {"model": self._name, **build(presenter, so_far, self._answer, self._max_tokens)}

    def _answer(self, result: RunResult) -> Answer:
        answer = self._answers.to(result)
        return (
            Answer(f"{answer.text}\n{_UNSEEN}", []) if answer.images and not self._takes_pictures else answer
        )

    async def send(self, request: Json, on_text: Callable[[str], None]) -> Reply:
        draft = openai_responses.Draft(on_text) if self._responses else openai_chat.Draft(on_text)
        create = self._client.responses.create if self._responses else self._client.chat.completions.create
        try:
            async with await create(**request, stream=True) as stream:
                async for event in stream:
                    draft.add(event.to_dict(warnings=False))
        except openai.APIStatusError as error:
            raise self._failure(error, request, refusal(error, error.response, draft.usage)) from error
        except (openai.APIError, httpx2.HTTPError, ValueError, LookupError) as error:
            raise ProviderError(explain(error), usage=draft.usage) from error
        if not draft.finish_reason:
            require_stream(stream.response)
        return draft.reply()

    def _failure(self, error: openai.APIStatusError, request: Json, failure: ProviderError) -> ProviderError:
        """Some refusals say how to ask instead. The loop then builds the request again, and retries."""
        said, tools = explain(error), len(request.get("tools", ()))
        if error.status_code == 429:
            failure.transient = error.code != "insufficient_quota"
        elif self._takes_pictures and self._answers.pictures and _ABOUT_PICTURES.search(said):
            self._takes_pictures = False
            failure.transient, failure.retry_after = True, 0
        elif self._may_switch and not self._responses and "/responses" in said:
            self._responses = True
            failure.transient, failure.retry_after = True, 0
        elif error.status_code == 400 and tools > _MOST_TOOLS and "tools" in said:
            advice = f"The request has {tools} tools, and OpenAI takes at most {_MOST_TOOLS}."
            return ProviderError(f"{advice} Use the mode auto or json-search, or allow fewer. {said}", 400)
        return failure
