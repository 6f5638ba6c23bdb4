"""What a scene is made of. Records never change, so undo steps and snapshots can share them."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from hybrid.editor.gltf.document import Document
from hybrid.editor.gltf.schema import Json
from hybrid.editor.model import maths
from hybrid.editor.model.maths import ONE, ZERO, Matrix, Vec3
from hybrid.editor.model.mesh import Mesh
from hybrid.editor.model.shapes import Shape

LightKind = Literal["point", "spot", "directional"]


@dataclass(frozen=True)
class Light:
    kind: LightKind
    color: str
    intensity: float
    range: float | None
    spot_angle: float | None


@dataclass(frozen=True)
class Camera:
    fov: float | None
    near: float
    far: float | None


@dataclass(frozen=True)
class Environment:
    sky: str = "#6db3f2"
    horizon: str = "#eef4f2"
    sun_color: str = "#fff0d6"
    sun_azimuth: float = -35.0
    sun_elevation: float = 40.0
    ambient: float = 0.5
    fog: float = 0.0


class Origin(NamedTuple):
    """The glTF node that an object came from, which holds whatever the editor does not model."""

    document: Document
    node: int
    instance: int = 0  # nodes that were copied together share it, so skins and animations follow each copy

    def item(self) -> Json:
        return self.document.items("nodes")[self.node]


class Node(NamedTuple):
    id: str
    name: str
    parent: str | None = None
    position: Vec3 = ZERO
    rotation: Vec3 = ZERO
    scale: Vec3 = ONE
    shear: Matrix | None = None  # what a file's matrix holds beyond those three; it is applied first
    prefab: str | None = None
    part: bool = False  # inside a prefab: tools see only the object that owns it
    visible: bool = True
    tags: tuple[str, ...] = ()
    properties: dict[str, Any] = {}  # noqa: RUF012 (replaced, never changed in place)
    components: dict[str, dict[str, Any]] = {}  # noqa: RUF012
    material: str | None = None
    light: Light | None = None
    camera: Camera | None = None
    shape: Shape | None = None
    mesh: Mesh | None = None
    origin: Origin | None = None

    def matrix(self) -> Matrix:
        """Its transform in its parent's space."""
        pose = maths.compose(self.position, self.rotation, self.scale)
        return maths.multiply(pose, self.shear) if self.shear else pose


def serial(id: str) -> int:
    """An id's place in the order of creation."""
    return int(id[1:])


def same(a: object, b: object) -> bool:
    if a is b or a != b:
        return a is b
    # Python holds True equal to 1, which JSON does not.
    if isinstance(a, Node) and isinstance(b, Node):
        return repr((a.properties, a.components)) == repr((b.properties, b.components))
    return True
