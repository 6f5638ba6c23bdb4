"""The type tree: the little that stubs and bindings need to know of a JSON Schema."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias


@dataclass(frozen=True)
class Scalar:
    kind: Literal["string", "integer", "number", "boolean", "null", "any"]


@dataclass(frozen=True, eq=False)
class Choice:
    """One of some fixed values. `title` is empty unless the schema shares it under a name."""

    values: tuple[Any, ...]
    title: str = ""
    description: str = ""


@dataclass(frozen=True)
class Array:
    item: "Type"
    length: int | None = None


@dataclass(frozen=True)
class Tuple:
    """An array whose places have different types."""

    items: tuple["Type", ...]


@dataclass(frozen=True)
class Map:
    value: "Type"


@dataclass(frozen=True)
class Union:
    options: tuple["Type", ...]


@dataclass(frozen=True, eq=False)
class Field:
    """A property of a record, or a parameter of a tool. A `default` of None means none is known."""

    name: str
    type: "Type"
    required: bool
    description: str = ""
    default: Any = None


@dataclass(eq=False)
class Record:
    """An object with named fields, through which it may contain itself. `open` ones take other keys too."""

    title: str
    description: str = ""
    fields: list[Field] = field(default_factory=list, repr=False)
    open: bool = False


Type: TypeAlias = Scalar | Choice | Array | Tuple | Map | Union | Record
Named: TypeAlias = Record | Choice

ANY = Scalar("any")
NULL = Scalar("null")
STRING = Scalar("string")
INTEGER = Scalar("integer")
NUMBER = Scalar("number")


def options_of(type_: Type) -> tuple[Type, ...]:
    return type_.options if isinstance(type_, Union) else (type_,)


def union_of(types: Iterable[Type]) -> Type:
    """The simplest type that covers `types`, with null last."""
    options = list(dict.fromkeys(option for type_ in types for option in options_of(type_)))
    if not options or ANY in options:
        return ANY
    if NUMBER in options and INTEGER in options:
        options.remove(INTEGER)
    options.sort(key=lambda option: option == NULL)
    return options[0] if len(options) == 1 else Union(tuple(options))


def without_null(type_: Type) -> Type:
    return union_of(option for option in options_of(type_) if option != NULL)


def parts_of(type_: Type) -> tuple[Type, ...]:
    match type_:
        case Array(item=part) | Map(value=part):
            return (part,)
        case Tuple(items=parts) | Union(options=parts):
            return parts
        case Record(fields=fields):
            return tuple(field.type for field in fields)
    return ()


def named_types(roots: Iterable[Type]) -> Iterator[Named]:
    """Each record and titled choice that `roots` reach, once, in order of first mention."""
    seen: set[Named] = set()
    pending = list(roots)[::-1]
    while pending:
        type_ = pending.pop()
        if isinstance(type_, Record) or (isinstance(type_, Choice) and type_.title):
            if type_ in seen:
                continue
            seen.add(type_)
            yield type_
        pending.extend(reversed(parts_of(type_)))


def shape_of(named: Named) -> tuple[object, ...]:
    """A key that is equal for types with the same title and structure, whichever tools they came from."""
    reached = {part: number for number, part in enumerate(named_types([named]))}

    def mention(type_: Type) -> object:
        match type_:
            case Scalar():
                return type_
            case Record():
                return reached[type_]
            case Choice():
                return repr(type_.values)
        return (type(type_), getattr(type_, "length", None), *map(mention, parts_of(type_)))

    def spell(part: Named) -> object:
        if isinstance(part, Choice):
            return (part.title, mention(part))
        return (part.title, part.open, *((f.name, f.required, mention(f.type)) for f in part.fields))

    return tuple(map(spell, reached))
