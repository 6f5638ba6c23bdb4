"""The tools with which a script plays."""

import dataclasses
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.catalog.registry import Registry
from hybrid.catalog.tool import Tool
from hybrid.sources.attach.godot.playing.play import FILM_RATE, FILM_WIDTH, Play
from hybrid.sources.attach.godot.playing.stage import Stage
from hybrid.sources.attach.godot.playing.tests import WANTS_FILM
from hybrid.sources.attach.link import Link

MOST_FRAMES = 216_000

Point = Annotated[list[float], Field(min_length=2, max_length=3)]
Width = Annotated[int, Field(ge=16, le=2048)]


class GameSignal(TypedDict):
    frame: int
    node: str
    name: str
    arguments: list[Any]


class GameStep(TypedDict):
    frame: int
    scene: str
    values: dict[str, Any]
    signals: list[GameSignal]


class GameNode(TypedDict):
    path: str
    name: str
    type: str
    properties: dict[str, Any]


class GameNodes(TypedDict):
    total: int
    nodes: list[GameNode]


class GameHit(TypedDict):
    path: str
    position: list[float]
    normal: list[float]
    distance: float


class GameLogEntry(TypedDict):
    frame: int
    level: Literal["info", "warning", "error"]
    text: str
    place: str


class GameStats(TypedDict):
    frames: int
    mean_ms: float
    worst_ms: float
    worst_frame: int
    nodes: int
    orphan_nodes: int
    memory_mb: float


