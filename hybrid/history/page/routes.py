"""What the page reads and does."""

import asyncio
import contextlib
import hashlib
import json
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Protocol

from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from hybrid.dispatch.questions import Answer
from hybrid.history.inbox import Inbox
from hybrid.history.page.highlighting import highlighted
from hybrid.history.records import Details, Entry, HistoryError
from hybrid.history.store import Store

_STATIC = Path(__file__).parent / "static"
# Stated here, because Windows takes media types from its registry, where scripts are often plain text.
_FILE_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")  # a tool's SVG could hold a script
_POLL_SECONDS = 0.2
_LONGEST_WAIT_SECONDS = 25
_CLOSED_AFTER_SECONDS = 1.5


class Actions(Protocol):
    """The work that needs an editor or the project. Each method may raise HistoryError."""

    def picture(self, entry: Entry) -> bytes | None: ...

    def revert(self, entry: Entry) -> tuple[Entry, list[str]]:
        """Returns the revert's own run, and any remarks for the user."""

    def save(self, entry: Entry, name: str, description: str) -> Path: ...


class _Listing(BaseModel):
    limit: int = Field(50, ge=1)
    search: str = ""
    known: str = ""


class _Reply(BaseModel, strict=True):
    allowed: bool
    for_script: bool = False
    reason: str = Field("", max_length=4000)


class _Naming(BaseModel, strict=True):
    name: str
    description: str


class Routes:
    def __init__(self, name: str, inbox: Inbox, store: Store | None, actions: Actions | None) -> None:
        """With no store, the page has only this process's questions."""
        self.is_open = False
        """Whether a browser is showing the page."""
        self._name, self._inbox, self._store, self._actions = name, inbox, store, actions
        self._closed = False
        self._closing: asyncio.TimerHandle | None = None
        self.app = Starlette(
            routes=[
                Route("/", _file),
                Route("/static/{name}", _file),
                Route("/state", self._state),
                Route("/questions/{id}", self._question),
                Route("/questions/{id}/picture", self._question_picture),
                Route("/questions/{id}/answer", _posted(_Reply, self._answer), methods=["POST"]),
                Route("/runs/{id:int}", self._run),
                Route("/runs/{id:int}/picture", self._run_picture),
                Route("/runs/{id:int}/images/{number:int}", self._image),
                Route("/runs/{id:int}/revert", self._revert, methods=["POST"]),
                Route("/runs/{id:int}/save", _posted(_Naming, self._save), methods=["POST"]),
            ],
            exception_handlers={HistoryError: _refusal, ValidationError: _refusal},
        )

    def close(self) -> None:
        self._closed = True
        self._set_open(False)

    async def _state(self, request: Request) -> Response:
        """The timeline, as soon as it differs from the version that the page knows.

        The server waits and not the page, since browsers slow the timers of a tab in the background.
        """
        listing = _Listing.model_validate(request.query_params)
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        while True:
            self._stay_open()
            state = await asyncio.to_thread(self._timeline, listing)
            version = hashlib.sha256(json.dumps(state).encode()).hexdigest()[:16]
            over = self._closed or time.monotonic() > deadline or await request.is_disconnected()
            if over or version != listing.known:
                return _json(state | {"version": version})
            await asyncio.sleep(_POLL_SECONDS)

    def _timeline(self, listing: _Listing) -> dict[str, Any]:
        entries, problem = [], "" if self._store else "History is off, so only questions are shown."
        try:
            entries = self._store.entries(listing.limit + 1, search=listing.search) if self._store else []
        except HistoryError as error:
            problem = _sentence(error)
        self._set_open(not self._closed)
        return {
            "name": self._name,
            "questions": self._inbox.waiting(),
            "runs": [entry.to_dict() for entry in entries[: listing.limit]],
            "more": len(entries) > listing.limit,
            "problem": problem,
        }

    def _stay_open(self) -> None:
        if self._closing:
            self._closing.cancel()
        self._closing = asyncio.get_running_loop().call_later(_CLOSED_AFTER_SECONDS, self._set_open, False)

    def _set_open(self, is_open: bool) -> None:
        was_open, self.is_open = self.is_open, is_open
        if self._store and is_open != was_open:
            with contextlib.suppress(HistoryError):
                self._store.set_page_open(is_open)

    def _question(self, request: Request) -> Response:
        body, picture = self._inbox.read(request.path_params["id"])
        return _json(body | {"picture": bool(picture), "lines": highlighted(body["code"], body["language"])})

    def _question_picture(self, request: Request) -> Response:
        return _picture(self._inbox.read(request.path_params["id"])[1])

    def _answer(self, request: Request, reply: _Reply) -> Response:
        answer = Answer(allowed=reply.allowed, for_script=reply.for_script, reason=reply.reason.strip())
        self._inbox.answer(request.path_params["id"], answer)
        return _json({})

    def _run(self, request: Request) -> Response:
        store, _, entry = self._find(request)
        details = store.details(entry.id)
        extras = {"lines": highlighted(details.code, entry.language), **_abilities(entry, details, store)}
        return _json(entry.to_dict() | vars(details) | extras)

    def _run_picture(self, request: Request) -> Response:
        _, actions, entry = self._find(request)
        return _picture(actions.picture(entry))

    def _image(self, request: Request) -> Response:
        store, _, entry = self._find(request)
        number = request.path_params["number"]
        data = store.part(entry.id, f"image {number}")
        return _picture(data, store.details(entry.id).images[number] if data else "")

    def _revert(self, request: Request) -> Response:
        _, actions, entry = self._find(request)
        revert, remarks = actions.revert(entry)
        return _json({"id": revert.id, "remarks": remarks})

    def _save(self, request: Request, naming: _Naming) -> Response:
        _, actions, entry = self._find(request)
        return _json({"path": str(actions.save(entry, naming.name.strip(), naming.description.strip()))})

    def _find(self, request: Request) -> tuple[Store, Actions, Entry]:
        if not (self._store and self._actions):
            raise HistoryError("history is off")
        return self._store, self._actions, self._store.entry(request.path_params["id"])


def _abilities(entry: Entry, details: Details, store: Store) -> dict[str, bool]:
    has_record = entry.status == "done" and any(changes.record for _, changes in store.change_sets(entry.id))
    return {
        "picture": has_record or any(part.startswith("picture ") for part in details.parts),
        "can_revert": has_record and not entry.reverted_by,
        "can_save": entry.ok and entry.language in ("python", "csharp"),
    }


def _posted(
    model: type[BaseModel], handle: Callable[[Request, Any], Response]
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        return await asyncio.to_thread(handle, request, model.model_validate_json(await request.body()))

    return endpoint


def _file(request: Request) -> Response:
    name = request.path_params.get("name", "index.html")
    for path in _STATIC.iterdir():
        if path.name == name:
            return Response(path.read_bytes(), media_type=_FILE_TYPES.get(path.suffix))
    return Response(status_code=404)


def _picture(data: bytes | None, media_type: str = "image/png") -> Response:
    if not data or media_type not in _IMAGE_TYPES:
        return _json({"error": "There is no picture to show."}, 404)
    return Response(data, media_type=media_type)


def _json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value), status, media_type="application/json")


def _refusal(_: Request, error: Exception) -> Response:
    return _json({"error": _sentence(error)}, 409 if isinstance(error, HistoryError) else 400)


def _sentence(error: Exception) -> str:
    text = str(error)
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."
