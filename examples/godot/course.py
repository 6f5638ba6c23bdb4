# Build a course, and keep it only if a bot can finish it
# It runs in the game in `hop`:  hybrid run examples/godot/course.py --attach HOP --arg "gaps=[2,2,2,2,2,2]"
import math

gaps = args.get("gaps", [2, 1.8, 2.2, 2, 2.2, 2])
headings = [25, 0, -50, -115, -175, -170]

open_scene("res://level.tscn")
x, y, z, stops = 0, 0, 0, []
for number, (gap, heading) in enumerate(zip(gaps, headings, strict=True), 1):
    is_last = number == len(gaps)
    reach = gap + (2.75 if number == 1 or is_last else 2)
    angle = math.radians(heading)
    x, y, z = x + reach * math.cos(angle), y + 0.5, z + reach * math.sin(angle)
    scene = "res://goal.tscn" if is_last else "res://platform.tscn"
    create_node(scene=scene, parent="Course", properties={"position": [x, y, z]})
    if not is_last:
        create_node(scene="res://coin.tscn", parent="Course", properties={"position": [x, y + 0.3, z]})
    stops.append((x, y, z))

start_game()
if args.get("film"):
    record_game()
watch = ["Player:position", "Player:has_won", "Player:coins"]
step = step_game(20, watch=watch)
for number, (x, y, z) in enumerate(stops, 1):
    while not step.values["Player:has_won"]:
        px, py, pz = step.values["Player:position"]
        assert py > -5 and step.frame < 1800, f"The bot did not get across gap {number}"
        if (distance := math.hypot(x - px, z - pz)) < 0.3 and py > y - 0.1:
            break
        dx, dz = (x - px) / distance, (z - pz) / distance
        hold = {"right" if dx > 0 else "left": abs(dx), "back" if dz > 0 else "forward": abs(dz)}
        ahead = [px + 0.2 * dx, py + 0.2, pz + 0.2 * dz]
        if not raycast_in_game(ahead, [ahead[0], py - 0.3, ahead[2]], ignore=["Player"]):
            hold["jump"] = 1 if call_game_method("Player", "is_on_floor") else 0
        step = step_game(2, hold=hold, watch=watch)
assert step_game(80, watch=watch).values["Player:has_won"]
f"The bot reached the flag in {step.frame / 60:.1f} s, with {step.values['Player:coins']} coins"
