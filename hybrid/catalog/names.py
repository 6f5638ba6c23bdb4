"""How a name on the wire is spelt in Python and in C#."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Callable, Iterable

_PYTHON_GLOBALS = {
    *(name for name in vars(builtins) if name != "_"),
    *("help", "exit", "quit", "copyright", "credits", "license"),  # present only when `site` has run
    *("state", "tools", "ToolError"),
}
OBJECT_MEMBERS = (
    "Equals",
    "ReferenceEquals",
    "GetType",
    "GetHashCode",
    "ToString",
    "MemberwiseClone",
    "Finalize",
)
_CSHARP_GLOBALS = {"State", "Tools", "Types", "Main", "Console", "Math", "Task", *OBJECT_MEMBERS}
_CSHARP_KEYWORDS = frozenset(
    """abstract as await base bool break byte case catch char checked class const continue decimal default
    delegate do double else enum event explicit extern false finally fixed float for foreach goto if implicit
    in int interface internal is lock long namespace new null object operator out override params private
    protected public readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this
    throw true try typeof uint ulong unchecked unsafe ushort using virtual void volatile while""".split()  # noqa: SIM905
)
_LETTERS_MARKS_AND_DIGITS = ("Lu", "Ll", "Lt", "Lm", "Lo", "Nl", "Mn", "Mc", "Nd")


def _underscored(wire: str) -> str:
    """`wire` with `_` for each character that Python or C# would not take in a name. Any script is fine."""
    if wire.isascii():
        return re.sub(r"\W", "_", wire)
    return "".join(
        c if c <= "\uffff" and unicodedata.category(c) in _LETTERS_MARKS_AND_DIGITS else "_"
        for c in unicodedata.normalize("NFKC", wire)  # as Python does with the names in a script
        if f"_{c}".isidentifier() or not c.isalpha()
    )


def python_parameter(wire: str) -> str:
    name = _underscored(wire)
    if not name.isidentifier():
        name = "_" + name
    return name + "_" if keyword.iskeyword(name) or name == "__debug__" else name


def python_function(wire: str) -> str:
    name = python_parameter(wire)
    return name + "_" if name in _PYTHON_GLOBALS else name


def pascal_case(wire: str) -> str:
    name = "".join(word[0].upper() + word[1:] for word in _underscored(wire).split("_") if word)
    return name if name[:1].isalpha() else "_" + name


def csharp_method(wire: str) -> str:
    name = pascal_case(wire)
    return name + "_" if name in _CSHARP_GLOBALS else name


def spellings_of(wire: str) -> tuple[str, str, str]:
    return wire, python_function(wire), csharp_method(wire)


def csharp_parameter(wire: str) -> str:
    name = re.sub(r"^[A-Z]+(?![a-z])|^.", lambda start: start[0].lower(), pascal_case(wire))
    return "@" + name if name in _CSHARP_KEYWORDS else name


def spell_apart(
    wires: Iterable[str], spell: Callable[[str], str], taken: Iterable[str] = ()
) -> dict[str, str]:
    """Wire name to spelling. Names that need no change keep theirs; a later clash gains a trailing `_`."""
    wires = list(wires)
    used = set(taken)
    spelt: dict[str, str] = {}
    for wire in sorted(wires, key=lambda wire: spell(wire) != wire):
        name = spell(wire)
        while name in used:
            name += "_"
        used.add(name)
        spelt[wire] = name
    return {wire: spelt[wire] for wire in wires}


def closest(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `name` was most likely meant to be, if any is near."""
    from rapidfuzz import fuzz, process

    def words(text: str) -> str:
        return " ".join(split_words(text))

    candidates = list(candidates)
    for scorer, cutoff in ((fuzz.ratio, 70), (fuzz.token_set_ratio, 70), (fuzz.partial_ratio, 100)):
        if best := process.extractOne(name, candidates, scorer=scorer, processor=words, score_cutoff=cutoff):
            return best[0] if min(len(name), len(best[0])) > 2 or scorer is fuzz.ratio else None
    return None


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing."""
    return f" Did you mean {near!r}?" if (near := closest(name, candidates)) else ""


def split_words(text: str) -> list[str]:
    """The lower-case words of prose, `snake_case`, `kebab-case` or `camelCase`."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text)
    return re.findall(r"[^\W_]+", spaced.lower())
