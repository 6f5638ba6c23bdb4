"""All the visible triangles of a scene in world space, with their looks."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from hybrid.editor.model import color, maths, palette
from hybrid.editor.model.material import Material
from hybrid.editor.model.mesh import Floats, Mesh, Surface
from hybrid.editor.model.records import Node
from hybrid.editor.model.scene import Scene
from hybrid.editor.model.solids import box_triangles

_MOST_TRIANGLES = 1_000_000


@dataclass
class Soup:
    triangles: Floats
    albedo: Floats
    emissive: Floats
    opacity: Floats
    textured: list[tuple[NDArray[np.uint8], slice, Floats]] = field(default_factory=list)  # image, which, uv


def gather(scene: Scene, marks: Mapping[str, str]) -> Soup:
    """`marks` gives objects a colour that replaces their own, and their parts'."""
    groups: dict[tuple[Mesh, Material | None], list[maths.Matrix]] = defaultdict(list)
    for node in scene.nodes.values():
        if node.mesh and is_visible(scene, node):
            groups[node.mesh, _override(scene, node, marks)].append(scene.world(node.id))
    crowded = sum(len(mesh.triangles) * len(copies) for (mesh, _), copies in groups.items()) > _MOST_TRIANGLES
    triangles, looks, textured, count = [np.empty((0, 3, 3))], [np.empty((0, 7))], [], 0
    for (mesh, override), copies in groups.items():
        matrices = np.array(copies).reshape(-1, 3, 4)
        for surface in _stand_in(mesh) if crowded and len(copies) > 100 else mesh.surfaces:
            if override:
                surface = Surface(surface.triangles, override)
            elif surface.editable:
                surface = replace(surface, material=scene.materials[surface.material.name])
            world = (
                surface.triangles.reshape(-1, 3) @ matrices[..., :3].transpose(0, 2, 1)
                + matrices[:, None, :, 3]
            )
            triangles.append(world.reshape(-1, 3, 3))
            looks.append(np.tile(_looks(surface), (len(copies), 1)))
            which = slice(count, count := count + len(triangles[-1]))
            if surface.texture is not None and surface.uv is not None:
                textured.append((surface.texture, which, np.tile(surface.uv, (len(copies), 1, 1))))
    look = np.concatenate(looks).astype(np.float32)
    return Soup(np.concatenate(triangles), look[:, :3], look[:, 3:6], look[:, 6], textured)


def is_visible(scene: Scene, node: Node) -> bool:
    return all(ancestor.visible for ancestor in scene.lineage(node.id))


def _override(scene: Scene, node: Node, marks: Mapping[str, str]) -> Material | None:
    if mark := marks and marks.get(scene.owner(node.id).id):
        return Material("", mark)
    return scene.materials[node.material] if node.material else None


def _looks(surface: Surface) -> Floats:
    material = surface.material
    row = [*color.to_linear(material.color), *color.to_linear(material.emissive), material.opacity]
    looks = np.tile(row, (len(surface.triangles), 1))
    if surface.tint is not None:
        looks[:, :3] *= surface.tint
    return looks


def _stand_in(mesh: Mesh) -> list[Surface]:
    """A box in a mesh's main colour, for scenes with more triangles than a picture has pixels."""
    main = max(mesh.surfaces, key=lambda surface: len(surface.triangles), default=None)
    return [Surface(box_triangles(mesh.bounds), main.material if main else palette.BLOCKOUT)]
