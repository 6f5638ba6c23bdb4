"""Colours a script for the page, as data and never as markup."""

from pygments import token
from pygments.lexers import get_lexer_by_name

_LONGEST_COLOURED = 100_000
_KINDS = {
    token.Comment: "comment",
    token.String: "string",
    token.Number: "number",
    token.Keyword: "keyword",
    token.Operator.Word: "keyword",
}


def highlighted(code: str, language: str) -> list[list[tuple[str, str]]]:
    """For each line, its pieces: a kind, which is empty for plain text, and the text."""
    coloured = language in ("python", "csharp", "json") and len(code) <= _LONGEST_COLOURED
    lexer = get_lexer_by_name(language if coloured else "text", stripnl=False)
    lines: list[list[tuple[str, str]]] = [[]]
    for found, text in lexer.get_tokens(code.rstrip()):
        kind = next((name for family, name in _KINDS.items() if token.is_token_subtype(found, family)), "")
        first, *others = text.split("\n")
        lines[-1].append((kind, first))
        lines += [[(kind, other)] for other in others]
    return lines[:-1] if code.strip() else []
