"""Materials, lights and cameras, from glTF and back. Writing changes only the fields that differ."""

import copy
import math

from hybrid.editor.gltf.schema import Json, references
from hybrid.editor.model import color
from hybrid.editor.model.material import Material
from hybrid.editor.model.records import Camera, Light


def read_material(item: Json, name: str) -> Material:
    pbr = item.get("pbrMetallicRoughness", {})
    base = pbr.get("baseColorFactor", (1, 1, 1, 1))
    return Material(
        name,
        color.from_linear(base),
        float(pbr.get("metallicFactor", 1)),
        float(pbr.get("roughnessFactor", 1)),
        color.from_linear(item.get("emissiveFactor", (0, 0, 0))),
        float(base[3]) if item.get("alphaMode") == "BLEND" else 1.0,
        any(references("materials", item)),
    )


def write_material(material: Material, original: Json | None = None) -> Json:
    item: Json = {"name": material.name} if original is None else copy.deepcopy(original)
    old = read_material(item, material.name)
    if old == material:
        return item
    pbr: Json = item.setdefault("pbrMetallicRoughness", {})
    base = list(pbr.get("baseColorFactor", (1, 1, 1, 1)))
    if material.color != old.color:
        pbr["baseColorFactor"] = base = [*color.to_linear(material.color), base[3]]
    if material.opacity != old.opacity:
        pbr["baseColorFactor"] = [*base[:3], material.opacity]
        item["alphaMode"] = "BLEND" if material.opacity < 1 else "OPAQUE"
        item.pop("alphaCutoff", None)
    if material.emissive != old.emissive:
        item["emissiveFactor"] = list(color.to_linear(material.emissive))
    pbr.update(metallicFactor=material.metallic, roughnessFactor=material.roughness)
    return item


def read_light(item: Json) -> Light:
    outer = item.get("spot", {}).get("outerConeAngle", math.pi / 4)
    return Light(
        item["type"],
        color.from_linear(item.get("color", (1, 1, 1))),
        max(float(item.get("intensity", 1)), 0.0),
        float(item["range"]) if "range" in item else None,
        round(2 * math.degrees(outer), 6) if item["type"] == "spot" else None,
    )


def write_light(light: Light, original: Json | None) -> Json:
    item: Json = copy.deepcopy(original) if original else {"type": light.kind}
    old = read_light(item)
    if light.color != old.color:
        item["color"] = list(color.to_linear(light.color))
    if light.intensity != old.intensity:
        item["intensity"] = light.intensity
    if light.range is not None:
        item["range"] = light.range
    if light.spot_angle is not None and (light.spot_angle != old.spot_angle or not original):
        outer = math.radians(light.spot_angle) / 2
        item.setdefault("spot", {}).update(innerConeAngle=0.8 * outer, outerConeAngle=outer)
    return item


def read_camera(item: Json) -> Camera:
    lens = item[item["type"]]
    fov = round(math.degrees(lens["yfov"]), 6) if "yfov" in lens else None
    return Camera(fov, float(lens["znear"]), float(lens["zfar"]) if "zfar" in lens else None)


def write_camera(camera: Camera, original: Json | None) -> Json:
    if original and read_camera(original) == camera:
        return original
    item: Json = copy.deepcopy(original) if original else {"type": "perspective", "perspective": {}}
    lens = {"yfov": camera.fov and math.radians(camera.fov), "znear": camera.near, "zfar": camera.far}
    item[item["type"]].update({key: value for key, value in lens.items() if value is not None})
    return item
