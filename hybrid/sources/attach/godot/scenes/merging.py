"""The three-way merge of a scene, a resource or the project's settings.

It carries the change from `base` to `target` over to `ours`. To revert a run, `base` is what the run left and
`target` is what it found. Both may be excerpts. Where `ours` has changed the same thing in another way,
`target` wins, and the collision is named.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from hybrid.sources.attach.godot.scenes import pieces
from hybrid.sources.attach.godot.scenes.comparison import FILLED_IN, TELLING, Comparer
from hybrid.sources.attach.godot.scenes.document import EXTERNAL, INTERNAL, ROOT, Document, Section, split
from hybrid.sources.attach.godot.scenes.labels import Key, labels, relabelled
from hybrid.sources.attach.godot.scenes.places import GONE, Places, relocated
from hybrid.sources.attach.godot.scenes.values import quote

T = TypeVar("T", bound=Hashable)

_NOTHING = Section("node")
_ATTRIBUTES = ("name", "type", "parent", "parent_id_path", "owner", "owner_uid_path", "index", "unique_id")
_ATTRIBUTES_LAST = ("node_paths", "groups", "instance_placeholder", "instance")
_TRACK = re.compile(r"tracks/(\d+)/type")


@dataclass(frozen=True)
class Merged:
    document: Document
    collisions: list[str]
    missing: list[str]
    """The nodes that were to be removed, and were not there."""
    origins: dict[str, str]
    """The path in `ours` of each node that comes from there, by its path in `document`."""


def merge(base: Document, target: Document, ours: Document) -> Merged:
    if ours.is_settings:
        return _merge_settings(base, target, ours)
    return _SceneMerge(base, target, ours).result()


def weave(ours: Iterable[T], target: Sequence[T], placed: set[T]) -> list[T]:
    """`ours`, with each of `placed` right after the item that it follows in `target`."""
    kept = [item for item in ours if item not in placed]
    present, following, anchor = set(kept), defaultdict[T | None, list[T]](list), None
    for item in target:
        if item in placed:
            following[anchor].append(item)
        elif item in present:
            anchor = item
    return following[None] + [item for first in kept for item in (first, *following.get(first, ()))]


class _Values:
    """Merges the values of sections whose ids and paths already agree."""

    def __init__(self, base: Document, target: Document, ours: Document) -> None:
        self.collisions: list[str] = []
        self._wanted, self._since = Comparer(base, target), Comparer(base, ours)
        self._left = Comparer(ours, target)

    def merge(self, name: str, *sides: Mapping[Any, Any], within: str = "") -> dict[Any, Any]:
        base, target, ours = sides
        chosen = dict(ours)
        for key in {**base, **target}:
            label = within or str(key)
            value = self._pick(name, label, base.get(key), target.get(key), ours.get(key))
            if value is None:
                chosen.pop(key, None)
            else:
                chosen[key] = value
        order = weave((key for key in ours if key in chosen), [*target], chosen.keys() - ours.keys())
        return {key: chosen[key] for key in order}

    def altered(self, old: Section, now: Section, *, in_target: bool = False) -> list[str]:
        """What a person has changed in a node or a resource, as against its version in `base` or `target`."""
        olds, nows = (s.values | {k: v for k, v in s.attributes.items() if k in TELLING} for s in (old, now))
        return [
            key
            for key in olds | nows
            if not (key not in olds and (nows[key] == "null" or FILLED_IN.fullmatch(key)))
            and not (
                _same(self._left, key, nows.get(key), olds.get(key))
                if in_target
                else _same(self._since, key, olds.get(key), nows.get(key))
            )
        ]

    def _pick(self, name: str, key: str, base: Any, target: Any, ours: Any) -> Any:
        if _same(self._wanted, key, base, target) or _same(self._left, key, ours, target):
            return ours
        if _same(self._since, key, base, ours):
            return target
        texts = [pieces.IDENTITY if key == "transform" and t is None else t for t in (base, target, ours)]
        parts = [pieces.take_apart(key, text) for text in texts if isinstance(text, str)]
        if parts and (last := parts[-1]) and all(part and part.kind == last.kind for part in parts):
            found = iter(part.items for part in parts if part)
            return last.write(
                self.merge(name, *({} if t is None else next(found) for t in texts), within=key)
            )
        what = "some of the same cells" if isinstance(base or target, bytes | tuple) else key
        self.collisions.append(f"{what} of {name} changed again since")
        return target


def _same(comparer: Comparer, key: str, old: Any, new: Any) -> bool:
    """A reference to one resource is the same whatever that holds, since the resource is merged by itself."""
    is_text = isinstance(old, str | None) and isinstance(new, str | None)
    return bool(old == new or (is_text and not comparer.texts(key, old, new)))


class _SceneMerge:
    def __init__(self, base: Document, target: Document, ours: Document) -> None:
        self._places = places = Places(base, target, ours)
        self._origins = {places.of_ours(path): path for path in ours.nodes}
        holders = [
            (node, ours.nodes[self._origins[places.of_base(path)]])
            for path, node in base.nodes.items()
            if places.of_base(path) in self._origins
        ]
        base_ids, target_ids = labels(base, target, ours, holders)
        self._base = base.having(relabelled(s, base_ids) for s in relocated(base, places.of_base))
        self._target = target.having(relabelled(s, target_ids) for s in relocated(target, places.of_target))
        self._ours = ours.having(relocated(ours, places.of_ours))
        self._values = _Values(self._base, self._target, self._ours)
        self._collisions = self._values.collisions
        self._collisions += places.collisions
        self._nodes: dict[str, Section] = {}
        if len(self._origins) < len(ours.nodes):
            clashes = (p for p in ours.nodes if self._origins[places.of_ours(p)] != p)
            self._collisions += [
                f"the name '{places.of_ours(path)}' has been taken since" for path in clashes
            ]

    def result(self) -> Merged:
        self._merge_nodes()
        self._drop_orphans()
        body = [*self._in_tree_order(), *self._links()]
        sections = [self._unmarked(section) for section in (*self._resources(body), *body)]
        heading = self._ours.sections[0]
        kinds = [
            {
                key: d.sections[0].attributes[key]
                for key in ("type", "script_class")
                if key in d.sections[0].attributes
            }
            for d in (self._base, self._target)
        ]
        attributes = self._values.merge("the file", *kinds, heading.attributes)
        if "load_steps" in attributes and len(sections) - len(body) != len(self._ours.resources):
            attributes["load_steps"] = str(len(sections) - len(body) + 1)
        document = self._ours.having([heading.edited(attributes), *sections, *self._ours.tagged(";")])
        origins = {path: origin for path, origin in self._origins.items() if path in self._nodes}
        collisions = [text.replace(GONE, "") for text in dict.fromkeys(self._collisions)]
        return Merged(document, collisions, self._places.missing, origins)

    def _merge_nodes(self) -> None:
        base, target, ours = self._base.nodes, self._target.nodes, self._ours.nodes
        for path in ours | target | base:
            old, new, now = base.get(path), target.get(path), ours.get(path)
            if GONE in path:
                if now and not old:
                    self._collisions.append(f"'{path}' has been put there since, below a node that would go")
                elif now and old and (keys := self._values.altered(old, now)):
                    self._collisions.append(f"{', '.join(keys)} of '{path}' changed since, and it would go")
            elif new and new.is_own and not (old and old.is_own):
                if now and self._values.altered(new, now, in_target=True):
                    self._collisions.append(f"the name '{path}' has been taken since")
                self._keep(path, now or new)
            elif now and not (old or new):
                self._nodes[path] = now
            elif now or not (old and old.is_own):
                self._keep(path, self._node(path, old or _NOTHING, new or _NOTHING, now))
            elif new and self._values.merge("", old.values, new.values, old.values) != old.values:
                self._collisions.append(f"'{path}' is no longer there")

    def _node(self, path: str, old: Section, new: Section, now: Section | None) -> Section:
        name = "the resource" if old.tag == "resource" else f"'{path}'"
        if now is None:
            now = Section("node", {k: v for k, v in new.attributes.items() if k not in TELLING})
        merged = (*TELLING, "node_paths", *(["name"] if path == ROOT else []))
        sides = ({k: v for k, v in s.attributes.items() if k in merged} for s in (old, new))
        attributes = self._values.merge(name, *sides, now.attributes)
        if path in self._places.placed or not now.is_own:
            for key in ("index", "parent_id_path"):
                if key in new.attributes or now.is_own:
                    attributes[key] = new.attributes.get(key, "")
        if attributes != now.attributes:
            order = dict.fromkeys([*_ATTRIBUTES, *_ATTRIBUTES_LAST, *attributes])
            attributes = {key: attributes[key] for key in order if attributes.get(key)}
        return now.edited(attributes, self._values.merge(name, old.values, new.values, now.values))

    def _keep(self, path: str, node: Section) -> None:
        if (
            node.is_own
            or path == ROOT
            or node.values
            or "groups" in node.attributes
            or node is self._ours.nodes.get(path)
        ):
            self._nodes[path] = node

    def _drop_orphans(self) -> None:
        for path in sorted(self._nodes.keys() - (self._ours.nodes.keys() - self._places.placed)):
            parent, name = split(path)
            if not self._exists(parent if self._nodes[path].is_own else path):
                self._collisions.append(f"'{parent}', which held '{name}', is no longer there")
                del self._nodes[path]

    def _exists(self, path: str) -> bool:
        """Whether the node is made in this file, or may come with an instance that is."""
        holder = path
        while not self._is_made(holder):
            holder = split(holder)[0]
        return holder == path or "instance" in self._nodes[holder].attributes

    def _in_tree_order(self) -> Iterator[Section]:
        ours, target = (
            _families(p for p in self._ours.nodes if p in self._nodes),
            _families(self._target.nodes),
        )
        present, placed = _families(self._nodes), self._places.placed
        waiting = [ROOT]
        while waiting:
            path = waiting.pop()
            if path in self._nodes:
                yield self._nodes[path]
            if family := present.get(path):
                known, wanted = ours.get(path, {}), target.get(path, {})
                moved = {
                    child for child in family if child in wanted and (child in placed or child not in known)
                }
                waiting += reversed(weave({**known, **family}, [*wanted], moved))

    def _links(self) -> Iterator[Section]:
        """Signals' connections, and which instances have editable children."""
        base, target, ours = (
            {_link_key(section): section for section in document.tagged("connection", "editable")}
            for document in (self._base, self._target, self._ours)
        )
        details = ({key: _link_details(link) for key, link in side.items()} for side in (base, target, ours))
        chosen = self._values.merge("the scene", *details, within="a signal's connection")
        opened = {
            split(p)[0] for p, node in self._nodes.items() if not (node.is_own and self._is_made(split(p)[0]))
        }
        for key in sorted({**chosen, **ours}, key=lambda key: key[0]):
            link = (
                ours[key]
                if key in ours and chosen.get(key) in (None, _link_details(ours[key]))
                else target[key]
            )
            ends = [link.get(end) for end in ("from", "to", "path") if end in link.attributes]
            lost = [end for end in ends if GONE in end or (key not in ours and not self._exists(end))]
            if (
                link.tag == "editable"
            ):  # without it, Godot's next save would drop later changes to the children
                is_used = any(f"{path}/".startswith(f"{ends[0]}/") for path in opened)
                yield from [link] if not lost and (key in chosen or is_used) else []
            elif key in chosen and lost:
                how = "would go" if GONE in lost[0] else "is no longer there"
                signal = f"{link.get('signal')} of '{link.get('from')}'"
                self._collisions.append(
                    f"the signal {signal} is connected to '{link.get('to')}', but '{lost[0]}' {how}"
                )
            elif key in chosen:
                yield link

    def _is_made(self, path: str) -> bool:
        return path == ROOT or self._nodes.get(path, _NOTHING).is_own

    def _resources(self, body: Sequence[Section]) -> list[Section]:
        """Those that are in use, each after those that it needs, and those that nothing used before."""
        base, target, ours = self._base.resources, self._target.resources, self._ours.resources
        found: dict[Key, Section] = {}
        entered: set[Key] = set()

        def visit(key: Key) -> None:
            if key not in entered:
                entered.add(key)
                resource = self._resource(base.get(key), target.get(key), ours.get(key))
                for inner in resource.references():
                    visit(inner)
                found[key] = resource

        used = {key for section in self._ours.sections for key in section.references()}
        unused = [key for key in ours if key not in used and (key not in base or key in target)]
        for key in [*unused, *(key for section in body for key in section.references())]:
            visit(key)
        for key in ours.keys() & base.keys() - found.keys():
            if key[0] == INTERNAL and (keys := self._values.altered(base[key], ours[key])):
                self._collisions.append(
                    f"{', '.join(keys)} of {_name(ours[key])} changed since, and it would go"
                )
        kept, found, entered = found, {}, set()
        restored = kept.keys() & target.keys() - ours.keys()
        for key in weave((key for key in {**ours, **kept} if key in kept), [*target], restored):
            _after_its_needs(key, kept, found, entered)
        return sorted(found.values(), key=lambda resource: resource.tag != EXTERNAL)

    def _resource(self, old: Section | None, new: Section | None, now: Section | None) -> Section:
        if not (old and new and now):
            return now or new or old or _NOTHING
        if now.tag == EXTERNAL:  # one uid, whose file may have moved
            is_as_left = now.get("path") == old.get("path")
            return now.edited(now.attributes | {"path": new.attributes["path"]}) if is_as_left else now
        merged = self._values.merge(_name(now), old.values, new.values, now.values)
        tracks = [int(found[1]) for key in merged if (found := _TRACK.fullmatch(key))]
        if sorted(tracks) != list(range(len(tracks))):
            self._collisions.append(f"the tracks of {_name(now)} have changed since")
        return now.edited(values=merged)

    def _unmarked(self, section: Section) -> Section:
        marked = [key for key, text in section.values.items() if GONE in text]
        if not marked:
            return section
        is_node = section.tag == "node"
        twins = self._target.nodes if is_node else {id: s for (_, id), s in self._target.resources.items()}
        twin = twins.get(section.path if is_node else section.get("id"), _NOTHING)
        for key in marked:
            if GONE not in twin.values.get(key, ""):
                holder = f"'{section.path}'" if is_node else _name(section)
                end = re.findall(rf'([^"/]*){GONE}', section.values[key])[0]
                self._collisions.append(f"{key} of {holder} now leads to '{end}', which would go")
        return section.rewritten(lambda text: text.replace(GONE, ""))


