"""Driving an editor as a script would, and looking inside the files that it saves."""

import io
import json
import struct
import subprocess
from types import SimpleNamespace

import numpy as np
import PIL.Image
import pytest

from hybrid import Executor
from hybrid.editor import Patch, TrackedEditor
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
        self.editor = TrackedEditor(*scene, **options)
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
        patches = []
        self.editor.before_commit(lambda: patches.append(self.editor.pending_patch()))
        result = self.run(code)
        assert result.ok, result.text
        return Patch.from_bytes(patches[0].to_bytes()) if patches else None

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
