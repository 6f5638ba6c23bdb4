"""A `.tscn`, a `.tres` or `project.godot`, read so that it can be changed and written again."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from hybrid.sources.attach.godot.scenes import values
from hybrid.sources.attach.godot.scenes.values import PLAIN, STRING, BadValueError, unquote

ROOT = "."
SUFFIXES = (".tscn", ".tres", ".godot")
EXTERNAL, INTERNAL = "ext_resource", "sub_resource"
REFERENCE = re.compile(rf"{STRING}|(Ext|Sub)Resource\(\s*({STRING}|\d+)\s*\)", re.DOTALL)
"""Strings match too, so that a reference which one merely quotes is passed over."""

_TAGS = {"ExtResource": EXTERNAL, "SubResource": INTERNAL}
_KEY = rf'(?:{STRING}|[^\s="\[;<>][^\n="]*?)'
_PLAIN_LINE = re.compile(rf"({_KEY}) ?= ?({PLAIN})\n")
_ANY_KEY = re.compile(rf"({_KEY})[ \t]*=\s*")
_NEXT_STATEMENT = re.compile(
    r"\[(?:node|sub_resource|ext_resource|resource|connection|editable)\b|[\w/]+ ?=|\Z"
)
_TAG = re.compile(r"\[([^\s\]]+)")
_PLAIN_ATTRIBUTE = re.compile(rf" (\w+)=({PLAIN})(?=[ \]])")
_ANY_ATTRIBUTE = re.compile(r"\s*(\w+)\s*=\s*")
_REQUIRED = {
    EXTERNAL: ("id", "path"),
    INTERNAL: ("id", "type"),
    "node": ("name",),
    "connection": ("signal", "from", "to", "method"),
    "editable": ("path",),
    "resource": (),
}


class DamagedError(ValueError):
    """Its message names the file and the line."""


@dataclass(frozen=True)
class Section:
    """A heading in square brackets, and the lines below it. Values are kept as the file has them."""

    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    """What stands above a key, or under "" above the heading."""
    source: str = ""
    """Its text in the file, until it is edited."""

    def get(self, attribute: str) -> str:
        return unquote(self.attributes.get(attribute, ""))

    @property
    def is_own(self) -> bool:
        """Whether a node is made here. Any other comes with an instance, and only has values set here."""
        return not self.attributes.keys().isdisjoint(("type", "instance", "instance_placeholder"))

    @cached_property
    def path(self) -> str:
        return join(self.get("parent"), self.get("name")) if "parent" in self.attributes else ROOT

    def edited(
        self, attributes: dict[str, str] | None = None, values: dict[str, str] | None = None
    ) -> "Section":
        attributes = self.attributes if attributes is None else attributes
        values = self.values if values is None else values
        if attributes == self.attributes and [*values.items()] == [*self.values.items()]:
            return self
        return replace(self, attributes=attributes, values=values, source="")

    def rewritten(self, rewrite: Callable[[str], str]) -> "Section":
        """With each attribute and value passed through that function."""
        return self.edited(*({k: rewrite(v) for k, v in d.items()} for d in (self.attributes, self.values)))

    def references(self) -> Iterator[tuple[str, str]]:
        """The tag and the id of each resource that it names."""
        for text in (*self.attributes.values(), *self.values.values()):
            yield from references(text)


@dataclass(frozen=True)
class Document:
    sections: tuple[Section, ...] = ()
    newline: str = "\n"
    bom: bytes = b""

    @cached_property
    def is_settings(self) -> bool:
        return bool(self.sections) and self.sections[0].tag not in ("gd_scene", "gd_resource")

    @cached_property
    def nodes(self) -> dict[str, Section]:
        """By their paths from the root. The main resource of a `.tres` counts as its root."""
        return {section.path: section for section in self.tagged("node", "resource")}

    @cached_property
    def resources(self) -> dict[tuple[str, str], Section]:
        return {(section.tag, section.get("id")): section for section in self.tagged(EXTERNAL, INTERNAL)}

    def tagged(self, *tags: str) -> list[Section]:
        return [section for section in self.sections if section.tag in tags]

    def resolve(self, value: "values.Value | None") -> Section | None:
        """The resource that a parsed value names, if it is a reference."""
        if isinstance(value, values.Call) and value.name in _TAGS and value.arguments:
            return self.resources.get((_TAGS[value.name], str(value.arguments[0])))
        return None

    def spelt(self, text: str, *, inner: bool = False) -> str:
        """A value with each file's path in place of its id. With `inner`, no other id is left either."""

        def spell(found: re.Match[str]) -> str:
            if found[1] == "Ext":
                return f"ExtResource({self.resources[EXTERNAL, unquote(found[2])].attributes['path']})"
            return "SubResource()" if found[1] and inner else found[0]

        return REFERENCE.sub(spell, text) if "Resource(" in text else text

    def having(self, sections: Iterable[Section]) -> "Document":
        return replace(self, sections=tuple(sections))

    def to_bytes(self) -> bytes:
        """Sections that were not edited are written as they were read."""
        parts: list[str] = []
        previous = ""
        for section in self.sections:
            is_listed = section.tag == previous and section.tag in (EXTERNAL, "connection", "editable")
            gap = "" if is_listed or not parts else "\n"
            parts += [section.comments.get("", gap), section.source or _text(section, self.is_settings)]
            previous = section.tag
        return self.bom + "".join(parts).replace("\n", self.newline).encode(errors="surrogateescape")


def join(parent: str, name: str) -> str:
    return name if parent == ROOT else f"{parent}/{name}"


def split(path: str) -> tuple[str, str]:
    """The path of a node's parent, and the node's name."""
    parent, _, name = path.rpartition("/")
    return parent or ROOT, name


