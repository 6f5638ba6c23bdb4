"""Driving an editor as a script would, and looking inside the files that it saves."""

import io
import json
import struct
import subprocess
from types import SimpleNamespace

import numpy as np
import PIL.Image
import pytest

from hybrid import Editor, Executor, Listener, SceneError
from hybrid.changes.changeset import Origin
from hybrid.editor.patches.patch import Patch
from hybrid.editor.source import HISTORY_NAME
from tests.support import node_package

_VALIDATE = """
const [library, ...files] = process.argv.slice(1);
const check = file => require(library).validateBytes(new Uint8Array(require('fs').readFileSync(file)));
Promise.all(files.map(check)).then(reports =>
    console.log(JSON.stringify(reports.flatMap(r => r.issues.messages.filter(m => m.severity === 0)))));
"""


class Record(dict):
    __getattr__ = dict.__getitem__


class Driver:
    """Each attribute is a tool, called through a real Executor."""

    def __init__(self, *scene, **options):
        self.editor = Editor(*scene, **options)
        self.executor = Executor(self.editor.registry)

    def __getattr__(self, name):
        parameters = list(self.editor.registry[name].input_schema["properties"])

        def call(*positional, **named):
            arguments = {**dict(zip(parameters, positional, strict=False)), **named}
            return json.loads(json.dumps(self.executor.call(name, arguments)), object_hook=Record)

        return call

    def run(self, code, **options):
        return self.executor.run(code, **options)

    def record(self, code):
        """Run a script, and return its patch as it would come back from storage."""
        return _patch_of(self.executor.plan(code))

    def cube(self, x=0, y=0, z=0, **options):
        return self.place_object("cube", [x, y, z], **options).id

    def named(self, name):
        (found,) = self.find_objects(name).objects
        return found.id

    def at(self, id):
        return self.get_object(id).position

    def box(self, id):
        bounds = self.get_bounds([id])
        return [*bounds.min, *bounds.max]


class _Keeper(Listener):
    def run_pending(self, run):
        self.changes = run.changes()


def _patch_of(run):
    run.listeners = run.listeners.plus(keeper := _Keeper())
    if error := run.perform().error:
        raise SceneError(error.message)
    return Patch.from_bytes(keeper.changes.record) if keeper.changes else None


def revert_in(editor, patch):
    """Take a patch back in a run of its own, and return that run's patch."""
    with Executor(editor.registry) as executor:
        changes = patch.change_set("")
        return _patch_of(executor.plan_work(lambda run: run.revert(Origin(HISTORY_NAME), changes, ())))


def draw_in(editor, patch, later=()):
    (source,) = editor.registry.sources
    return source.draw_changes(patch.change_set(""), [each.change_set("") for each in later], None)[""].data


def near(expected, tolerance=1e-4):
    return pytest.approx(expected, abs=tolerance)


def ids(page):
    return [item.id for item in page.objects]


def read_glb(path):
    data = path.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    document, binary = json.loads(data[20:end]), data[end + 8 :]

    def view(index):
        start = document["bufferViews"][index].get("byteOffset", 0)
        return binary[start : start + document["bufferViews"][index]["byteLength"]]

    return SimpleNamespace(json=document, view=view)


def validator_errors(*paths):
    """What the Khronos validator calls an error."""
    command = ["node", "-e", _VALIDATE, str(node_package("gltf-validator")), *map(str, paths)]
    return json.loads(subprocess.run(command, capture_output=True, check=True, timeout=120).stdout)


def pixels(png):
    return np.asarray(PIL.Image.open(io.BytesIO(png)).convert("RGB")).astype(int)
