"""Finds a prefab by its name: one made in the scene, else an asset file, else a built-in one."""

import difflib
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

from hybrid.editor.errors import SceneError
from hybrid.editor.files.load import open_file
from hybrid.editor.model import copying
from hybrid.editor.model.maths import ONE, ZERO
from hybrid.editor.model.mesh import Mesh, Surface
from hybrid.editor.model.records import Node
from hybrid.editor.model.scene import Scene
from hybrid.editor.model.solids import Solids
from hybrid.editor.prefabs import buildings, nature, props

BUILT_IN = {build.__name__: build for module in (props, nature, buildings) for build in module.PREFABS}


class Library:
    def __init__(self, scene: Scene, folders: Sequence[Path]) -> None:
        self._scene, self._folders = scene, folders
        self._loaded: dict[str, list[Node]] = {}

    @cached_property
    def _files(self) -> dict[str, Path]:
        """Assets by file stem; a later file with the same stem goes by its path in the folder."""
        files: dict[str, Path] = {}
        for folder in self._folders:
            for path in sorted(folder.rglob("*.[gG][lL]*"), key=lambda path: (len(path.parts), path)):
                inside = path.relative_to(folder)
                hidden = any(part.startswith(".") for part in inside.parts)
                if path.suffix.lower() in (".glb", ".gltf") and not hidden and self._permits(path):
                    files.setdefault(inside.as_posix() if path.stem in files else path.stem, path)
        return files

    def _permits(self, path: Path) -> bool:
        return path.is_file() and any(path.resolve().is_relative_to(folder) for folder in self._folders)

    def descriptions(self) -> dict[str, str]:
        """Every prefab's name, with a few words on it."""
        return {
            **{name: build.__doc__ or "" for name, build in BUILT_IN.items()},
            **{name: f"Asset file in {path.parent.name}." for name, path in self._files.items()},
            **{name: f"Copy of {id}." for name, id in self._scene.settings["prefabs"].items()},
        }

    def nodes(self, name: str) -> Sequence[Node]:
        """A prefab's nodes, parents first. The first has no transform, and the rest are its parts."""
        if master := self._scene.settings["prefabs"].get(name):
            if master not in self._scene.nodes:
                raise SceneError(f"the prefab {name!r} was made from {master}, which has been deleted")
            root, *parts = copying.whole_tree(self._scene, master)
            _, (pitch, _, roll), scale = self._scene.pose(root)
            root = root._replace(position=ZERO, rotation=(pitch, 0.0, roll), scale=scale, visible=True)
            parts = [part._replace(part=True) for part in parts]
            if (root.rotation, root.scale) == (ZERO, ONE):
                return [root, *parts]
            # Placing overwrites the first node's transform, so the size and tilt go on a part.
            data = {field: getattr(root, field) for field in ("tags", "properties", "components", "material")}
            model = root._replace(parent="root", part=True, tags=(), properties={}, components={})
            return [Node("root", root.name, **data), model, *parts]
        if name in self._files:
            if name not in self._loaded:
                self._loaded[name] = self._load(self._files[name])
            return self._loaded[name]
        if name in BUILT_IN:
            return _built_in(name)
        close = difflib.get_close_matches(name.lower(), self.descriptions(), n=3)
        advice = f"did you mean {' or '.join(map(repr, close))}?" if close else "search_prefabs() lists them"
        if not self._folders:
            advice += " (no asset folder is open: a kit's models need --assets FOLDER)"
        raise SceneError(f"no prefab is named {name!r}; {advice}")

    def _load(self, path: Path) -> list[Node]:
        document, scene = open_file(path, self._folders, editable_materials=False)
        nodes = [node for root in scene.children(None) for node in scene.subtree(root.id)]
        driven = {
            c["target"].get("node")
            for animation in document.items("animations")
            for c in animation["channels"]
        }
        driven.update(joint for skin in document.items("skins") for joint in skin["joints"])
        match scene.children(None):
            case [Node(origin=origin, shape=None, shear=None) as root] if (
                (root.position, root.rotation, root.scale) == (ZERO, ZERO, ONE)
                and origin
                and origin.node not in driven
            ):
                return [root, *(node._replace(part=True) for node in nodes[1:])]
        # Otherwise placing would overwrite a transform that the asset or its animations need.
        return [Node("root", ""), *(node._replace(part=True, parent=node.parent or "root") for node in nodes)]


@cache
def _built_in(name: str) -> tuple[Node]:
    def surfaces() -> list[Surface]:
        solids = Solids()
        BUILT_IN[name](solids)
        return solids.surfaces()

    return (Node("root", name, mesh=Mesh(name, surfaces)),)
