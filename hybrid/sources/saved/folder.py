"""A folder of saved scripts, as a source of tools."""

import functools
import os
import threading
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, Literal

from hybrid.catalog.context import RunContext
from hybrid.catalog.errors import ToolError
from hybrid.catalog.names import python_function, split_words
from hybrid.catalog.registry import Registry
from hybrid.catalog.source import Source
from hybrid.catalog.tool import Tool, tool_from_schema
from hybrid.project.text import decode
from hybrid.sources.saved import csharp, python, wrapping
from hybrid.sources.saved.function import Preview, SavedFunction

_GROUP = "saved"
_LANGUAGES = {".py": "python", ".cs": "csharp"}
_READERS = {"python": python.read, "csharp": csharp.read}
_WRAPPERS = {"python": wrapping.wrap, "csharp": csharp.wrap}
_MOST_BYTES = 200_000
_LONGEST_NAME = 64


class SavedScripts(Source):
    """Offers `NAME.py`, with its function `NAME`, and `NAME.cs`, with its method, as tools in both languages.

    A saved script runs in the sandbox, inside its caller's transaction and limits. Files may come and go.

    Args:
        folder: It need not exist yet.
        writable: Whether to offer the tool `save_script`, with which a model adds to the folder.
    """

    def __init__(self, folder: str | os.PathLike[str], *, writable: bool = False) -> None:
        self._folder = Path(folder).expanduser().absolute()
        if self._folder.is_file():
            raise NotADirectoryError(f"{self._folder} is a file, not a folder of saved scripts")
        self._files: dict[
            tuple[str, int, int], Tool | str
        ] = {}  # by name, time and size; or why it is broken
        self._problems: list[str] = []
        self._lock = threading.Lock()
        self._saving = Registry()
        if writable:
            self._saving.tool(self._save_script, name="save_script", group=_GROUP)

    def list_tools(self) -> Sequence[Tool]:
        with self._lock:
            self._files = {key: self._files.get(key) or self._load(key[0]) for key in self._listing()}
            tools, self._problems = {tool.name: tool for tool in self._saving}, []
            for (file, _, _), found in self._files.items():
                if isinstance(found, str) or tools.setdefault(found.name, found) is not found:
                    reason = found if isinstance(found, str) else f"another is named {found.name} too"
                    self._problems.append(f"The saved script {file} cannot be used: {reason}.")
            return list(tools.values())

    @property
    def problems(self) -> Sequence[str]:
        self.list_tools()
        return self._problems

    def preview(
        self,
        name: str,
        code: str,
        language: str = "python",
        description: str = "",
        called: Collection[str] | None = None,
    ) -> Preview:
        """What `save` would make of a script. It checks all the same, and writes nothing."""
        if language not in _READERS:
            raise ValueError(f"language must be 'python' or 'csharp', not {language!r}")
        if name != python_function(name) or name != "_".join(split_words(name)) or len(name) > _LONGEST_NAME:
            raise ValueError(f"{name!r} cannot be a script's name: use one such as build_wall")
        if taken := [file for file, _, _ in self._listing() if split_words(file)[:-1] == split_words(name)]:
            raise ValueError(f"{taken[0]} is saved already: choose another name, or delete that file")
        text = code = code.removeprefix("\ufeff").replace("\r\n", "\n")
        if len(code.encode()) <= _MOST_BYTES:
            text = _WRAPPERS[language](name, code, description or name.replace("_", " "))
        if len(text.encode()) > _MOST_BYTES:
            raise ValueError(f"a saved script may have at most {_MOST_BYTES:,} bytes")
        if language == "python":
            wrapping.check_names(code, called)
        function = _READERS[language](name, text)
        _tool(function, language)
        return Preview(text, function.parameters)

    def save(
        self,
        name: str,
        code: str,
        language: str = "python",
        description: str = "",
        called: Collection[str] | None = None,
    ) -> Path:
        """Save a script as the tool `name`, and return its file. Raises ValueError or OSError.

        Unless `code` only defines that function, it becomes its body. The constants that it begins with, and
        what it reads from `args`, become the parameters. No file is ever replaced.

        Args:
            called: The tools that a run of it has called. They tell a tool from an earlier script's function.
        """
        return self._write(name, self.preview(name, code, language, description, called).code, language)

    def _write(self, name: str, text: str, language: str) -> Path:
        self._folder.mkdir(parents=True, exist_ok=True)
        path = self._folder / f"{name}.{'py' if language == 'python' else 'cs'}"
        with path.open("xb") as file:
            file.write(text.encode())
        return path

    def _save_script(
        self,
        context: RunContext,
        name: str,
        code: str,
        description: str,
        language: Literal["python", "csharp"] = "python",
    ) -> str:
        """Save a script that has worked, so that later scripts can call it as a tool.

        Args:
            name: In snake_case.
            code: A typed function of that name, or a plain script whose first constants become parameters.
        """
        try:
            names = wrapping.unknown_names(code) if language == "python" else []
            text = self.preview(name, code, language, description, names).code
            # Here the real tools are at hand. Python looks the names up, and C# compiles the method.
            verdict = context.try_script(f"[{', '.join(names)}]" if language == "python" else text, language)
            if not verdict.passed:
                raise ValueError(f"it would not work by itself. {verdict.text}")
            return self._write(name, text, language).name
        except (OSError, ValueError) as error:
            raise ToolError(f"It was not saved: {str(error).rstrip('.')}.") from None

    def _listing(self) -> list[tuple[str, int, int]]:
        try:
            with os.scandir(self._folder) as entries:
                scripts = [e for e in entries if e.name[0] not in "._" and e.name[-3:] in _LANGUAGES]
                return sorted(
                    (e.name, e.stat().st_mtime_ns, e.stat().st_size) for e in scripts if e.is_file()
                )
        except OSError:
            return []

    def _load(self, file: str) -> Tool | str:
        path = self._folder / file
        language = _LANGUAGES[path.suffix]
        try:
            if path.stat().st_size > _MOST_BYTES:
                return f"it has more than {_MOST_BYTES:,} bytes"
            code = decode(path.read_bytes()).replace("\r\n", "\n")
            return _tool(_READERS[language](path.stem, code), language)
        except (OSError, ValueError, TypeError, RecursionError) as error:
            return str(error).rstrip(".")


def _tool(function: SavedFunction, language: str) -> Tool:
    spec = {
        "name": function.name,
        "description": function.description,
        "inputSchema": function.inputs,
        "outputSchema": {"properties": {"result": function.outputs or {}}, "required": ["result"]},
    }
    handler = functools.partial(_run, function, language)
    return tool_from_schema(
        spec, handler, group=_GROUP, takes_context=True, delegates=True, mentions=function.mentions
    )


def _run(function: SavedFunction, language: str, arguments: dict[str, Any], context: RunContext) -> Any:
    return {"result": context.run_script(function.script_for(arguments), language, arguments)}
