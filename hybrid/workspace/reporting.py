"""Makes the report on all that differs between a git commit and a project's working tree."""

import contextlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Literal

from hybrid import Changes, Listener, RunContext
from hybrid.changes import git
from hybrid.changes.files import FileChange
from hybrid.history.differences import UnreadableError, compare_files
from hybrid.history.pull_request import Report
from hybrid.sources.attach.godot.installation import PLUGIN_FOLDER, PROJECT_FILE, install_files
from hybrid.sources.attach.godot.scenes import document
from hybrid.sources.attach.godot.scenes.comparison import compare
from hybrid.sources.attach.godot.scenes.present import RES
from hybrid.sources.attach.godot.scenes.record import Record, moves
from hybrid.workspace.options import Help, RunOptions, SourceOptions, WorkspaceError
from hybrid.workspace.workspace import Workspace, open_workspace

Progress = Callable[[str], None]

_NOT_THE_GAME = (".godot/", ".hybrid/", f"{PLUGIN_FOLDER.as_posix()}/")
_OWN_FILES = (".md", ".png", ".webp", ".gdignore")
_LOOK_FOR_EDITOR_SECONDS = 2


@dataclass(frozen=True)
class ReportOptions(SourceOptions):
    """Also how the play-tests are run."""

    tests: Annotated[Path | None, Help("The folder of play-tests.", "DIR")] = None
    timeout: Annotated[float | None, Help("A play-test's time limit.", "SECONDS")] = None
    isolation: Annotated[Literal["inprocess", "process"], Help("Where Python runs.")] = "inprocess"


def write_report(options: ReportOptions, ref: str, out: Path, link: str, progress: Progress) -> Report:
    """Writes `report.md` and its pictures into `out`, and nothing anywhere else. Raises WorkspaceError."""
    folder, out = (options.attach or options.project or Path()).resolve(), out.resolve()
    if out.suffix.lower() in (".glb", ".gltf"):  # the `out` of hybrid.toml, which is meant for scripts
        raise WorkspaceError("pass --out DIR, the folder for the report")
    if folder.is_relative_to(out):
        raise WorkspaceError(
            f"--out must name a folder of its own for the report, and {out} holds the project"
        )

    def is_wanted(path: str) -> bool:
        is_report = (folder / path).parent == out and path.endswith(_OWN_FILES)
        return not (is_report or path.startswith(_NOT_THE_GAME))

    try:
        commit = git.commit_of(folder, ref)
        files = git.changed_files(folder, commit, is_wanted)
    except git.GitError as error:
        raise WorkspaceError(str(error)) from None
    report = Report(ref, commit, files, moves(files))
    progress(f"Comparing {len(files):,} files with {ref}")
    _compare_texts(report)
    if (folder / PROJECT_FILE).is_file():
        _ask_godot(report, replace(options, attach=folder), progress)
    else:
        _compare_gltf(report, folder, options.assets or [], progress)
    try:
        if not out.exists():
            out.mkdir(parents=True)
            (out / ".gdignore").touch()  # or Godot would import the pictures, if they are in its project
        for name, content in report.pages(link).items():
            (out / name).write_bytes(content)
    except OSError as error:
        raise WorkspaceError(f"cannot write {error.filename}: {error.strerror}") from None
    return report


def _compare_texts(report: Report) -> None:
    by_path = {file.path: file for file in report.files}
    for path, file in by_path.items():
        if path.endswith(document.SUFFIXES) and path not in report.moves.values():
            before = by_path[report.moves.get(path, path)].before
            try:
                report.entries += compare(document.read(before, path), document.read(file.after, path), path)
            except document.DamagedError as error:
                report.remarks.append(f"A file is damaged: {error}")


def _compare_gltf(report: Report, folder: Path, assets: list[Path], progress: Progress) -> None:
    for file in report.files:
        if file.path.endswith((".glb", ".gltf")):
            progress(f"Drawing {file.path}")
            with tempfile.TemporaryDirectory(prefix="hybrid-") as scratch:
                (old := Path(scratch, "old")).write_bytes(file.before or b"")
                sides = (
                    str(old) if file.before else "/dev/null",
                    str(folder / file.path) if file.after else "/dev/null",
                )
                try:
                    comparison = compare_files(*sides, str(folder / file.path), assets)
                except UnreadableError as error:
                    report.remarks.append(str(error).replace(str(folder / file.path), file.path))
                    continue
            report.entries += [replace(entry, scene=file.path) for entry in comparison.entries]
            if comparison.wants_picture and (picture := comparison.picture()):
                report.pictures[file.path] = picture


def _ask_godot(report: Report, options: ReportOptions, progress: Progress) -> None:
    if not (report.files or options.tests):
        return
    with contextlib.ExitStack() as opened:
        try:
            workspace = opened.enter_context(_godot(options, progress))
        except (WorkspaceError, OSError) as error:
            if options.launch:
                raise WorkspaceError(str(error)) from None
            missing = "pictures or play-tests" if options.tests else "pictures"
            report.remarks.append(f"There are no {missing}: Godot is not open. --launch would start it.")
            return
        _draw(report, workspace)
        if workspace.tests:
            progress(f"Running {len(workspace.tests.files):,} play-tests")
            for verdict in workspace.tests.run(workspace.executor, films=True):
                progress(f"{verdict.name} {'passed' if verdict.passed else 'failed'}")
                report.verdicts.append(verdict)


@contextlib.contextmanager
def _godot(options: ReportOptions, progress: Progress) -> Iterator[Workspace]:
    """A Godot that starts writes into its project, so one that we start gets a copy of the project."""
    given = RunOptions(**{field.name: getattr(options, field.name) for field in fields(options)})
    given = replace(given, mcp=None, scene=None, assets=None, editor=False, history=False, keep_open=False)
    with contextlib.ExitStack() as opened:
        if options.launch and options.attach:
            progress("Starting Godot on a copy of the project")
            scratch = tempfile.TemporaryDirectory(prefix="hybrid-", ignore_cleanup_errors=True)
            copy = Path(opened.enter_context(scratch), options.attach.name)
            left_out = shutil.ignore_patterns(".git", ".hybrid", ".venv", "node_modules")
            shutil.copytree(options.attach, copy, ignore=left_out, ignore_dangling_symlinks=True)
            shutil.rmtree(copy / PLUGIN_FOLDER, ignore_errors=True)
            for path, content in install_files(copy).items():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            given = replace(given, attach=copy, project=copy)
        else:
            given = replace(given, reload_seconds=options.reload_seconds or _LOOK_FOR_EDITOR_SECONDS)
        yield opened.enter_context(open_workspace(given, listeners=[_Telling(progress)]))


def _draw(report: Report, workspace: Workspace) -> None:
    files = [FileChange(RES + file.path, file.before, file.after) for file in report.files]
    changes = Changes(files=files, record=Record(0, [], files, []).to_bytes())

    def work(context: RunContext) -> None:
        for source in workspace.executor.registry.sources:
            for scene, picture in source.draw_changes(changes, (), context).items():
                report.pictures[scene.removeprefix(RES)] = picture.data

    if files:
        result = workspace.executor.plan_work(work).perform()
        report.remarks += result.notes
        if result.error:
            report.remarks.append(f"There are no pictures: {result.error.message}")


class _Telling(Listener):
    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def progress(self, run: RunContext, message: str) -> None:
        if not run.code:  # a play-test's own progress would fill a log
            self._progress(message)
