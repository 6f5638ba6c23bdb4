"""Ranks tools against plain words: BM25 over weighted fields, with stems, synonyms, compounds and typos."""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA
from snowballstemmer.english_stemmer import EnglishStemmer

from hybrid.catalog.names import split_words
from hybrid.catalog.tool import Tool
from hybrid.catalog.types import Choice, options_of

_FILLER = frozenset(
    "a an and are as at be by can do does for from how i in into is it its me my of on or please so some "  # noqa: SIM905
    "that the their them there these this to want we what which with "
    "could did don has have just let like need our s should t those us was will would you your".split()
)
_SYNONYMS = (
    "create add make new spawn build generate",
    "place put add insert",
    "delete remove destroy erase clear",
    "find search locate query list",
    "get read fetch show inspect",
    "set change edit modify update assign",
    "copy duplicate clone",
    "move translate shift",
    "rotate turn spin",
    "scale resize",
    "replace swap",
    "run execute invoke",
    "check validate verify",
    "picture image screenshot capture render",
    "color colour",
    "child children",
    "big large huge",
    "small little tiny",
    "start begin",
    "stop halt end",
    "error problem issue",
    "center centre",
)
_SYNONYM_WEIGHT = 0.45
_ENDINGS = ("y", "er", "est", "en", "ish", "less")
_PART_WEIGHT = 0.7
_TYPO_WEIGHT = 0.6
_SATURATION = 1.6

_stemmer = EnglishStemmer()
_stemmer_lock = threading.Lock()


class SearchIndex:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = tools
        self._postings: dict[str, dict[int, float]] = defaultdict(dict)
        self._words: set[str] = set()
        for number, tool in enumerate(tools):
            counts: dict[str, float] = defaultdict(float)
            for text, weight, usual_length in _fields(tool):
                words = _words(text)
                self._words.update(words)
                for stem, count in Counter(map(_stem, words)).items():
                    counts[stem] += weight * count / (0.5 + 0.5 * len(words) / usual_length)
            for stem, strength in counts.items():
                self._postings[stem][number] = strength / (strength + _SATURATION)

    def rank(self, query: str) -> list[Tool]:
        """The tools that match any word of `query`, best first."""
        scores: dict[int, float] = defaultdict(float)
        for word in dict.fromkeys(_words(query)):
            best: dict[int, float] = defaultdict(float)
            for stem, weight in self._readings(word):
                postings = self._postings.get(stem, {})
                rarity = math.log(1 + (len(self._tools) + 0.5) / (len(postings) + 0.5))
                for number, strength in postings.items():
                    best[number] = max(best[number], weight * rarity * strength)
            for number, score in best.items():
                scores[number] += score
        return [
            self._tools[number] for number in sorted(scores, key=lambda number: (-scores[number], number))
        ]

    def unheard_of(self, query: str) -> tuple[list[str], int]:
        """The words of `query` that no tool has in any likely reading, and how many words it has in all."""
        words = list(dict.fromkeys(word for word in _words(query) if not word.isdigit()))
        likely = {w: [stem for stem, weight in self._readings(w) if weight >= _SYNONYM_WEIGHT] for w in words}
        return [word for word in words if self._postings.keys().isdisjoint(likely[word])], len(words)

    def _readings(self, word: str) -> Iterator[tuple[str, float]]:
        """The stems that `word` may stand for, and how likely each is."""
        stem = _stem(word)
        yield stem, 1.0
        synonyms = _synonyms(stem)
        yield from ((synonym, _SYNONYM_WEIGHT) for synonym in synonyms)
        if stem in self._postings or synonyms or len(word) < 4:
            return
        yield from ((_stem(part), _PART_WEIGHT) for part in self._parts(word))
        edits = 1 if len(word) < 8 else 2
        for near, _, _ in process.extract(word, sorted(self._words), scorer=OSA.distance, score_cutoff=edits):
            # Slips seldom hit the first letter, where unrelated words (knight, night) often differ.
            yield _stem(near), _TYPO_WEIGHT if near[0] == word[0] else _TYPO_WEIGHT / 3

    def _parts(self, word: str) -> Iterator[str]:
        """The words that the stemmer does not find: mist in misty, river and bed in riverbed."""
        for cut in range(3, len(word)):
            head, tail = word[:cut], word[cut:]
            if tail in _ENDINGS:
                yield from (head, head[:-1] if head[-1] == head[-2] else head + "e")
            elif len(tail) >= 3 and {_stem(head), _stem(tail)} <= self._postings.keys():
                yield from (head, tail)


def _fields(tool: Tool) -> Iterator[tuple[str, float, int]]:
    """Each searchable text with its weight and its usual number of words."""
    summary, _, rest = tool.description.strip().partition("\n")
    choices = (o for p in tool.parameters for o in options_of(p.type) if isinstance(o, Choice))
    yield tool.name, 4.0, 3
    yield summary, 1.5, 12
    yield tool.keywords, 2.0, 20
    yield rest, 0.8, 30
    yield tool.group, 0.8, 1
    yield " ".join(p.name for p in tool.parameters), 0.6, 6
    yield " ".join(str(value) for choice in choices for value in choice.values), 0.6, 10
    yield " ".join(p.description for p in tool.parameters), 0.3, 30


def _words(text: str) -> list[str]:
    return [word for word in split_words(text) if word not in _FILLER]


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    with _stemmer_lock:  # the stemmer keeps the word it is working on in itself
        return str(_stemmer.stemWord(word))


def _synonyms(stem: str) -> list[str]:
    groups = ([_stem(word) for word in group.split()] for group in _SYNONYMS)
    return [other for group in groups if stem in group for other in group if other != stem]
