"""Materials, lights and cameras. Colours are "#rrggbb" or CSS names."""

from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from hybrid.editor.errors import SceneError
from hybrid.editor.model import color as colors
from hybrid.editor.model import maths
from hybrid.editor.model.material import Material
from hybrid.editor.model.maths import Vec3
from hybrid.editor.model.records import Camera, Light, LightKind
from hybrid.editor.model.scene import Scene
from hybrid.editor.tools import common
from hybrid.editor.tools.common import PAGE, Affected, Fraction, Index, NonNegative, Page, Placed, Positive
from hybrid.editor.tools.group import Group

tools = Group("looks")
Angle = Annotated[float, Field(gt=0, lt=180)]


@dataclass
class MaterialPage(Page):
    """next_offset is null on the last page."""

    materials: list[Material]


@tools.edit
def create_material(
    scene: Scene,
    name: str,
    color: str,
    metallic: Fraction = 0,
    roughness: Fraction = 0.9,
    emissive: str = "#000000",
    opacity: Fraction = 1,
) -> Material:
    """Define a new surface finish: matte, shiny metal, glowing or transparent glass.

    Args:
        color: "#rrggbb" or a CSS name.
    """
    if not name or name in scene.materials:
        raise SceneError(f"{name!r} is empty or taken: pick another name, or use update_material")
    scene.write("materials", name, Material(name))
    return update_material(scene, name, color, metallic, roughness, emissive, opacity)


@tools.edit
def update_material(
    scene: Scene,
    name: str,
    color: str | None = None,
    metallic: Fraction | None = None,
    roughness: Fraction | None = None,
    emissive: str | None = None,
    opacity: Fraction | None = None,
) -> Material:
    """Tweak an existing material wherever it is used: its colour, gloss, glow or transparency."""
    changes = common.given(metallic=metallic, roughness=roughness, opacity=opacity)
    changes.update(
        {key: colors.parse(text) for key, text in common.given(color=color, emissive=emissive).items()}
    )
    material = replace(_material(scene, name), **changes)
    scene.write("materials", name, material)
    return material


@tools.read
def list_materials(scene: Scene, limit: Index = PAGE, offset: Index = 0) -> MaterialPage:
    """List the materials that can be assigned and edited: those made here, and the opened file's."""
    return MaterialPage(
        *common.page([scene.materials[name] for name in sorted(scene.materials)], limit, offset)
    )


@tools.edit
def assign_material(scene: Scene, ids: list[str], material: str | None = None) -> Affected:
    """Apply a named material to objects and their children. With none, they get their own look back."""
    textured = material is not None and _material(scene, material).textured
    tops = scene.topmost(ids)
    for node in [node for top in tops for node in scene.subtree(top.id)]:
        if textured and node.mesh and not node.mesh.has_uv:
            raise SceneError(f"{material!r} has a texture, and {node.id} has no texture coordinates")
        scene.update(node.id, material=material)
    return Affected(len(tops))


@tools.edit
def set_color(scene: Scene, ids: list[str], color: str) -> Affected:
    """Paint or tint objects and their children one plain colour: "#rrggbb", or red, green, blue, yellow..."""
    name = shade = colors.parse(color)
    while scene.materials.get(name, Material(name, shade)) != Material(name, shade):
        name += "+"
    scene.write("materials", name, Material(name, shade))
    return assign_material(scene, ids, name)


@tools.edit
def create_light(
    scene: Scene,
    position: Vec3,
    kind: LightKind = "point",
    color: str = "#ffffff",
    intensity: NonNegative = 50,
    range: Positive | None = None,
    spot_angle: Angle | None = None,
    target: Vec3 | None = None,
    name: str = "light",
) -> Placed:
    """Add a light source to illuminate a dark place: a bulb or torch, a spotlight or a sun. World, metres.

    Args:
        intensity: Candela; lux if directional.
        spot_angle: The whole cone, in degrees; by default 60.
        target: What it shines at; by default straight down.
    """
    if kind == "point" and target:
        raise SceneError("a point light has no direction, so it takes no target")
    light = Light(kind, "#ffffff", intensity, None, 60.0 if kind == "spot" else None)
    rotation = maths.aim(maths.sub(position, target) if target else (0, 1, 0))
    node = scene.add(name, position=position, rotation=rotation, light=light)
    update_light(scene, node.id, color, intensity, range, spot_angle)
    return common.placed(node)


@tools.edit
def update_light(
    scene: Scene,
    id: str,
    color: str | None = None,
    intensity: NonNegative | None = None,
    range: Positive | None = None,
    spot_angle: Angle | None = None,
) -> Light:
    """Dim, brighten or recolour an existing light, or change its range (metres) or cone (degrees)."""
    if not (light := scene.get(id).light):
        raise SceneError(f"{id} is not a light")
    if range is not None and light.kind == "directional":
        raise SceneError("a directional light has no range")
    if spot_angle is not None and light.kind != "spot":
        raise SceneError("only a spot light has a spot_angle")
    shade = None if color is None else colors.parse(color)
    light = replace(
        light, **common.given(color=shade, intensity=intensity, range=range, spot_angle=spot_angle)
    )
    scene.update(id, light=light)
    return light


@tools.edit
def create_camera(
    scene: Scene, position: Vec3, target: Vec3, fov: Angle = 50, name: str = "camera"
) -> Placed:
    """Add a camera, a saved viewpoint that looks at a target (world, metres).

    Args:
        fov: Vertical, in degrees.
    """
    rotation = maths.aim(maths.sub(position, target))
    return common.placed(scene.add(name, position=position, rotation=rotation, camera=Camera(fov, 0.1, None)))


@tools.edit
def update_camera(
    scene: Scene, id: str, fov: Angle | None = None, near: Positive | None = None, far: Positive | None = None
) -> Camera:
    """Zoom a camera's lens: change its vertical field of view (degrees) or clipping planes (metres)."""
    if not (camera := scene.get(id).camera):
        raise SceneError(f"{id} is not a camera")
    if fov is not None and camera.fov is None:
        raise SceneError(f"{id} is orthographic, so it has no field of view")
    camera = replace(camera, **common.given(fov=fov, near=near, far=far))
    if camera.far is not None and camera.far <= camera.near:
        raise SceneError("far must be greater than near")
    scene.update(id, camera=camera)
    return camera


def _material(scene: Scene, name: str) -> Material:
    if name not in scene.materials:
        raise SceneError(f"no material is named {name!r}; list_materials() shows those there are")
    return scene.materials[name]
