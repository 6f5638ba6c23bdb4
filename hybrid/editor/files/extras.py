"""The editor's own data, stored under `extras.hybrid` of the document and of each node."""

from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError, field_validator

from hybrid.editor.errors import SceneError
from hybrid.editor.gltf.schema import Json
from hybrid.editor.model import color
from hybrid.editor.model.maths import Vec3
from hybrid.editor.model.records import Environment, Node
from hybrid.editor.model.shapes import Shape

KEY = "hybrid"
VERSION = 1


class NodeData(BaseModel):
    id: str = ""
    prefab: str | None = None
    part: bool = False
    tags: tuple[str, ...] = ()
    components: dict[str, dict[str, Any]] = Field(default_factory=dict)
    material: str | None = None
    own_mesh: int | None = None  # the mesh as it is without `material`
    rotation: Vec3 | None = None  # as it was given, where the quaternion would read back as other angles
    shape: Shape | None = None


class DocumentData(BaseModel):
    last_serial: int = 0
    environment: Environment = Environment()
    prefabs: dict[str, str] = {}
    # For each kind of item: how many are kept even if unused, and how many there were in all.
    # The rest are the editor's copies and meshes, which it drops once nothing shows them.
    kept: dict[str, tuple[int, int]] = {}

    @field_validator("environment")
    @classmethod
    def _colors(cls, environment: Environment) -> Environment:
        for value in (environment.sky, environment.horizon, environment.sun_color):
            color.to_linear(value)
        return environment


Data = TypeVar("Data", NodeData, DocumentData)


def is_open(item: Json) -> bool:
    """Whether there is room for our entry: glTF also allows extras that are not an object."""
    return isinstance(item.get("extras", {}), dict)


def properties(item: Json) -> Json:
    """Everyone else's extras."""
    others = item.get("extras", {}) if is_open(item) else {"value": item["extras"]}
    return {key: value for key, value in others.items() if key != KEY}


def holder(document: Json) -> Json:
    found: Json = document if is_open(document) else document["asset"]
    return found


def read(item: Json, model: type[Data]) -> Data:
    stored = item.get("extras", {}).get(KEY) if is_open(item) else None
    if stored is None:
        return model()
    if not isinstance(stored, dict):
        raise SceneError(f"it has an extra named {KEY!r}, the name of the editor's own data: rename it")
    if (version := stored.get("version")) != VERSION:
        raise SceneError(f"its editor data has version {version}, and this Hybrid reads version {VERSION}")
    try:
        return model.model_validate(stored)
    except ValidationError as error:
        problems = error.errors()
    where = ".".join(str(part) for part in problems[0]["loc"])
    raise SceneError(f"its extras.{KEY}.{where} is malformed: {problems[0]['msg']}")


def write_document(root: Json, data: DocumentData) -> None:
    item = holder(root)
    stored = {"version": VERSION, **data.model_dump(mode="json", exclude_defaults=True)}
    item["extras"] = {**properties(item), KEY: stored}


def of_node(node: Node, own_mesh: int | None, rotation: Vec3 | None) -> Json:
    """A node's NodeData as it is stored. Pydantic would take several times as long over a large scene."""
    stored: Json = {"version": VERSION, "id": node.id}
    optional = {
        "prefab": node.prefab,
        "part": node.part or None,
        "tags": node.tags or None,
        "components": node.components or None,
        "material": node.material,
        "own_mesh": own_mesh,
        "rotation": rotation,
    }
    stored.update((key, value) for key, value in optional.items() if value is not None)
    if node.shape:
        stored["shape"] = node.shape.model_dump(mode="json", exclude_defaults=True) | {
            "kind": node.shape.kind
        }
    return stored


def has_id(node: Node) -> bool:
    """Whether the file that a node came from stores its id."""
    item = node.origin.item() if node.origin else {}
    return is_open(item) and (item.get("extras", {}).get(KEY) or {}).get("id") == node.id
