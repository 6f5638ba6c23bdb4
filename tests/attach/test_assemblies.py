"""The editor's assemblies: other people's, those with no file, and those of the first release's runner."""

import io
import shutil
import subprocess
import tarfile

import pytest

from hybrid.csharp.sdk.build import compile_csharp
from hybrid.sources.attach.frames import Frame
from hybrid.sources.attach.handshake import shake_hands
from tests.attach.editors import EditorProcess, require_mono
from tests.support import ROOT

FIRST_RELEASE = "4f376ad"
PLUGIN = """
    namespace System {
        public static class Tuple { public static int Create() => 0; }
        public class Tuple<A, B> { }
        public struct ValueTuple<A, B> { }
    }
    namespace Vendor { public static class Styles { public static int Count => 7; } }
"""


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    sdk, _, references = require_mono()
    folder = tmp_path_factory.mktemp("plugin")
    (folder / "Plugin.cs").write_text(PLUGIN, encoding="utf-8")
    compile_csharp(sdk, folder / "Plugin.dll", [folder / "Plugin.cs"], references)
    return folder / "Plugin.dll"


def test_a_plugin_from_memory_works_and_its_tuple_does_not_break_ours(
    start_editor, attach, plugin, tmp_path, runtime
):
    shutil.copy(plugin, tmp_path)
    code = "Tuple<int, int> old = Tuple.Create(1, 2); return (old.Item2, Vendor.Styles.Count);"
    result = attach(start_editor(runtime)).run(code, "csharp")
    assert result.value == [2, 7], result.text


def test_an_assembly_whose_file_is_unknown_is_named(start_editor, attach, plugin, tmp_path):
    shutil.copy(plugin, tmp_path)
    editor = start_editor(files=["lost-plugin"])
    executor = attach(editor)
    assert executor.run("Scene.Objects.Count", "csharp").value == 4
    assert (
        "loaded from memory: Plugin. RunnerOptions.LocateAssembly"
        in executor.run("Vendor.Styles.Count", "csharp").text
    )
    (tmp_path / "lost-all").touch()
    executor = attach(editor)
    error = executor.run("1", "csharp").error
    assert error.kind == "host" and "loaded from memory" in error.message
    assert executor.call("find_objects")["total"] == 4


def test_a_runner_of_the_first_release_still_attaches(attach, tmp_path):
    sdk, mono, references = require_mono()
    folders = ["dotnet-host/Package/Runtime", "dotnet-host/Package/Runner", "examples/sample_editor"]
    archive = subprocess.run(["git", "archive", FIRST_RELEASE, *folders], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this copy of the repository lacks the first release's commit")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as sources:
        sources.extractall(tmp_path, filter="data")
    program = tmp_path / "Released.exe"
    code = [path for path in tmp_path.rglob("*.cs") if path.name != "raise_lamps.cs"]
    compile_csharp(sdk, program, code, references, ["-target:exe", "-langversion:9"])
    editor = EditorProcess(tmp_path, mono, program, tmp_path, "60").start()
    try:
        executor, before = attach(editor), editor.scene()
        snippet = (tmp_path / "examples/sample_editor/raise_lamps.cs").read_text(encoding="utf-8")
        assert executor.run(snippet, "csharp", dry_run=True).value == ["Lamp A", "Lamp B"]
        assert executor.run('place_object("cube", [0, 0, 0]); 1 / 0').rolled_back
        assert editor.scene() == before
        assert executor.run(snippet, "csharp").ok
        assert (len(editor.names()), editor.scene()[1]) == (6, 1)
    finally:
        editor.kill()

    # The application of that release must also compile against today's runner.
    today = [
        path for folder in folders[:2] for path in (ROOT / folder).rglob("*.cs") if "obj" not in path.parts
    ]
    application = [path for path in code if "sample_editor" in path.parts]
    compile_csharp(sdk, program, today + application, references, ["-target:exe", "-langversion:9"])


def test_a_snippet_compiled_without_hooks_is_not_run(editor):
    """The first release of Hybrid sends such a one, which would change things unrecorded."""
    snippet = {"version": 1, "image": "", "entry": 0, "lines": [], "blocks": False}
    limits = {"memory_mb": 1, "output_chars": 1, "message_bytes": 1}
    client, incoming, _ = shake_hands(editor.project)
    with client, incoming:
        client.sendall(Frame.of("run", 1, key="k", snippet=snippet, limits=limits).encode())
        assert "Update Hybrid" in Frame.read(incoming).text
