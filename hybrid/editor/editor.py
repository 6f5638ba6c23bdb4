"""The editor as its owner sees it: open, offer the tools, review, save."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Literal

from hybrid import Registry
from hybrid.editor import tools
from hybrid.editor.autosave import Autosave
from hybrid.editor.errors import SceneError
from hybrid.editor.files import disk
from hybrid.editor.files.load import load
from hybrid.editor.files.save import Encoder
from hybrid.editor.gltf.document import Document, reading
from hybrid.editor.model.changes import Difference
from hybrid.editor.model.scene import Scene, Snapshot
from hybrid.editor.model.undo import UndoHistory
from hybrid.editor.prefabs.library import Library
from hybrid.editor.render import picture
from hybrid.editor.source import EditorSource
from hybrid.editor.tools.group import EditorState

StrPath = str | PathLike[str]


class Editor:
    """A glTF scene in memory, with the tools that edit it. Only `save` and `autosave` write a file.

    Args:
        scene: A .glb or .gltf file to open; by default the scene starts empty.
        assets: Folders whose glTF files can be placed, each under its file stem.

    Raises:
        SceneError: The scene or an asset folder cannot be opened.
    """

    def __init__(
        self, scene: StrPath | None = None, *, assets: StrPath | Sequence[StrPath] | None = None
    ) -> None:
        given = [assets] if isinstance(assets, str | PathLike) else assets or []
        for folder in given:
            if not Path(folder).is_dir():
                raise SceneError(f"the asset folder {folder} does not exist, or is not a folder")
        self._folders = [Path(folder).resolve() for folder in given]
        self._digests: dict[Path, bytes] = {}  # of each file, as this editor last read or wrote it
        document, self._scene = (Document(), Scene()) if scene is None else self._read(Path(scene))
        library = Library(self._scene, self._folders)
        history = UndoHistory(self._scene)
        self._state = EditorState(self._scene, library, history, document, self._scene.snapshot())
        self._source = EditorSource(self._state)
        self._encoder = Encoder(document, self._state.opened.nodes)

    def _read(self, path: Path) -> tuple[Document, Scene]:
        with reading(path):
            content = path.read_bytes()
            loaded = load(content, path, [path.parent.resolve(), *self._folders])
        self._digests[path.resolve()] = disk.digest(content)
        return loaded

    @cached_property
    def registry(self) -> Registry:
        """All the editor's tools, and the transaction that makes a script one undo step."""
        registry = Registry()
        for group in tools.GROUPS:
            group.register(registry, self._state)
        registry.add_transaction(self._source, covers=[tool.name for tool in registry], source=self._source)
        registry.add_source(self._source)
        return registry

    def save(self, path: StrPath, *, keep_other_work: bool = False) -> Path | None:
        """Write one self-contained .glb or .gltf file, atomically. Its folder is made if need be.

        With `keep_other_work`, a file there that is not as this editor last read or wrote it is first
        copied to a backup beside it, and the backup's path is returned.
        """
        suffix, target = Path(path).suffix.lower(), Path(path).resolve()
        if suffix not in (".glb", ".gltf"):
            raise SceneError(f"cannot save {Path(path).name}: the name must end in .glb or .gltf")
        content = self._encoder.encode(self.snapshot(), self._scene.last_serial, binary=suffix == ".glb")
        backup = disk.replace(target, content, self._digests.get(target, b"") if keep_other_work else None)
        self._digests[target] = disk.digest(content)
        return backup

    def autosave(self, path: StrPath, *, replace: bool = False, remark: str = "") -> Autosave:
        """From now on, save as a part of each script's commit, and take in what other programs save there.

        Args:
            replace: Whatever the file holds now may be lost. Otherwise other work goes to a backup.
            remark: A sentence for the result of the first script that is saved.
        """
        self._source.autosave = Autosave(
            Path(path),
            lambda keep: self.save(path, keep_other_work=keep),
            lambda: self.reload(path),
            replace=replace,
            remark=remark,
        )
        return self._source.autosave

    def reload(self, path: StrPath) -> None:
        """Replace the scene by a file's, between scripts. The undo steps and checkpoints are forgotten."""
        document, scene = self._read(Path(path))
        self._state.document, self._state.opened = document, scene.snapshot()
        self._scene.restore(self._state.opened)
        self._scene.last_serial = max(self._scene.last_serial, scene.last_serial)
        self._state.history.clear()
        self._encoder = Encoder(document, self._state.opened.nodes)

    def snapshot(self) -> Snapshot:
        """A marker of the present content, for `changes` and `preview`. Equal content gives equal markers."""
        return self._scene.snapshot()

    def changes(self, since: Snapshot | None = None) -> Difference:
        """What differs from a snapshot, or by default from the scene as it was opened."""
        return Difference.between(since or self._state.opened, self.snapshot())

    def picture(
        self, view: Literal["perspective", "top"] | None = None, *, width: int = 1280, height: int = 720
    ) -> bytes:
        """A PNG of the whole scene. With no `view`, the scene's first camera takes it, if there is one."""
        if view not in (None, "perspective", "top"):
            raise SceneError(f"the view is 'perspective' or 'top', not {view!r}")
        cameras = (node.id for node in self._scene.objects() if node.camera and node.camera.fov)
        through = None if view else next(cameras, None)
        return picture.picture(self._scene, width, height, top=view == "top", through=through)

    def preview(self, since: Snapshot | None = None) -> bytes:
        """A PNG of the scene before and after, with what was added, changed and removed in colour."""
        return picture.preview(Scene.of(since or self._state.opened), self._scene, self.changes(since))
