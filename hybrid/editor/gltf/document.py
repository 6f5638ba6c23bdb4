"""One glTF or GLB file, read whole and checked, with the buffers and images that it refers to."""

import base64
import json
import math
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

import numpy as np
from numpy.typing import NDArray

from hybrid.editor.errors import SceneError
from hybrid.editor.gltf import checks, schema
from hybrid.editor.gltf.schema import Json


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever a file's content makes go wrong becomes an error that names the file."""
    try:
        yield
    except SceneError as error:
        raise SceneError(f"cannot open {path.name}: {error}") from None
    except OSError as error:
        raise SceneError(f"cannot open {path}: {error.strerror or error}") from None
    except KeyError as error:
        raise SceneError(f"cannot open {path.name}: malformed glTF: {error} is missing or unknown") from None
    except (TypeError, ValueError, IndexError, AttributeError, OverflowError, RecursionError) as error:
        raise SceneError(f"cannot open {path.name}: malformed glTF: {error}") from None


class Document:
    def __init__(self, root: Json | None = None) -> None:
        self.json: Json = root or {"asset": {"version": "2.0", "generator": "Hybrid"}}
        self.buffers: list[bytes] = []
        self.images: list[bytes] = []

    @classmethod
    def parse(cls, content: bytes, path: Path, folders: Sequence[Path]) -> "Document":
        """The files that it refers to are looked for from `path`, and must lie in one of `folders`."""
        text, binary = _split(content)
        try:
            root = json.loads(text, parse_constant=_finite, parse_float=_finite)
        except (json.JSONDecodeError, UnicodeDecodeError) as error:
            raise SceneError(f"it is not a GLB, and as JSON it is malformed or truncated: {error}") from None
        except RecursionError:
            raise checks.too_deep("its JSON") from None
        checks.check(root)
        document = cls(root)
        for number, buffer in enumerate(document.items("buffers")):
            data = _fetch(buffer["uri"], "buffer", path, folders) if "uri" in buffer else binary
            if len(data) < buffer["byteLength"]:
                raise SceneError(
                    f"buffers[{number}] is truncated: {len(data)} of {buffer['byteLength']} bytes"
                )
            document.buffers.append(data)
        for number, image in enumerate(document.items("images")):
            if not image.keys() & {"uri", "bufferView"}:
                raise SceneError(f"images[{number}] has neither a uri nor a bufferView")
        for view in document.items("bufferViews"):
            document.slice(view)
        for number in range(len(document.items("accessors"))):
            document.array(number)
        document.images = [
            _fetch(image["uri"], "texture", path, folders)
            if "uri" in image
            else bytes(document.slice(document.items("bufferViews")[image["bufferView"]]))
            for image in document.items("images")
        ]
        return document

    def items(self, kind: str) -> list[Json]:
        return schema.items(self.json, kind)

    def roots(self) -> list[int]:
        """The top nodes of the default scene."""
        if scenes := self.items("scenes"):
            return list(dict.fromkeys(scenes[self.json.get("scene", 0)].get("nodes", [])))
        children = {child for node in self.items("nodes") for child in node.get("children", [])}
        return [index for index in range(len(self.items("nodes"))) if index not in children]

    def slice(self, view: Json) -> memoryview:
        start, buffer = view.get("byteOffset", 0), self.buffers[view["buffer"]]
        if not 0 <= start <= start + view["byteLength"] <= len(buffer):
            raise SceneError(f"a buffer view runs past the end of buffers[{view['buffer']}]")
        return memoryview(buffer)[start : start + view["byteLength"]]

    def array(self, index: int) -> NDArray[Any]:
        """An accessor's values, one row for each element."""
        accessor = self.items("accessors")[index]
        shape = (accessor["count"], schema.WIDTHS[accessor["type"]])
        kind = np.dtype(schema.COMPONENT_TYPES[accessor["componentType"]])
        try:
            values = self._view(accessor, shape, kind)
            if sparse := accessor.get("sparse"):
                index_kind = np.dtype(schema.COMPONENT_TYPES[sparse["indices"]["componentType"]])
                rows = self._view(sparse["indices"], (sparse["count"], 1), index_kind)[:, 0]
                values = values.copy()
                values[rows] = self._view(sparse["values"], (sparse["count"], shape[1]), kind)
        except (TypeError, ValueError, IndexError, MemoryError):
            raise SceneError(f"accessors[{index}] does not fit the data in its buffer view") from None
        if accessor.get("normalized"):
            return np.asarray(np.maximum(values / np.iinfo(kind).max, -1.0))
        return values

    def _view(self, holder: Json, shape: tuple[int, int], kind: np.dtype[Any]) -> NDArray[Any]:
        if "bufferView" not in holder:
            return np.zeros(shape, kind)
        view = self.items("bufferViews")[holder["bufferView"]]
        strides = (view.get("byteStride", shape[1] * kind.itemsize), kind.itemsize)
        return np.ndarray(shape, kind, self.slice(view), holder.get("byteOffset", 0), strides)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise SceneError(f"it holds the number {text}, which glTF does not allow")
    return number


def _split(data: bytes) -> tuple[bytes, bytes]:
    """A file's JSON and its binary chunk."""
    if not data.strip():
        raise SceneError("the file is empty")
    if data.startswith(b"version https://git-lfs"):
        raise SceneError("it is a Git LFS pointer, not the model: run 'git lfs pull'")
    if not data.startswith(b"glTF"):
        return data, b""
    if len(data) < 20:
        raise SceneError("the file is truncated inside its header")
    version, length = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise SceneError(f"it is GLB version {version}, and only version 2 is supported")
    if len(data) < length:
        raise SceneError(f"the file is truncated: {len(data)} of {length} bytes")
    chunks: dict[bytes, bytes] = {}
    at = 12
    while at + 8 <= length:
        size, kind = struct.unpack_from("<I4s", data, at)
        if at + 8 + size > length:
            raise SceneError("a chunk is truncated: it runs past the end of the file")
        chunks.setdefault(kind, data[at + 8 : at + 8 + size])
        at += 8 + size
    if b"JSON" not in chunks:
        raise SceneError("the GLB has no JSON chunk")
    return chunks[b"JSON"].rstrip(b"\0"), chunks.get(b"BIN\0", b"")


def _fetch(uri: str, what: str, referrer: Path, folders: Sequence[Path]) -> bytes:
    if uri.startswith("data:"):
        header, _, content = uri.partition(",")
        data = unquote_to_bytes(content) if "%" in content else content.encode()
        try:
            return base64.b64decode(data) if header.endswith(";base64") else data
        except ValueError:
            raise SceneError(f"the data URI of a {what} is truncated, or is not base64") from None
    if "://" in uri:
        raise SceneError(f"its {what} {uri!r} is a URL, and only local files are read")
    path = (referrer.parent / unquote(uri).replace("\\", "/")).resolve()
    if not any(path.is_relative_to(folder) for folder in folders):
        raise SceneError(f"its {what} {uri!r} lies outside the folders given: add its folder to the assets")
    if not path.is_file():
        raise SceneError(f"its {what} {uri!r} is missing")
    return path.read_bytes()