def _after_its_needs(
    key: Key, resources: Mapping[Key, Section], found: dict[Key, Section], entered: set[Key]
) -> None:
    if key not in entered:
        entered.add(key)
        for inner in resources[key].references():
            if inner[0] == INTERNAL:
                _after_its_needs(inner, resources, found, entered)
        found[key] = resources[key]


def _families(paths: Iterable[str]) -> dict[str, dict[str, None]]:
    """Each parent's children in order, with the nodes of instances that the file only passes through."""
    families = defaultdict[str, dict[str, None]](dict)
    listed = dict.fromkeys(paths)
    for path in listed:
        while path != ROOT:
            parent = split(path)[0]
            families[parent][path] = None
            path = ROOT if parent in listed else parent
    return families


def _link_key(link: Section) -> tuple[str, ...]:
    return link.tag, *map(link.get, ("signal", "from", "to", "method", "path"))


def _link_details(link: Section) -> str:
    return quote(" ".join(link.attributes.get(key, "") for key in ("flags", "binds", "unbinds")))


def _name(resource: Section) -> str:
    return f"the {resource.get('type')} '{resource.get('id')}'"


def _merge_settings(base: Document, target: Document, ours: Document) -> Merged:
    values = _Values(base, target, ours)
    olds, news, nows = ({s.tag: s for s in document.sections} for document in (base, target, ours))
    sections = []
    for tag in weave(nows, [*news], news.keys() - nows.keys()):
        now = nows.get(tag, Section(tag))
        merged = values.merge(
            f"[{tag}]", olds.get(tag, _NOTHING).values, news.get(tag, _NOTHING).values, now.values
        )
        if merged or (tag in nows and not now.values):
            sections.append(now.edited(values=merged))
    return Merged(ours.having(sections), list(dict.fromkeys(values.collisions)), [], {})
