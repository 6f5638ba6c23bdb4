"""One server's tools: as a registry holds them, as a script calls them, and as `read_tools` explains them."""

import functools
import hashlib
import json
import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.context import RunContext
from hybrid.catalog.definitions import definitions
from hybrid.catalog.errors import OutcomeUnknownError, PartlyDoneError, ToolError
from hybrid.catalog.names import did_you_mean, spellings_of
from hybrid.catalog.rules import Rule
from hybrid.catalog.tool import Effect, Tool, tool_from_schema
from hybrid.catalog.types import ANY, Array, Map, Type, options_of
from hybrid.sources.mcp.actions import narrowed, with_effects
from hybrid.sources.mcp.envelopes import REFUSED, Json
from hybrid.sources.mcp.fit import asking, misfits
from hybrid.sources.mcp.hooks import HookTransaction
from hybrid.sources.mcp.knowledge import actions_first
from hybrid.sources.mcp.link import UpstreamLink
from hybrid.sources.mcp.results import Unpacked, unpack
from hybrid.sources.mcp.shape_store import ShapeStore, Subject
from hybrid.sources.mcp.shapes import render

_LONGEST_ASIDE = 1000
_MOST_ASIDES = 3
_log = logging.getLogger("hybrid")


class ServerTools:
    """Made anew whenever the server's list changes. `effects` go before those of its entry."""

    def __init__(self, link: UpstreamLink, effects: Mapping[str, Effect], shapes: ShapeStore) -> None:
        self._link, self._server, self._shapes = link, link.upstream, shapes
        self.specs = self._server.specs
        self.tools: dict[str, Tool] = {}
        self.refused: list[str] = []
        self._subjects: dict[str, Subject] = {}
        rules = [*actions_first(effects).items(), *self._server.entry.effects.items()]
        for spec in self.specs:
            if self._server.entry.offers(spec["name"]) and _is_for_the_model(spec):
                try:
                    self._add(spec, rules)
                except ValueError as error:
                    self.refused.append(f"{self._server.label} has a tool that is left out: {error}.")
                    _log.warning("%s", self.refused[-1])
        undoable = (
            "undoable" in (tool.effect, *tool.action_effects.values()) for tool in self.tools.values()
        )
        if self.tools and self._server.entry.hooks and not any(undoable):
            _log.warning('%s has hooks, but "effects" calls no tool undoable.', self._server.label)

    @property
    def warnings(self) -> list[str]:
        label, match = self._server.label, self._server.match
        doubts = [f"{label}: {doubt}"] if (doubt := self._server.entry.timeout_doubt) else []
        return [*doubts, *(misfits(label, match, list(self.tools.values())) if match else ())]

    def describe(self, name: str, action: str, language: str, spelt: str) -> str:
        """What a tool's definition lacks, or one action's whole definition. Scripts know it as `spelt`."""
        tool, lines = self.tools[name], list[str]()
        shapes = self._shapes.of_tool(self._subjects[name]) if name in self._subjects else {}
        if action:
            if (alone := narrowed(replace(tool, name=spelt), action)) is None:
                if tool.actions or not tool.switch:
                    return f"{spelt} has no action {action!r}.{did_you_mean(action, tool.actions)}"
                alone = replace(tool, name=spelt)
            lines.append(definitions(Catalog([alone]), [alone], language))
            lines.append(f"The effect of {spelt}:{action} is {tool.effect_of(action)!r}.")
            shapes = {action: shapes[action]} if action in shapes else {}
        elif 0 < len(reads := [a for a in tool.actions if tool.effect_of(a) == "read"]) < len(tool.actions):
            lines.append(f"These actions of {spelt} only read: {', '.join(reads)}.")
        if not action and len(tool.actions) > 1:
            lines.append(f'The name "{spelt}:{tool.actions[0]}" shows one action alone.')
        for key, shape in shapes.items():
            lines.append(observed(f"{spelt}:{key}" if key else spelt, render(shape, language)))
        return "\n".join(lines)

    def _add(self, spec: Json, rules: list[tuple[str, Effect]]) -> None:
        name, server = spec["name"], self._server.name
        if reason := spec.get("_meta", {}).get(REFUSED):
            raise ValueError(f"{name}: {reason}")
        tool = tool_from_schema(spec, functools.partial(self._call, name), group=server, takes_context=True)
        names = (*spellings_of(name), f"{server}_{name}")
        tool, runs_code = with_effects(tool, names, rules), Rule(self._server.entry.runs_code, wide=True)
        self.tools[name] = replace(
            tool, asking=functools.partial(asking, tool, names, runs_code, self._server.match)
        )
        if _says_nothing(tool.result):
            self._subjects[name] = Subject(server, name, "", digest(spec))

    def _call(self, name: str, arguments: dict[str, Any], run: RunContext) -> Any:
        async def on_progress(progress: float, total: float | None, message: str | None) -> None:
            run.progress(f"{name}: {progress:g}{f' of {total:g}' if total else ''} {message or ''}".strip())

        tool = self.tools[name]
        effect = tool.effect_of(action := tool.action_in(arguments))
        hooks: HookTransaction | None = run.data.get(self._link) if effect == "undoable" else None
        try:
            result = self._link.request(
                run,
                name,
                lambda client: client.call_tool(name, arguments, progress_callback=on_progress),
                changing=effect != "read",
                abandoned=hooks.abandoned if hooks and hooks.has_begun else None,
            )
        except OutcomeUnknownError:
            if hooks:
                hooks.unanswered = True
            raise
        try:
            unpacked = unpack(result, changing=effect != "read", failures=self._server.entry.failures)
        except ToolError as error:  # a batch, or code, may have stopped halfway
            raise error if effect == "read" else PartlyDoneError(str(error)) from None
        value = delivered(self._with_text(unpacked, tool, run), run)
        if (subject := self._subjects.get(name)) and (unpacked.value is not None or not unpacked.images):
            seen = value.get("result") if tool.wraps_result and isinstance(value, dict) else value
            self._shapes.observe(subject._replace(action=action), seen, arguments)
        return value

    def _with_text(self, unpacked: Unpacked, tool: Tool, run: RunContext) -> Unpacked:
        """Text beside structured content is a remark, for the model, or the body itself, for the script."""
        value, _, text = unpacked
        if not text:
            return unpacked
        is_body = "\n" in text.strip() or len(text) > _LONGEST_ASIDE
        if is_body and tool.name in self._subjects and isinstance(value, dict) and "text" not in value:
            run.note(f"{tool.name} also sent text, which is in the field `text` of its result.")
            return unpacked._replace(value=value | {"text": text})
        run.data[self] = told = run.data.get(self, 0) + 1
        if told <= _MOST_ASIDES:
            more = len(text) - _LONGEST_ASIDE
            rest = f" [and {more:,} more characters]" if more > 0 else ""
            run.note(f"{tool.name} also said: {text[:_LONGEST_ASIDE]}{rest}")
        else:
            run.note("Later calls sent such text too, which is not shown.")
        return unpacked


def delivered(unpacked: Unpacked, run: RunContext) -> Any:
    """What the script gets. Pictures go to the model, so that a value keeps its declared shape."""
    value, images, _ = unpacked
    if value is None and images:
        return images[0] if len(images) == 1 else images
    for image in images:
        run.show(image)
    return value


def observed(name: str, shape: str) -> str:
    return f"Observed result of {name} (it may vary): {shape}"


def digest(definition: object) -> str:
    return hashlib.sha256(json.dumps(definition, sort_keys=True, default=str).encode()).hexdigest()[:16]


def _is_for_the_model(spec: Json) -> bool:
    """Some tools serve only a page that the server shows in the client."""
    display = spec.get("_meta", {}).get("ui")
    audience = display.get("visibility") if isinstance(display, dict) else None
    return not isinstance(audience, list) or "model" in audience


def _says_nothing(result: Type) -> bool:
    """As `{"type": "object"}` does, and a list of those."""
    return any(
        option in (ANY, Map(ANY)) or (isinstance(option, Array) and _says_nothing(option.item))
        for option in options_of(result)
    )
