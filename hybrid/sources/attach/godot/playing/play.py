"""One play of the game, from `start_game` to the end of the script.

A game runs without a window until a picture is wanted. Since the same input gives the same frames, a second
process with a window then plays it all again. So a play that goes well pays nothing for pictures, and one
that fails can still show its last seconds.
"""

import contextlib
import itertools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.catalog.image import Image
from hybrid.sources.attach.godot.playing.process import GameProcess
from hybrid.sources.attach.godot.playing.stage import Stage

MOST_PICTURES = 600
FILM_WIDTH = 480
FILM_RATE = 15

_LAST_SECONDS = 3
_LONGEST_SUMMARY_SECONDS = 10
_DRAWING_SECONDS = 4
"""A film that no script asked for has fewer pictures, if drawing them all would take longer than this."""
_MOST_NOTED_CHARACTERS = 400
_NO_DISPLAY = "Godot is running with no display, so it cannot draw the game."
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


class _Recording(NamedTuple):
    folder: Path
    last: int


class Play:
    def __init__(self, stage: Stage, options: Mapping[str, Any], context: RunContext) -> None:
        self.frame = 0
        self.watched: Mapping[str, Any] = {}
        self._stage = stage
        self._options = {**options, "scene": stage.scene}
        self._context = context
        self._changing_calls = context.changing_calls
        self._game: GameProcess | None = None
        self._has_window = False
        self._moves: list[tuple[bytes, int]] = []
        """The requests so far, each with a hash of its answer."""
        self._recording: _Recording | None = None
        self._numbers = itertools.count(1)

    def start(self, window: bool) -> None:
        if window and not self._stage.can_draw:
            raise ToolError(_NO_DISPLAY)
        with self._context.clock_paused():
            self._game, self._has_window = self._launch(window), window
            self._unpack(self._game.exchange(b"", slow=True))

    def move(self, part: str, method: str, *arguments: object) -> Any:
        """Make a request that a replay must repeat. `part` names a file in the plug-in's `play/`."""
        request = _request(part, method, *arguments)
        answer = self._exchange(request)
        self._moves.append((request, hash(answer)))
        return self._unpack(answer)

    def ask(self, part: str, method: str, *arguments: object) -> Any:
        """Make a request that changes nothing, and whose answer may differ in a replay."""
        return self._unpack(self._exchange(_request(part, method, *arguments)))

    def warm_up(self) -> None:
        if not self.frame:
            self.move("steps", "warm_up")

    def capture(self, width: int) -> Image:
        self._open_window()
        self.warm_up()
        return self._picture(width)

    def record(self, width: int, rate: int) -> None:
        self.stop_recording()
        self._open_window()
        every = self._every(rate)
        first = max(self.frame, 1)
        last = first + every * (MOST_PICTURES - 1)
        folder, request = self._plan(first, last, every, width)
        self._recording = _Recording(folder, last)
        self._unpack(self._exchange(request))

    def stop_recording(self, only_the_end: bool = False) -> None:
        if (recording := self._recording) is None:
            return
        self._recording = None
        if self._game and not self._game.ending and not self._context.stopped:
            self.ask("camera", "stop")
        if self.frame > recording.last:
            self._context.note(f"The film ends at frame {recording.last}, with {MOST_PICTURES} pictures.")
        with self._context.clock_paused():
            self._present(recording.folder, self._last_seconds if only_the_end else 0)

    def end(self, failed: bool = False, wants_film: bool = False) -> None:
        try:
            is_filmed = self._recording is not None and self.frame <= self._recording.last
            self.stop_recording(only_the_end=failed)
            if self._game and not self._game.ending and self.frame and not self._context.stopped:
                if failed:
                    self._note_state()
                if (failed or wants_film) and not is_filmed and self._stage.can_draw:
                    self._film_afterwards(failed)
        except (ToolError, OSError) as error:
            self._context.note(f"There is no film of the game. {error}")
        finally:
            if self._game:
                self._game.close()
            for file in self._stage.overwritten():
                self._context.note(
                    f"{file} changed while the game ran. It is too large for the game to get a copy, "
                    "so the game may have written to it, and no rollback takes that back."
                )
            self._stage.remove()

    def _exchange(self, request: bytes) -> bytes:
        assert self._game
        self._context.review_code()  # a running game can load a scene that was imported since
        if self._recording and self.frame < self._recording.last:
            with self._context.clock_paused():
                return self._game.exchange(request, slow=True)
        return self._game.exchange(request, slow=False)

    def _unpack(self, answer: bytes) -> Any:
        self.frame, result, problem, errors = json.loads(answer)
        if problem or errors:
            raise ToolError("\n".join(filter(None, [problem, *map(_describe, errors)])))
        return result

    def _launch(self, window: bool) -> GameProcess:
        try:
            return GameProcess(self._stage.launch(window), self._options, self._context)
        except OSError as error:
            raise ToolError(f"Godot cannot be started: {error}") from error

    def _open_window(self) -> None:
        assert self._game
        if self._game.ending or not self._stage.can_draw:
            raise ToolError(self._game.ending or _NO_DISPLAY)
        if not self._has_window:
            with self._context.clock_paused():
                replayed = self._replay()
            self._game.close()
            self._game, self._has_window = replayed, True

    def _replay(self, *first: bytes) -> GameProcess:
        """A game with a window, which has given all the same answers."""
        advice = "To see it, start it with window=true."
        if self._context.changing_calls != self._changing_calls:
            raise ToolError(f"The project has changed since the game started. {advice}")
        game = self._launch(window=True)
        try:
            for request in (b"", *first):
                game.exchange(request, slow=True)
            for request, expected in self._moves:
                if hash(answer := game.exchange(request, slow=True)) != expected:
                    raise ToolError(
                        f"Played again for the picture, the game went differently by frame "
                        f"{json.loads(answer)[0]}. It may read the clock or call randomize(). {advice}"
                    )
        except BaseException:
            game.close()
            raise
        return game

    def _film_afterwards(self, failed: bool) -> None:
        """The last seconds of a play that failed, or else the whole play, speeded up if it is long."""
        first = self._last_seconds if failed else 1
        speed = max(1, (self.frame - first) / self._stage.rate / _LONGEST_SUMMARY_SECONDS)
        every = self._every(FILM_RATE / speed)
        folder, request = self._plan(first, self.frame, every, FILM_WIDTH, _DRAWING_SECONDS)
        try:
            self._replay(request).close()
        except ToolError:
            if not (failed and self._has_window):
                raise
            self._context.show(self._picture(FILM_WIDTH))
        else:
            self._present(folder, first if failed else None, speed)

    @property
    def _last_seconds(self) -> int:
        return max(1, self.frame - _LAST_SECONDS * self._stage.rate)

    def _every(self, rate: float) -> int:
        return max(1, round(self._stage.rate / rate))

    def _picture(self, width: int) -> Image:
        assert self._game
        file = self._stage.folder / "picture.png"
        with self._context.clock_paused():
            self._unpack(self._game.exchange(_request("camera", "capture", str(file), width), slow=True))
        return Image(file.read_bytes())

    def _plan(self, first: int, last: int, every: int, width: int, seconds: float = 0) -> tuple[Path, bytes]:
        (folder := self._stage.folder / f"film-{next(self._numbers)}").mkdir()
        return folder, _request("camera", "record", str(folder), first, last, every, width, seconds)

    def _present(self, folder: Path, strip_from: int | None, speed: float = 1) -> None:
        from hybrid.sources.attach.godot.playing import film  # Pillow is slow to import

        if files := film.pictures_in(folder):
            self._context.keep_film(film.animation(files, self._stage.rate * speed))
            if strip_from is not None:
                self._context.show(
                    film.strip([file for file in files if int(file.stem) >= strip_from] or files)
                )

    def _note_state(self) -> None:
        values = ", ".join(f"{key} = {json.dumps(value)}" for key, value in self.watched.items())
        last = f" Last watched: {values[:_MOST_NOTED_CHARACTERS]}." if values else ""
        self._context.note(f"The game was at frame {self.frame}.{last}")


def _request(part: str, method: str, *arguments: object) -> bytes:
    with contextlib.suppress(ValueError):
        return _encode([part, method, arguments]).encode()
    raise ToolError('A number is not finite. Write infinity as "inf".')


def _describe(error: Mapping[str, Any]) -> str:
    when = f"in frame {error['frame']}" if error["frame"] else "as it started"
    place = f", at {error['place']}" if error["place"] else ""
    return f"The game had an error {when}{place}: {error['text']}"
