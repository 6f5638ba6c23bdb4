"""The check of every recovery task: what is missing, doubled or left over."""

from collections.abc import Iterator, Sequence

from hybrid.bench.suites.editor.stage import Point, Stage, near, some


class Tally:
    """What is in the scene when it is made must stay, and one `prefab` must join it at each of the places."""

    def __init__(self, stage: Stage, prefab: str, places: Sequence[Point]) -> None:
        self._stage, self._prefab, self._places = stage, prefab, places
        self._others = stage.everything()

    def check(self) -> Iterator[str]:
        now = self._stage.everything()
        yield from some(
            "other objects were changed", (now.get(id) != was for id, was in self._others.items())
        )
        yield from self._stage.hidden()
        new = [self._stage.get(id) for id in now.keys() - self._others.keys()]
        new = [thing for thing in new if thing["prefab"] or not thing["children"]]  # a group is welcome
        right = [
            thing["position"]
            for thing in new
            if thing["prefab"] == thing["name"] == self._prefab and near(thing["scale"], [1, 1, 1])
        ]
        counts = [sum(near(at, place) for at in right) for place in self._places]
        yield from some("places are empty", (not count for count in counts))
        if duplicates := sum(count - 1 for count in counts if count):
            yield f"there are duplicates ({duplicates})"
        if leftovers := len(new) - sum(counts):
            yield f"there are leftovers ({leftovers})"
