"""A folder of play-tests: scripts that pass by ending without an error, and whose changes are never kept."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from hybrid.catalog.context import RunContext
from hybrid.catalog.names import pascal_case
from hybrid.catalog.source import Source
from hybrid.catalog.tool import Tool
from hybrid.catalog.verdict import Verdict
from hybrid.dispatch.result import RunResult
from hybrid.project.text import decode
from hybrid.sources.attach.godot.installation import PROJECT_FILE

if TYPE_CHECKING:
    from hybrid.executor import Executor

WANTS_FILM = "play.wants_film"
"""The key in `RunContext.data` that asks for a film of a play that succeeds, too."""

_LANGUAGES = {".py": "python", ".cs": "csharp", ".csx": "csharp"}
_NOT_IN_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_STRING = r'''"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+\''''


class PlayTests(Source):
    """The files `test_*.py` and `test_*.cs` in a folder. Give it to `Registry.add_source`.

    A script may then add a test, but the owner is asked about one that changes or removes a test.

    Args:
        required: Keep a script that changed something only if all the tests still pass.
        films: Film those tests also when they pass, for a review.
    """

    def __init__(
        self, folder: str | os.PathLike[str], *, required: bool = False, films: bool = False
    ) -> None:
        self.folder = Path(folder).absolute()
        self._required = required
        self._films = films
        self._is_filming = False

    def list_tools(self) -> Sequence[Tool]:
        return ()

    @property
    def instructions(self) -> str:
        rule = " A change is kept only if they all pass." if self._required else ""
        project = next((folder for folder in self.folder.parents if (folder / PROJECT_FILE).is_file()), None)
        if project is None:
            return f"The project has play-tests.{rule}" if rule else ""
        return (
            f"Play-tests are scripts with asserts: res://{self.folder.relative_to(project).as_posix()}/test_*.py."
            f"{rule} You may add one. Changing one needs the owner's leave."
        )

    @property
    def files(self) -> list[Path]:
        """In the order in which they run. A folder that does not exist has none."""
        return sorted(
            file for file in self.folder.rglob("test_*") if file.suffix in _LANGUAGES and file.is_file()
        )

    def prepare(self, context: RunContext) -> None:
        context.data.setdefault(self, self._contents())
        context.data.setdefault(WANTS_FILM, self._is_filming)

    def check_run(self, context: RunContext) -> Sequence[Verdict]:
        now = self._contents()
        if touched := [name for name, content in context.data[self].items() if now.get(name) != content]:
            context.require_review(f"It changes or removes the play-test {', '.join(touched)}.")
        if not self._required:
            return ()
        context.review_code()  # a test that the script has added is about to run
        context.data[WANTS_FILM] = self._films
        verdicts = []
        for name, content in now.items():
            context.progress(f"Running {name}")
            try:
                verdicts.append(context.try_script(decode(content), _language(name), name))
            except ValueError as error:
                verdicts.append(Verdict(name, False, str(error)))
        return verdicts

    def run(self, executor: "Executor", films: bool = False, match: str = "") -> Iterator[Verdict]:
        """Run each test whose name contains `match` as a dry run. A test that fails is always filmed."""
        for name, content in self._contents().items():
            if match not in name:
                continue
            try:
                code = decode(content)
            except ValueError as error:
                yield Verdict(name, False, str(error))
                continue
            self._is_filming = films
            try:
                result = _try(executor, code, _language(name))
            finally:
                self._is_filming = False
            yield Verdict(name, result.ok, result.text, result.films[-1] if result.films else None)

    def save(self, executor: "Executor", name: str, code: str, language: str) -> Path:
        """Keep what a script checked as a test. Raises ValueError, which says why that cannot be done.

        The statements that changed the project are left out, since the test is to judge the project as it is.
        """
        suffix = next((suffix for suffix, known in _LANGUAGES.items() if known == language), None)
        if suffix is None:
            raise ValueError("Only a script can be saved as a test, and this run was a single call.")
        if not re.fullmatch(r"\w+", name):
            raise ValueError(f"A test's name has only letters, digits and underscores, unlike {name!r}.")
        if (file := self.folder / f"test_{name.removeprefix('test_')}{suffix}").exists():
            raise ValueError(f"There is a test {file.name} already. Choose another name.")
        changing = {tool.name for tool in executor.registry if tool.effect != "read"}
        test = _without_calls(code, changing, language)
        result = _try(executor, test, language)
        if not result.ok:
            lead = "It" if test == code else "Without the statements that changed the project, it"
            raise ValueError(f"{lead} does not pass, so it was not saved.\n{result.text}")
        called = {call.tool for call in result.calls}
        if left := sorted(called & changing):
            raise ValueError(f"Its call of {left[0]} cannot be left out, and a test would make it again.")
        if "start_game" not in called:
            raise ValueError("It never starts the game, so it is no play-test.")
        self.folder.mkdir(parents=True, exist_ok=True)
        file.write_bytes(test.strip("\n").encode() + b"\n")
        return file

    def _contents(self) -> dict[str, bytes]:
        return {file.relative_to(self.folder).as_posix(): file.read_bytes() for file in self.files}


def junit_report(timed: Sequence[tuple[Verdict, float]]) -> bytes:
    """The report that CI services read, of verdicts and the seconds that each took."""
    failures = sum(not verdict.passed for verdict, _ in timed)
    totals = {"tests": str(len(timed)), "failures": str(failures), "time": f"{sum(s for _, s in timed):.3f}"}
    suites = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(suites, "testsuite", totals, name="play-tests")
    for verdict, seconds in timed:
        name, text = (_NOT_IN_XML.sub("\ufffd", part) for part in (verdict.name, verdict.text))
        case = ElementTree.SubElement(suite, "testcase", classname="play", name=name, time=f"{seconds:.3f}")
        if verdict.passed:
            ElementTree.SubElement(case, "system-out").text = text
        else:
            ElementTree.SubElement(case, "failure", message=text.partition("\n")[0]).text = text
    report: bytes = ElementTree.tostring(suites, "utf-8", xml_declaration=True)
    return report


def _try(executor: "Executor", code: str, language: str) -> RunResult:
    """A test sees no variable of another's."""
    with executor.sibling() as fresh:
        return fresh.run(code, language, dry_run=True)


def _language(name: str) -> str:
    return _LANGUAGES[Path(name).suffix]


def _without_calls(code: str, tools: Iterable[str], language: str) -> str:
    """Leave out each statement that is only a call of one of the tools. The caller runs what is left."""
    import regex

    names = [pascal_case(tool) if language == "csharp" else tool for tool in tools]
    statement = regex.compile(
        rf"^(?P<indent>[ \t]*)(?:[\w ]+=[ \t]*)?(?:Tools\.)?\L<names>"
        rf"(?P<arguments>\((?:{_STRING}|[^()]|(?&arguments))*+\))[\w.]*;?[ \t]*(?:(?:#|//).*)?(?:\r?\n|\Z)",
        regex.MULTILINE,
        names=names,
    )

    def remove(found: "regex.Match[str]") -> str:
        opening, nothing = ((")", "else"), "{ }") if language == "csharp" else ((":",), "pass")
        is_body = code[: found.start()].rstrip().endswith(opening)
        return f"{found['indent']}{nothing}\n" if is_body else ""

    return statement.sub(remove, code)