def references(text: str) -> list[tuple[str, str]]:
    found = REFERENCE.findall(text) if "Resource(" in text else ()
    return [(_TAGS[f"{kind}Resource"], unquote(id)) for kind, id in found if kind]


def read(content: bytes | None, name: str) -> Document:
    """No `content` stands for a file that does not exist. Raises DamagedError."""
    if content is None:
        return Document()
    text = content.decode("utf-8-sig", errors="surrogateescape").replace("\r\n", "\n")
    text += "" if text.endswith("\n") else "\n"
    try:
        placed = list(_sections(text))
        if not name.endswith(".godot"):
            _check(placed)
    except BadValueError as error:
        line = text.count("\n", 0, min(error.position, len(text) - 1)) + 1
        raise DamagedError(f"{name}, line {line}: {error}") from None
    newline = "\r\n" if content.partition(b"\n")[0].endswith(b"\r") else "\n"
    bom = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    return Document(tuple(section for _, section in placed), newline, bom)


def _sections(text: str) -> Iterator[tuple[int, Section]]:
    """Each with the place where it starts. Keys above the first heading make a section with no tag."""
    position = 0
    while (start := values.skip(text, position)) < len(text):
        comments = {"": text[position:start]} if ";" in text[position:start] else {}
        tag, attributes, position = _heading(text, start) if text[start] == "[" else ("", {}, start)
        found: dict[str, str] = {}
        while True:
            if line := _PLAIN_LINE.match(text, position):
                found[unquote(line[1].rstrip())], position = line[2], line.end()
                continue
            first = values.skip(text, position)
            if first == len(text) or text[first] == "[":
                break
            if not (key := _ANY_KEY.match(text, first)):
                is_conflict = text.startswith(("<<<<<<<", "=======", ">>>>>>>"), first)
                problem = "a merge conflict is unresolved" if is_conflict else "expected 'name = value'"
                raise BadValueError(problem, first)
            if ";" in text[position:first]:
                comments[unquote(key[1])] = text[position:first]
            if "\n" in key[0] and _NEXT_STATEMENT.match(text, key.end()):
                raise BadValueError(f"{key[1]} has no value", first)
            end = values.read(text, key.end())[1]
            found[unquote(key[1])], position = text[key.end() : end], _line_end(text, end)
        yield start, Section(tag, attributes, found, comments, text[start:position])
    if ";" in text[position:]:
        yield position, Section(";", comments={"": text[position:]})


def _heading(text: str, start: int) -> tuple[str, dict[str, str], int]:
    if not (tag := _TAG.match(text, start)):
        raise BadValueError("a heading has no name", start)
    attributes, position = {}, tag.end()
    while True:
        if plain := _PLAIN_ATTRIBUTE.match(text, position):
            attributes[plain[1]], position = plain[2], plain.end()
        elif text.startswith("]", closing := values.skip(text, position)):
            return tag[1], attributes, _line_end(text, closing + 1)
        elif key := _ANY_ATTRIBUTE.match(text, position):
            position = values.read(text, key.end())[1]
            attributes[key[1]] = text[key.end() : position]
        else:
            raise BadValueError("a heading has no closing ']'", start)


def _line_end(text: str, position: int) -> int:
    end = text.index("\n", position)
    if (rest := text[position:end].strip()) and not rest.startswith(";"):
        # A string that lost its closing quote runs on to the next quote, so its start is the place to look.
        opening = text.rfind('"', 0, position - 1) if text[position - 1] == '"' else position
        raise BadValueError(f"expected the end of the line, but found {rest[:30]!r}", opening)
    return end + 1


def _check(placed: list[tuple[int, Section]]) -> None:
    if not placed or placed[0][1].tag not in ("gd_scene", "gd_resource"):
        raise BadValueError("expected [gd_scene] or [gd_resource]", placed[0][0] if placed else 0)
    declared = {(section.tag, section.get("id")) for _, section in placed if "id" in section.attributes}
    paths: set[str] = set()
    instances: set[str] = set()
    for position, section in placed[1:]:
        if section.tag not in _REQUIRED and section.tag != ";":
            raise BadValueError(f"Godot knows no heading [{section.tag}]", position)
        for attribute in _REQUIRED.get(section.tag, ()):
            if attribute not in section.attributes:
                raise BadValueError(f"[{section.tag}] has no {attribute}", position)
        for found in REFERENCE.finditer(section.source) if "Resource(" in section.source else ():
            if found[1] and (_TAGS[f"{found[1]}Resource"], unquote(found[2])) not in declared:
                raise BadValueError(f"{found[0]} is not declared", position + found.start())
        if section.tag in ("node", "resource"):
            if (path := section.path) in paths:
                raise BadValueError(f"there is a second node at {path!r}", position)
            parent = split(path)[0]
            if path != ROOT and parent not in paths and instances.isdisjoint(_ancestors(parent)):
                raise BadValueError(f"there is no node {parent!r} to be the parent", position)
            paths.add(path)
            instances.update([path] if "instance" in section.attributes else ())
    if ROOT not in paths:
        raise BadValueError("the file has no root node or main resource", placed[-1][0])


def _ancestors(path: str) -> Iterator[str]:
    while path != ROOT:
        yield (path := split(path)[0])


def _text(section: Section, is_settings: bool) -> str:
    lines = []
    if section.tag not in ("", ";"):
        attributes = "".join(f" {k}={' ' * (k == 'binds')}{v}" for k, v in section.attributes.items())
        lines.append(f"[{section.tag}{attributes}]\n" + "\n" * is_settings)
    for key, value in section.values.items():
        written = values.quote(key) if re.search(r'[^!-~]|[=";\[\]]', key) else key
        lines.append(f"{section.comments.get(key, '')}{written}{'=' if is_settings else ' = '}{value}\n")
    return "".join(lines)
