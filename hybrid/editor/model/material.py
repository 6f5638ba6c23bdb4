"""How a surface looks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Material:
    name: str
    color: str = "#ffffff"
    metallic: float = 0.0
    roughness: float = 0.9
    emissive: str = "#000000"
    opacity: float = 1.0
    textured: bool = False
