"""One tool: what it is called, what it takes and gives, and how to run it."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, get_args

from hybrid.catalog import names
from hybrid.catalog.complexity import check_complexity
from hybrid.catalog.dialects import modernise
from hybrid.catalog.schema import Schema, read_parameters, read_type
from hybrid.catalog.types import ANY, STRING, Choice, Field, Record, Type, options_of

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Effect = Literal["read", "undoable", "irreversible"]
Asking = Literal["never", "with code", "always"]

_SWITCHES = ("action", "op", "operation")
_SWITCHES_IF_LISTED = ("command", "subcommand", "method", "verb")


@dataclass(frozen=True)
class TypedFunction:
    """How JSON becomes a function's arguments, and its result becomes JSON."""

    arguments: "TypeAdapter[dict[str, Any]]"
    result: "TypeAdapter[Any]"
    description: str
    inputs: Schema
    outputs: Schema
    context_parameter: str


@dataclass(frozen=True, eq=False)
class Tool:
    """A registered tool. The fields up to `main_thread` are public."""

    name: str
    description: str = field(repr=False)
    input_schema: Schema = field(repr=False)
    output_schema: Schema | None = field(repr=False)
    effect: Effect
    group: str
    concurrent: bool = field(repr=False)
    main_thread: bool = field(repr=False)

    handler: Callable[..., Any] = field(repr=False)
    """Takes one dict of arguments, or keyword arguments if `typed` is set."""

    typed: TypedFunction | None = field(default=None, repr=False)
    keywords: str = field(default="", repr=False)
    pinned: bool = field(default=False, repr=False)
    short_form: str = field(default="", repr=False)
    """What follows its name in Python's index, so that it needs no reading, such as "(path,text)"."""
    takes_context: bool = field(default=False, repr=False)
    """Whether a handler that takes a dict also takes the run's context, after it."""
    delegates: bool = field(default=False, repr=False)
    """Whether it acts only through other tools' calls, so that those are judged in its place."""
    sets_state: bool = field(default=False, repr=False)
    """Whether later calls can depend on it though it changes nothing, as on the choice of a scene."""
    mentions: frozenset[str] = field(default=frozenset(), repr=False)
    """The names that such a tool calls. A catalog gives it the strongest effect among them."""
    action_parameter: str = field(default="", repr=False)
    """Names `switch`, where the schema does not show it."""
    action_effects: Mapping[str, Effect] = field(default_factory=dict, repr=False)
    """Globs of actions, each with its effect. The first that matches counts, and else `effect` does."""
    counts_as: tuple[str, ...] = field(default=(), repr=False)
    """Tools whose work it can do in another way, so that a rule which restricts them restricts it too."""
    asking: Callable[[str], Asking] = field(default=lambda action: "never", repr=False)
    """For an action, when its source wants the owner asked: "with code" means if they review code."""
    original_name: str = field(default="", repr=False)
    """What its source calls it. After a clash, `name` has a prefix."""
    source: object = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "original_name", self.original_name or self.name)
        if not isinstance(self.name, str) or not self.name.strip():
            raise ValueError(f"a tool needs a name, but got {self.name!r}")
        if self.effect not in get_args(Effect):
            raise ValueError(f"{self.name}: effect must be one of {get_args(Effect)}, not {self.effect!r}")
        if not callable(self.handler):
            raise TypeError(f"{self.name}: the handler must be callable, not {self.handler!r}")

    @cached_property
    def signature(self) -> Record:
        """The parameters, in the order in which scripts may pass them: required ones first."""
        record = read_parameters(modernise(self.input_schema), names.pascal_case(self.name))
        record.fields.sort(key=lambda parameter: not parameter.required)
        return record

    @property
    def parameters(self) -> list[Field]:
        return self.signature.fields

    @cached_property
    def switch(self) -> Field | None:
        """The parameter that chooses among its actions, if it has several."""
        by_name = {parameter.name: parameter for parameter in self.parameters}
        if self.action_parameter:
            return by_name.get(self.action_parameter)
        listed = (name for name in _SWITCHES + _SWITCHES_IF_LISTED if _choices(by_name.get(name)))
        free = (name for name in _SWITCHES if name in by_name and STRING in options_of(by_name[name].type))
        return by_name.get(next(listed, "") or next(free, ""))

    @cached_property
    def actions(self) -> list[str]:
        """Those that the schema lists."""
        return _choices(self.switch)

    def action_in(self, arguments: Mapping[str, Any]) -> str:
        action = self.switch and (arguments.get(self.switch.name) or self.switch.default)
        return action if isinstance(action, str) else ""

    def effect_of(self, action: str) -> Effect:
        """Servers that take free text for an action commonly ignore its case, and so does this."""
        folded = action.strip().lower()
        found = (effect for glob, effect in self.action_effects.items() if fnmatchcase(folded, glob.lower()))
        return next(found, self.effect) if action else self.effect

    @cached_property
    def python_parameters(self) -> dict[str, str]:
        """Wire name to Python name."""
        return names.spell_apart((p.name for p in self.parameters), names.python_parameter)

    @cached_property
    def csharp_parameters(self) -> dict[str, str]:
        """Wire name to C# name."""
        return names.spell_apart((p.name for p in self.parameters), names.csharp_parameter)

    @cached_property
    def wraps_result(self) -> bool:
        """Whether results come as `{"result": x}`, of which scripts see only x."""
        return isinstance(self._output, Record) and [f.name for f in self._output.fields] == ["result"]

    @cached_property
    def result(self) -> Type:
        output = self._output
        return output.fields[0].type if self.wraps_result and isinstance(output, Record) else output

    @cached_property
    def _output(self) -> Type:
        if self.output_schema is None:
            return ANY
        return read_type(modernise(self.output_schema), names.pascal_case(self.name) + "Result")


def _choices(parameter: Field | None) -> list[str]:
    options = options_of(parameter.type) if parameter else ()
    values = (value for option in options if isinstance(option, Choice) for value in option.values)
    return list(dict.fromkeys(value for value in values if isinstance(value, str)))


def tool_from_schema(
    spec: Mapping[str, Any],
    handler: Callable[..., Any],
    *,
    effect: Effect | None = None,
    group: str = "",
    concurrent: bool = False,
    main_thread: bool = False,
    **more: Any,
) -> Tool:
    """The tool for one entry of an MCP `tools/list` reply. Without `effect`, its read-only hint decides.

    `more` has further fields of `Tool`. Raises ValueError for an entry that cannot be used.
    """
    if not isinstance(spec, Mapping) or "name" not in spec:
        raise ValueError(f"a tool's spec is an object with 'name' and 'inputSchema', not {spec!r:.200}")
    name = spec["name"]
    inputs = next((spec[key] for key in ("inputSchema", "input_schema", "parameters") if key in spec), None)
    outputs = spec.get("outputSchema")
    for key, schema in (("inputSchema", inputs), ("outputSchema", outputs)):
        if not isinstance(schema, dict | None):
            raise ValueError(f"{name}: {key} must be a JSON Schema object, not {schema!r:.200}")
        try:
            check_complexity(schema or {})
        except ValueError as error:
            raise ValueError(f"{name}: its {key} cannot be used, because {error}") from None
    hints = spec.get("annotations")
    read_only = isinstance(hints, Mapping) and hints.get("readOnlyHint") is True
    return Tool(
        name,
        str(spec.get("description") or ""),
        copy.deepcopy(inputs or {"type": "object", "properties": {}}),
        copy.deepcopy(outputs),
        effect or ("read" if read_only else "irreversible"),
        group,
        concurrent,
        main_thread,
        handler,
        **more,
    )
