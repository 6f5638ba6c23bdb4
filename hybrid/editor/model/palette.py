"""The materials of everything that the editor makes itself."""

from hybrid.editor.model.material import Material

BLOCKOUT = Material("blockout", "#d9d4cc")
FLOOR = Material("floor", "#a9b0ba")
PLASTER = Material("plaster", "#fbefd9")
OCHRE = Material("ochre", "#f5d08c")
TILE = Material("tile", "#dd6248")
SLATE = Material("slate", "#4f7fa8")
THATCH = Material("thatch", "#e0ac52")
STRAW = Material("straw", "#f7d56e")
BARN = Material("barn", "#bf4a3f")
WOOD = Material("wood", "#bd8754")
TIMBER = Material("timber", "#74492f")
STONE = Material("stone", "#c2bdb6")
IRON = Material("iron", "#3b4252", metallic=0.3)
GOLD = Material("gold", "#ffc93c", metallic=0.4, roughness=0.4)
GLOW = Material("glow", "#ffe9a8", emissive="#d9a441")
WATER = Material("water", "#4db5dc", roughness=0.2)
LEAF = Material("leaf", "#62ad45")
LIME = Material("lime", "#8ec74e")
NEEDLE = Material("needle", "#2f8559")
AMBER = Material("amber", "#f29b38")
BLOSSOM = Material("blossom", "#f7a8bd")
WHITE = Material("white", "#ffffff")
CLOUD = Material("cloud", "#d8d8d8", emissive="#c4c8d0")
CANVAS = Material("canvas", "#fffaf0", emissive="#5c5a55")  # thin enough for light to come through
SOIL = Material("soil", "#96684a")
GRASS = "#88b954"
SAND = "#e6cb98"
