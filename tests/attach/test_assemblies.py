"""The editor's assemblies: other people's, and those with no file."""

import shutil

import pytest

from hybrid.csharp.sdk.build import compile_csharp
from tests.attach.editors import require_mono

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
