"""Gives a resource the same id in each version of a file, so that their texts can be merged."""

import re
from collections.abc import Iterable, Mapping

from hybrid.sources.attach.godot.scenes.document import (
    EXTERNAL,
    INTERNAL,
    REFERENCE,
    Document,
    Section,
    references,
)
from hybrid.sources.attach.godot.scenes.values import quote, unquote

Key = tuple[str, str]


def labels(
    base: Document, target: Document, ours: Document, holders: Iterable[tuple[Section, Section]]
) -> tuple[dict[Key, str], dict[Key, str]]:
    """The ids that the resources of `base` and of `target` are to have.

    `holders` are nodes of `base`, each with the same node in `ours`.
    """
    taken = set(ours.resources)
    files = {
        name: id for (tag, id), file in ours.resources.items() if tag == EXTERNAL for name in _names(file)
    }

    def fresh(key: Key) -> str:
        tag, id = key
        while (tag, id) in taken:
            id += "b"
        taken.add((tag, id))
        return id

    def file_id(key: Key, file: Section) -> str:
        id = next((files[name] for name in _names(file) if name in files), None) or fresh(key)
        files.update(dict.fromkeys(_names(file), id))
        return id

    of_base = _paired(base, ours, holders)
    for key, resource in base.resources.items():
        if key not in of_base:
            of_base[key] = file_id(key, resource) if key[0] == EXTERNAL else fresh(key)
    of_target, used = {}, {id for (tag, _), id in of_base.items() if tag == INTERNAL}
    for key, resource in target.resources.items():
        if key[0] == EXTERNAL:
            of_target[key] = file_id(key, resource)
        elif key in base.resources and base.resources[key].get("type") == resource.get("type"):
            of_target[key] = of_base[key]
        else:
            is_there = key[1] not in used and _is_surely(resource, ours.resources.get(key))
            of_target[key] = key[1] if is_there else fresh(key)
    return of_base, of_target


def relabelled(section: Section, ids: Mapping[Key, str]) -> Section:
    def relabel(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        key = EXTERNAL if found[1] == "Ext" else INTERNAL, unquote(found[2])
        return f"{found[1]}Resource({quote(ids[key])})"

    if section.tag in (EXTERNAL, INTERNAL):
        section = section.edited(section.attributes | {"id": quote(ids[section.tag, section.get("id")])})
    return section.rewritten(lambda text: REFERENCE.sub(relabel, text) if "Resource(" in text else text)


def _names(file: Section) -> list[str]:
    return [name for name in (file.get("uid"), file.get("path")) if name]


def _is_surely(resource: Section, other: Section | None) -> bool:
    """Whether two with one id are one resource. Ids that Godot did not make may have been dealt anew."""
    if other is None or other.get("type") != resource.get("type"):
        return False
    is_made = re.fullmatch(rf"{re.escape(resource.get('type'))}_[a-z0-9]{{5}}", resource.get("id"))
    return bool(is_made) or other.values == resource.values


def _paired(base: Document, ours: Document, holders: Iterable[tuple[Section, Section]]) -> dict[Key, str]:
    """The resources inside `base` that `ours` has too: by a sure id, else by who holds them, else by id."""
    inner = {key: resource for key, resource in base.resources.items() if key[0] == INTERNAL}
    pairs = {key: key for key, resource in inner.items() if _is_surely(resource, ours.resources.get(key))}
    taken = set(pairs)

    def pair(key: Key, other: Key) -> bool:
        is_free = key in inner and key not in pairs and other in ours.resources and other not in taken
        if is_free and (other[0], ours.resources[other].get("type")) == (INTERNAL, inner[key].get("type")):
            pairs[key] = other
            taken.add(other)
            return True
        return False

    waiting = [*holders, *((inner[key], ours.resources[key]) for key in pairs)]
    for holder, twin in waiting:
        for name, text in holder.values.items():
            keys, others = references(text), references(twin.values.get(name, ""))
            if set(keys) <= set(others) or len(keys) != len(others):
                others = keys  # the list has only grown, or been sorted
            for key, other in zip(keys, others, strict=True):
                if pair(key, other):
                    waiting.append((inner[key], ours.resources[other]))
    for key in inner:
        pair(key, key)
    return {key: other[1] for key, other in pairs.items()}
