# Islands in the sky, joined by trails of jumps
# It needs Kenney's 3D platformer starter kit (CC0) in the project's folder `kit`:
#   hybrid run examples/godot/sky_islands.py --attach PROJECT_DIR
import math
import random

random.seed(4)
create_scene("res://sky_islands.tscn")
for group in ("Islands", "Trails", "Clouds"):
    create_node("Node3D", name=group)


def place(model, parent, position, scale=1, yaw=0):
    properties = {"position": position, "scale": [scale] * 3, "rotation_degrees": [0, yaw, 0]}
    return create_node(scene=f"res://kit/{model}.glb", parent=parent, properties=properties).path


def island(x, y, z, size):
    place("platform-grass-large-round", "Islands", [x, y - 0.5 * size, z], size)
    for layer in (1, 2, 3):
        place(
            "platform-grass-large-round",
            "Islands",
            [x, y - 0.5 * size * (1 + 0.8 * layer), z],
            size * (1 - 0.22 * layer),
        )
    for _ in range(round(7 * size**2)):
        angle, reach = random.uniform(0, math.tau), 2.1 * size * math.sqrt(random.uniform(0.2, 1))
        spot = [x + reach * math.cos(angle), y, z + reach * math.sin(angle)]
        place(random.choice(["grass", "grass-small"]), "Islands", spot, 1.3, random.uniform(0, 360))


def trail(start, end):
    length = math.dist(start[:3:2], end[:3:2])
    first, last = 2.5 * start[3] + 1.3, length - 2.5 * end[3] - 1.3
    steps = max(1, round((last - first) / 2.6))
    for step in range(steps + 1):
        along = (first + (last - first) * step / steps) / length
        x, y, z = (a + (b - a) * along for a, b in zip(start[:3], end[:3], strict=True))
        place("platform-falling" if step % 2 else "platform", "Trails", [x, y - 0.5, z], 0.9, 25 * step)
        place("coin", "Trails", [x, y + 0.4, z], 1.5, 20)


islands = [(-7, 0, 9, 1.5), (9, 1, 7, 1.2), (17, 3, -6, 1.1), (0, 4.5, -9, 1.9), (-17, 2.5, -5, 1.2)]
for here, there in zip(islands, islands[1:] + islands[:1], strict=True):
    island(*here)
    trail(here, there)

# A keep with a flag, a ring of coins, a stair of blocks, and the player
for level in range(4):
    for n in range(12):
        if level < 3 or n % 2:
            angle = n * math.tau / 12
            spot = [2 * math.cos(angle), 4.5 + level, -9 + 2 * math.sin(angle)]
            place("brick", "Islands", spot, yaw=-math.degrees(angle))
place("platform-medium", "Islands", [0, 7.2, -9])
place("flag", "Islands", [0, 7.7, -9], 3, 70)
for n in range(8):
    place(
        "coin",
        "Trails",
        [9 + 1.8 * math.cos(n * math.tau / 8), 1.3, 7 + 1.8 * math.sin(n * math.tau / 8)],
        1.5,
    )
for x, y, z in ((17, 3, -6), (-17, 2.5, -5)):
    for column in range(3):
        for level in range(column + 1):
            place("block-coin" if level == column else "brick", "Islands", [x - 1 + column, y + level, z])
place("character", "Islands", [-7, 0, 9.5], 2.2, 25)

for _ in range(16):
    x, y, z = random.uniform(-60, 60), random.uniform(-24, -12), random.uniform(-75, -20)
    for puff in range(3):
        place("cloud", "Clouds", [x + 1.7 * puff, y, z + puff % 2], random.uniform(2, 3.4))

sky = {"type": "ProceduralSkyMaterial", "sky_top_color": "#4f9be8", "sky_horizon_color": "#cfe9ff"}
sky |= {"ground_horizon_color": "#cfe9ff", "ground_bottom_color": "#5aa5ec", "ground_curve": 0.25}
environment = {"type": "Environment", "background_mode": "Sky", "sky": {"type": "Sky", "sky_material": sky}}
environment |= {
    "ambient_light_source": "Color",
    "ambient_light_color": "#c9d8f2",
    "ambient_light_energy": 0.6,
}
create_node("WorldEnvironment", properties={"environment": environment})
sun = {
    "rotation_degrees": [-52, -35, 0],
    "light_color": "#fff2dc",
    "light_energy": 0.55,
    "shadow_enabled": True,
    "directional_shadow_max_distance": 60,
}
create_node("DirectionalLight3D", name="Sun", properties=sun)
camera = create_node("Camera3D", properties={"position": [1, 15.5, 31], "fov": 39})
look_at(camera.path, [0, 2.4, 0])

save_scene()
if get_editor_state().can_draw:
    capture_view(camera=camera.path, width=1280, height=720)
f"{find_nodes().total} nodes"
