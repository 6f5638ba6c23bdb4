"""The one matcher for the globs that allow, deny, ask about, cover, pin or give an effect to tools."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

from hybrid.catalog.tool import Tool

_WILDCARDS = frozenset("*?[")


class Rule:
    """Globs that are matched against a tool's names, and against `tool:action` for one of its actions.

    A rule that restricts is `wide`: `*delete*` also finds the action `node_manage:delete`, however the call
    capitalises it. In a rule that grants, only a glob with a colon can pick an action.
    """

    def __init__(self, globs: str | Iterable[str], *, wide: bool) -> None:
        self.globs = (globs,) if isinstance(globs, str) else tuple(globs)
        # An editor's transaction names each of its hundred tools, and every run asks about some of them.
        self._patterns = [glob for glob in self.globs if not _WILDCARDS.isdisjoint(glob)]
        self._plain = frozenset(self.globs).difference(self._patterns)
        self._for_actions = self.globs if wide else tuple(glob for glob in self.globs if ":" in glob)
        self._wide = wide

    def __bool__(self) -> bool:
        return bool(self.globs)

    def matches(self, names: Iterable[str], action: str = "") -> bool:
        """Whether it matches a tool with these names as a whole, or else the given action of it."""
        forms = {action, action.strip().lower()} if self._wide else {action}
        return any(
            name in self._plain
            or any(fnmatchcase(name, glob) for glob in self._patterns)
            or (action and any(fnmatchcase(f"{name}:{f}", glob) for glob in self._for_actions for f in forms))
            for name in names
        )

    def may_match(self, names: Collection[str], tool: Tool) -> bool:
        """Whether it matches some call of the tool, as far as that can be told before the call."""
        if tool.actions:
            return any(self.matches(names, action) for action in tool.actions)
        heads = [glob.rpartition(":")[0] for glob in self.globs if ":" in glob] if tool.switch else []
        return self.matches(names) or any(fnmatchcase(name, head) for name in names for head in heads)
