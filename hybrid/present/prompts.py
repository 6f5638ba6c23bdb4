"""All that a model is told.

The index and each language's rules stand in the tools' descriptions, because some MCP clients never show a
server's instructions to the model. Nothing here may vary between requests, or the prompt would not cache.
"""

from collections.abc import Sequence
from keyword import iskeyword

from hybrid.catalog.csharp import member_names
from hybrid.catalog.tool import Tool
from hybrid.catalog.types import NULL, Record, Scalar
from hybrid.present.lookup import INSTRUCTIONS, Lookup

CLIENT_CUT = 2048
"""Claude Code cuts each description, and a server's instructions, after so many characters."""

SCRIPTS = """\
You use tools{groups} by writing scripts. {first}Do as much as you can in one script, with loops and \
functions, and use results inside it instead of copying them out. What you write costs the most: keep \
scripts short, with no comments, and print only what you need to see."""
READ_FIRST = "First get the definitions of all the tools you will need, in one read_tools call. "
READ_THE_REST = "Do not read the definition of a tool that read_tools lists with its parameters. "
BOTH_LANGUAGES = """\
Python and C# have the same tools, and share one JSON store, state. Prefer Python, which starts faster. Use \
C# to reach an attached editor's own API, or to adapt C# code."""

PINNED = """\
The tools that you can see need no reading. Call them in scripts too, or directly for a single step."""
CALLS_OR_SCRIPT = """\
Make all the calls that do not need each other's results in the same reply; they run in order. For a chain \
of calls, or a loop over many, write one script. Keep your own text short."""

DIRECT_CALLS = """\
Make all the calls that do not need each other's results in the same reply, however many there are; they run \
in order. Prefer a tool that handles many items to many calls. Keep your own text short."""
LOAD_FIRST = "First load all the tools you will need, in one load_tools call. "
DESCRIBE_FIRST = "First get the definitions of all the tools you will need, in one skills call. "

READ_TOOLS = "Get definitions, by names or by a query. No arguments: all names."
LOAD_TOOLS = "Load tools so that you can call them, by exact names or by a query in plain words."
SKILLS = """\
With `tool` and `arguments`, call a tool. With `names`, or a `query` in plain words, get definitions."""

ROLLBACK_PLACE = "<rollback>"
ROLLBACK = {
    "needless": "",
    "always": " A failed script is rolled back.",
    "partly": (
        " A failed script is rolled back where its tools allow. If the result lists calls that remain, "
        "fix the script and run all of it with resume=true, which skips them."
    ),
    "never": " Calls cannot be undone: after a failure, resume=true skips those already made.",
}

PYTHON_BESIDE_TOOLS = """\
Run a Python script, in which the other tools are functions with keyword arguments. Results allow r.key. \
You get back what it prints and its last expression. Variables last.<rollback>"""

_PYTHON = """\
Run a Python script. Tools are global functions; call them with keywords, no import or await. Results are \
dicts and lists that also allow r.key. A failed call raises ToolError. You get back what you print, the last \
expression, and tools' pictures. Variables and the JSON dict `state` last between scripts. Pure standard \
modules can be imported; no files or network.<rollback>"""

_CSHARP = """\
Run C# top-level statements. Tools are PascalCase methods with camelCase named arguments; pass arrays as \
[1, 2, 3] and objects as new { key = 1 }. Typed results have PascalCase members; Json ones take indexers, \
casts and foreach: (string)r["key"]. A failed call throws ToolException. You get back what you write to \
Console, what you return, and tools' pictures. Only the JSON store State lasts between scripts. LINQ and \
System.Numerics are there; no files, network or reflection.<rollback>"""


def for_mcp(prompt: str, reader: str | None) -> str:
    """A prompt that some clients will cut begins by saying so, and how to get the rest."""
    if len(prompt) <= CLIENT_CUT:
        return prompt
    remedy = f'get them whole with {reader}(names=["{INSTRUCTIONS}"])' if reader else "tell the user"
    return f'If these instructions do not end with "END", your client has cut them: {remedy}.\n{prompt}\nEND'


def script_description(language: str, lookup: Lookup) -> str:
    rules, write = (_PYTHON, _python_example) if language == "python" else (_CSHARP, _csharp_example)
    tool = _example_tool(lookup.tools)
    return f"{rules}\n```{language}\n{write(tool, lookup)}\n```" if tool else rules


def _example_tool(tools: Sequence[Tool]) -> Tool | None:
    """The example calls a real tool, so that it runs as it stands and suggests no name that is not there."""
    harmless = [
        tool
        for tool in tools
        if (tool.effect == "read" or tool.name.startswith(("get_", "list_")))
        and not any(parameter.required for parameter in tool.parameters)
        and tool.result != NULL
    ]
    return max(harmless, key=lambda tool: (bool(_field(tool)), bool(_argument(tool))), default=None)


def _argument(tool: Tool) -> tuple[str, int] | None:
    counts = ((p.name, p.default) for p in tool.parameters if p.type == Scalar("integer"))
    return next(((name, default) for name, default in counts if type(default) is int), None)


def _field(tool: Tool) -> str | None:
    fields = tool.result.fields if isinstance(tool.result, Record) else []
    plain = (field.name for field in fields if field.required and isinstance(field.type, Scalar))
    return next((name for name in plain if name.isalpha() and name.isascii() and _is_member(name)), None)


def _is_member(name: str) -> bool:
    return not iskeyword(name) and not hasattr(dict, name)


def _python_example(tool: Tool, lookup: Lookup) -> str:
    argument, field = _argument(tool), _field(tool)
    passed = f"{tool.python_parameters[argument[0]]}={argument[1]}" if argument else ""
    call = f"{lookup.catalog.python_names[tool.name]}({passed})"
    return f'r = {call}\nstate["seen"] = r\nr{f".{field}" if field else ""}'


def _csharp_example(tool: Tool, lookup: Lookup) -> str:
    argument, field = _argument(tool), _field(tool)
    passed = f"{tool.csharp_parameters[argument[0]]}: {argument[1]}" if argument else ""
    member = ""
    if field and isinstance(tool.result, Record):
        member = "." + member_names(lookup.catalog.type_names[tool.result], tool.result)[field]
    call = f"{lookup.catalog.csharp_names[tool.name]}({passed})"
    return f'var r = {call};\nState["seen"] = r;\nreturn r{member};'