class PlayTools:
    """All of them only read, as far as the project is concerned."""

    def __init__(self, link: Link) -> None:
        self._link = link

    def as_tools(self) -> list[Tool]:
        registry = Registry()
        for name in vars(PlayTools):
            if "_game" in name:
                keywords = "play run test playtest runtime"
                registry.tool(getattr(self, name), effect="read", group="play", keywords=keywords)
        return [dataclasses.replace(tool, sets_state=True) for tool in registry]

    def start_game(
        self,
        context: RunContext,
        scene: str = "",
        seed: Annotated[int, Field(ge=-(2**63), lt=2**63)] = 0,
        expect_errors: list[str] | None = None,
        window: bool = False,
    ) -> GameStep:
        """Start the game afresh, with all unsaved changes. It waits for steps, and ends with the script.

        Args:
            scene: By default, the main scene.
            expect_errors: A game's error fails the call, unless its text or file contains one of these.
            window: Needed only for pictures of a game that reads the clock or calls randomize().
        """
        if earlier := context.data.pop(self, None):
            earlier.end()
        context.review_code()
        stage = Stage(self._link, scene, context)
        play = context.data[self] = Play(stage, {"seed": seed, "expect_errors": expect_errors or []}, context)

        def end() -> None:
            if context.data.get(self) is play:
                context.data.pop(self).end(context.failed, bool(context.data.get(WANTS_FILM)))

        context.at_end(end)
        try:
            play.start(window)
        except BaseException:
            context.data.pop(self).end()
            raise
        return {"frame": 0, "scene": stage.scene, "values": {}, "signals": []}

    def step_game(
        self,
        context: RunContext,
        frames: Annotated[int, Field(ge=0, le=MOST_FRAMES)] = 1,
        hold: list[str] | dict[str, float] | None = None,
        watch: list[str] | None = None,
        mouse: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None,
    ) -> GameStep:
        """Run physics frames, usually 60 to a second. With 0, it only reads.

        Args:
            hold: What is down in these frames; all else is up. Actions, or "key:Space", "mouse:left",
                "pad:a", "pad:left_x". An object gives each a strength.
            watch: Such as "Player:position", "Player:velocity:y" or "/root/Autoload:score". They
                are the keys of `values`, which has null for a node that has gone.
            mouse: Move the pointer here first, in the viewport's pixels.
        """
        if not frames and (hold or mouse):
            raise ToolError("Input needs at least one frame.")
        _check_keys(watch or (), "property")
        strengths = hold if isinstance(hold, dict) else dict.fromkeys(hold or (), 1.0)
        held = {name: strength for name, strength in strengths.items() if strength}
        play = self._play(context)
        step: GameStep = play.move("steps", "step", frames, held, mouse, watch or [])
        play.watched = step["values"] or play.watched
        return step

    def click_in_game(
        self, context: RunContext, path: str, button: Literal["left", "right", "middle"] = "left"
    ) -> GameStep:
        """Click a Control with the mouse, in 4 frames. It fails if that is hidden, disabled or covered."""
        step: GameStep = self._play(context).move("steps", "click", path, button)
        return step

    def type_in_game(self, context: RunContext, text: Annotated[str, Field(max_length=10_000)]) -> GameStep:
        """Type on the keyboard, in 2 frames for each character. A newline is Enter."""
        step: GameStep = self._play(context).move("steps", "type", text)
        return step

    def listen_to_game(self, context: RunContext, signals: list[str]) -> None:
        """From now on, each step's `signals` lists these as they fire, also in later scenes.

        Args:
            signals: Such as "Flag:reached". In "Coins/*:collected", * also matches nodes that come later.
        """
        _check_keys(signals, "signal")
        self._play(context).move("scene", "listen", signals)

    def find_game_nodes(
        self,
        context: RunContext,
        name: str = "*",
        type: str = "",
        group: str = "",
        properties: list[str] | None = None,
        limit: Annotated[int, Field(ge=0)] = 200,
    ) -> GameNodes:
        """Find nodes in the running game, autoloads included.

        Args:
            name: A name or a path, which may have *.
            properties: Read these of each.
        """
        found: GameNodes = self._play(context).move(
            "nodes", "find", name, type, group, properties or [], limit
        )
        return found

    def get_game_node(self, context: RunContext, path: str, properties: list[str] | None = None) -> GameNode:
        """Inspect a node of the running game.

        Args:
            properties: Only these. By default, its script's variables and the inspector's properties.
        """
        node: GameNode = self._play(context).move("nodes", "inspect", path, properties or [])
        return node

    def set_game_properties(self, context: RunContext, path: str, properties: dict[str, Any]) -> None:
        """Set properties or variables in the running game, to arrange a test. The project does not change."""
        self._play(context).move("nodes", "write", path, properties)

    def call_game_method(
        self, context: RunContext, path: str, method: str, arguments: list[Any] | None = None
    ) -> Any:
        """Call a method of a node in the running game, such as is_on_floor, or one of its script's."""
        return self._play(context).move("nodes", "invoke", path, method, arguments or [])

    def raycast_in_game(
        self,
        context: RunContext,
        origin: Point,
        target: Point,
        ignore: list[str] | None = None,
        mask: Annotated[int, Field(ge=0, lt=2**32)] = 2**32 - 1,
        areas: bool = False,
    ) -> GameHit | None:
        """The first physics body between two points of the running game, 2D or 3D.

        Args:
            ignore: Bodies that the ray passes through.
            areas: Whether it meets areas too.
        """
        play = self._play(context)
        play.warm_up()
        hit: GameHit | None = play.move("nodes", "raycast", origin, target, mask, areas, ignore or [])
        return hit

    def read_game_log(
        self, context: RunContext, since_frame: int = 0, limit: Annotated[int, Field(ge=1, le=1000)] = 50
    ) -> list[GameLogEntry]:
        """The latest lines of the running game's output: prints, warnings and errors."""
        lines: list[GameLogEntry] = self._play(context).ask("output", "read", since_frame, limit)
        return lines

    def get_game_stats(self, context: RunContext) -> GameStats:
        """How long the frames since the last call of this took, without drawing, and what the game holds."""
        stats: GameStats = self._play(context).ask("clock", "take_stats")
        return stats

    def capture_game(self, context: RunContext, width: Width = 768) -> None:
        """Show you what the player sees now."""
        context.show(self._play(context).capture(width))

    def record_game(
        self,
        context: RunContext,
        on: bool = True,
        width: Annotated[int, Field(ge=16, le=1024)] = FILM_WIDTH,
        rate: Annotated[int, Field(ge=1, le=60)] = FILM_RATE,
    ) -> None:
        """Film the steps from now until it is turned off, or the game ends. You then get a strip of frames.

        Args:
            rate: Pictures in a second of the game.
        """
        play = self._play(context)
        play.record(width, rate) if on else play.stop_recording()

    def _play(self, context: RunContext) -> Play:
        play: Play | None = context.data.get(self)
        if play is None:
            raise ToolError(
                "No game is running. Call start_game first: a game ends with the script that started it."
            )
        return play


def _check_keys(keys: Iterable[str], kind: str) -> None:
    for key in keys:
        if not all(key.partition(":")):
            raise ToolError(f'{key!r} is not whole: a {kind} is written "NODE:{kind}", and the root is ".".')
