"""How well a server fits its profile, and which of its calls the owner is asked about."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from hybrid.catalog.names import split_words
from hybrid.catalog.rules import Rule
from hybrid.catalog.tool import Asking, Tool
from hybrid.sources.mcp.profiles import Match

_RUNNING = {"call", "eval", "evaluate", "exec", "execute", "install", "invoke", "repl", "run", "shell"}
_CODE = {
    "addon",
    "autoload",
    "code",
    "command",
    "csharp",
    "gdscript",
    "plugin",
    "python",
    "script",
    "scripts",
}
_HARMLESS = {
    *("find", "get", "info", "list", "read", "search", "status", "validate"),
    *("clear", "delete", "detach", "remove", "stop"),
}


def asking(tool: Tool, names: Sequence[str], runs_code: Rule, match: Match | None, action: str) -> Asking:
    """No `ask` rule can name what a profile has never heard of, so the owner is always asked about that."""
    if runs_code.matches(names, action):
        return "with code"
    is_known = match and _lists(match, tool) and not action
    if is_known or tool.effect_of(action) == "read" or not _seems_to_run_code(tool.name, action):
        return "never"
    return "always" if match else "with code"


def misfits(label: str, match: Match, tools: Sequence[Tool]) -> Iterator[str]:
    profile = f"Hybrid's profile of {match.package} {match.profile.version}"
    if match.other_name is not None:
        yield (
            f"{label} calls itself {match.other_name!r}, which {profile} does not know. Only its rules about "
            f'code apply. If it is that server, add "profile": "{match.package}" to its entry.'
        )
    if unknown := [tool.name for tool in tools if not _lists(match, tool)]:
        yield f"{label} has tools that {profile} does not know: {', '.join(unknown)}."
    if suspects := list(_always_asked(tools)):
        yield f"{label} may run code with {', '.join(suspects)}, so you are asked before each such call."


def _always_asked(tools: Iterable[Tool]) -> Iterator[str]:
    for tool in tools:
        for action in tool.actions or [""]:
            if tool.asking(action) == "always":
                yield f"{tool.name}:{action}" if action else tool.name


def _lists(match: Match, tool: Tool) -> bool:
    return any(fnmatchcase(tool.name, glob) for glob in match.profile.tools)


def _seems_to_run_code(name: str, action: str) -> bool:
    """The action says more than the name: `execute_code:get_history` runs nothing."""
    deed = set(split_words(action or name))
    words = deed | set(split_words(name))
    return bool(deed & _RUNNING or (not deed & _HARMLESS and words & (_RUNNING | _CODE)))
