"""Which node of one version of a scene is which node of another."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from difflib import SequenceMatcher

from hybrid.sources.attach.godot.scenes.document import ROOT, Document, Section, join, references, split


def match(old: Document, new: Document, *, guess: bool = True) -> dict[str, str]:
    """The new path of each old node that is still there.

    Godot 4.6 gives nodes ids, which outlast a rename. An id alone is trusted less than a path where the node
    is an instance, because instances of one scene share an id until the whole scene is next saved.
    Without ids, `guess` lets a node pair with the one new node that looks just like it.
    """
    if not (old.nodes and new.nodes):
        return {}
    olds, news = ({p: n for p, n in d.nodes.items() if n.is_own and p != ROOT} for d in (old, new))
    pairs = {ROOT: ROOT}
    ids = {_id(node): path for path, node in news.items() if "unique_id" in node.attributes}
    for path, node in olds.items():
        if "type" in node.attributes and _id(node) in ids:
            pairs[path] = ids.pop(_id(node))
    taken = set(pairs.values())
    newcomers = defaultdict[Hashable, list[str]](list)
    for path in news.keys() - olds.keys() - taken if guess and olds.keys() - pairs.keys() else ():
        newcomers[_looks(new, news[path])].append(path)
    for path, node in olds.items():
        if path in pairs:
            continue
        twin = follow(pairs, path)
        if twin not in news or twin in taken:
            alike = [other for other in newcomers.get(_looks(old, node), ()) if other not in taken]
            guesses = [other for other in alike if _may_be(node, twin, news[other])]
            twin = ids.get(_id(node), guesses[0] if len(guesses) == 1 else "")
            if not twin or twin in taken or twin in olds:
                continue
        pairs[path] = twin
        taken.add(twin)
    return pairs


def follow(pairs: Mapping[str, str], path: str) -> str:
    """Where that path leads now. A node that is in no pair goes along with its parent."""
    if path in pairs or path == ROOT:
        return pairs.get(path, path)
    parent, name = split(path)
    return join(follow(pairs, parent), name)


def children(document: Document) -> dict[str, list[str]]:
    """The paths of the nodes that are made here, in their order, by their parent's path."""
    found = defaultdict[str, list[str]](list)
    for path, node in document.nodes.items():
        if node.is_own and path != ROOT:
            found[split(path)[0]].append(path)
    return found


def displaced(old: Sequence[str], new: Sequence[str]) -> set[str]:
    """The few items of both lists whose moves explain the new order."""
    both = set(old) & set(new)
    old, new = ([item for item in items if item in both] for items in (old, new))
    if old == new:
        return set()
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return both.difference(*(old[start : start + size] for start, _, size in blocks))


def _id(node: Section) -> Hashable:
    return node.attributes.get("unique_id"), node.attributes.get("type")


def _looks(document: Document, node: Section) -> Hashable:
    """Its type and values, as far as they can be told apart without following references."""
    scene = [document.resources[key].get("path") for key in references(node.attributes.get("instance", ""))]
    plain = frozenset((key, "" if references(text) else text) for key, text in node.values.items())
    return node.get("type"), tuple(scene), plain


def _may_be(node: Section, expected: str, other: Section) -> bool:
    """Whether a node that looks the same may be this one, either renamed or moved."""
    if "unique_id" in node.attributes and "unique_id" in other.attributes:
        return False
    (parent, name), (other_parent, other_name) = split(expected), split(other.path)
    return parent == other_parent or name == other_name
