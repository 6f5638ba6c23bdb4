"""What the page reads and does."""

import asyncio
import contextlib
import functools
import hashlib
import itertools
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

from hybrid.changes.changeset import Changes, Origin
from hybrid.dispatch.questions import Answer
from hybrid.history.describing import changes_data
from hybrid.history.inbox import Inbox
from hybrid.history.page.highlighting import LONGEST_COLOURED, diff_rows, highlighted
from hybrid.history.records import Details, Entry, HistoryError
from hybrid.history.redaction import Redaction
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

    store: Store
    redaction: Redaction

    def pictures(self, entry: Entry) -> dict[str, bytes]: ...

    def revert(self, entry: Entry) -> tuple[Entry, list[str]]:
        """Returns the revert's own run, and any remarks for the user."""

    def parameters(self, entry: Entry) -> list[dict[str, Any]]: ...

    def save(self, entry: Entry, name: str, description: str) -> Path: ...

    def save_test(self, entry: Entry, name: str) -> Path: ...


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
    description: str = ""
    as_test: bool = False


class Routes:
    def __init__(self, name: str, inbox: Inbox, actions: Actions | None) -> None:
        """With no `actions`, the page has only this process's questions."""
        self.is_open = False
        """Whether a browser is showing the page."""
        self._name, self._inbox, self._actions = name, inbox, actions
        self._store = actions.store if actions else None
        self._closed = False
        self._closing: asyncio.TimerHandle | None = None
        self.app = Starlette(
            routes=[
                Route("/", _file),
                Route("/static/{name}", _file),
                Route("/state", self._state),
                Route("/questions/{id}", self._question),
                Route("/questions/{id}/images/{number:int}", self._question_image),
                Route("/questions/{id}/ending", self._ending),
                Route("/questions/{id}/answer", _posted(_Reply, self._answer), methods=["POST"]),
                Route("/runs/{id:int}", self._run),
                Route("/runs/{id:int}/pictures", self._draw),
                Route("/runs/{id:int}/pictures/{number:int}", self._run_picture),
                Route("/runs/{id:int}/images/{number:int}", functools.partial(self._image, "image")),
                Route("/runs/{id:int}/films/{number:int}", functools.partial(self._image, "film")),
                Route("/runs/{id:int}/parameters", self._parameters),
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
        id = request.path_params["id"]
        body = self._inbox.read(id)
        links = (f"questions/{id}/images/{number}" for number in itertools.count())
        for name in ("images", "films"):
            body[name] = [next(links) for _ in body[name]]
        body["drawn"] = [(scene, next(links)) for scene in body["drawn"]]
        return _json(_coloured(body))

    def _question_image(self, request: Request) -> Response:
        image = self._inbox.image(request.path_params["id"], request.path_params["number"])
        return _picture(image.data, image.mime_type) if image else _picture(None)

    def _ending(self, request: Request) -> Response:
        return _json({"text": self._inbox.ending(request.path_params["id"])})

    def _answer(self, request: Request, reply: _Reply) -> Response:
        answer = Answer(allowed=reply.allowed, for_script=reply.for_script, reason=reply.reason.strip())
        self._inbox.answer(request.path_params["id"], answer)
        return _json({})

    def _run(self, request: Request) -> Response:
        actions, entry = self._find(request)
        details, change_sets = actions.store.details(entry.id), actions.store.change_sets(entry.id)
        data = json.dumps(changes_data(sum((each for _, each in change_sets), Changes()))).encode()
        # A file's bytes are stored as they were, for reverting, so secrets in them are replaced only now.
        changes = json.loads(actions.redaction.for_script(details.code).of_json(data))
        body: dict[str, Any] = (
            entry.to_dict() | vars(details) | _abilities(entry, details, change_sets) | {"changes": changes}
        )
        for name, types in (("images", details.images), ("films", details.films)):
            body[name] = [f"runs/{entry.id}/{name}/{number}" for number in range(len(types))]
        return _json(_coloured(body))

    def _draw(self, request: Request) -> Response:
        actions, entry = self._find(request)
        scenes = enumerate(actions.pictures(entry))
        return _json({"drawn": [(scene, f"runs/{entry.id}/pictures/{number}") for number, scene in scenes]})

    def _run_picture(self, request: Request) -> Response:
        actions, entry = self._find(request)
        drawn = dict(enumerate(actions.store.pictures(entry.id).values()))
        return _picture(drawn.get(request.path_params["number"]))

    def _image(self, kind: str, request: Request) -> Response:
        actions, entry = self._find(request)
        number = request.path_params["number"]
        data = actions.store.part(entry.id, f"{kind} {number}")
        return _picture(data, getattr(actions.store.details(entry.id), f"{kind}s")[number] if data else "")

    def _parameters(self, request: Request) -> Response:
        actions, entry = self._find(request)
        return _json({"parameters": actions.parameters(entry)})

    def _revert(self, request: Request) -> Response:
        actions, entry = self._find(request)
        revert, remarks = actions.revert(entry)
        return _json({"id": revert.id, "remarks": remarks})

    def _save(self, request: Request, naming: _Naming) -> Response:
        actions, entry = self._find(request)
        name, description = naming.name.strip(), naming.description.strip()
        path = actions.save_test(entry, name) if naming.as_test else actions.save(entry, name, description)
        return _json({"path": str(path)})

    def _find(self, request: Request) -> tuple[Actions, Entry]:
        if not self._actions:
            raise HistoryError("history is off")
        return self._actions, self._actions.store.entry(request.path_params["id"])


def _abilities(entry: Entry, details: Details, change_sets: list[tuple[Origin, Changes]]) -> dict[str, bool]:
    kept = change_sets if entry.status == "done" else []
    is_script = entry.ok and entry.language in ("python", "csharp")
    is_drawn = any(part.startswith("picture ") for part in details.parts)
    return {
        "can_draw": is_drawn or any(changes.record for _, changes in kept),
        "can_revert": bool(kept) and all(origin.name for origin, _ in kept) and not entry.reverted_by,
        "can_save": is_script,
        "can_test": is_script and any(call["tool"] == "start_game" for call in details.calls),
    }


def _coloured(body: dict[str, Any]) -> dict[str, Any]:
    """A run or a question, with the lines of its script and the rows of its diffs."""
    room = LONGEST_COLOURED
    for file in body["changes"]["files"]:
        diff = file.pop("diff")
        fits = len(diff) <= room
        room -= len(diff) * fits
        file["rows"] = diff_rows(file["path"], diff, coloured=fits)
        file["note"] = "" if file["rows"] else diff
    return body | {"lines": highlighted(body["code"], body["language"])}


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
