"""The scripts that are measured."""

# Python. Every contender must agree on the last expression.

CALLS = """
ids = []
for i in range(COUNT):
    placed = place(prefab="tree", position=[i * 0.5, 0.0, i * 0.25])
    ids.append(placed["id"])
len(ids)
"""

# The peers have no `random`, or not CPython's, so these bring their own generator.
_RANDOM = """
seed = [12345]
def rand():
    seed[0] = (seed[0] * 1103515245 + 12345) % 2147483648
    return seed[0] / 2147483648
"""

MAZE = (
    _RANDOM
    + """
def maze(size):
    seen = [[False] * size for _ in range(size)]
    seen[0][0] = True
    stack = [(0, 0)]
    longest = 0
    while stack:
        x, y = stack[-1]
        options = []
        for dx, dy in [(1, 0), (-1, 0), (0, 1), (0, -1)]:
            if 0 <= x + dx < size and 0 <= y + dy < size and not seen[y + dy][x + dx]:
                options.append((x + dx, y + dy))
        if options:
            x, y = options[int(rand() * len(options))]
            seen[y][x] = True
            stack.append((x, y))
            longest = max(longest, len(stack))
        else:
            stack.pop()
    return longest
maze(120)
"""
)

POISSON = (
    _RANDOM
    + """
import math
def sample(size, radius):
    cell = radius / math.sqrt(2)
    points = [(size / 2, size / 2)]
    grid = {(int(size / 2 / cell), int(size / 2 / cell)): points[0]}
    active = [points[0]]
    def is_free(x, y):
        column, row = int(x / cell), int(y / cell)
        for i in range(column - 2, column + 3):
            for j in range(row - 2, row + 3):
                other = grid.get((i, j))
                if other is not None and (other[0] - x) ** 2 + (other[1] - y) ** 2 < radius * radius:
                    return False
        return True
    while active:
        origin = active.pop(int(rand() * len(active)))
        for _ in range(20):
            angle, distance = rand() * 2 * math.pi, radius * (1 + rand())
            x, y = origin[0] + distance * math.cos(angle), origin[1] + distance * math.sin(angle)
            if 0 <= x < size and 0 <= y < size and is_free(x, y):
                grid[(int(x / cell), int(y / cell))] = (x, y)
                points.append((x, y))
                active.append((x, y))
    return len(points)
sample(35, 1.0)
"""
)

# Python, in the built-in editor.

QUERIES = {
    "overlap_sphere": "overlap_sphere([x, 0, z], 3)",
    "raycast": "raycast([x, 50, z], [0, -1, 0])",
    "find_nearest": "find_nearest([x, 0, z], 3)",
}
# The area grows with the count, so that a query finds as much in both sizes.
PLACE = """
import random
random.seed(1)
side = 3 * {count} ** 0.5
for _ in range({count}):
    x, z = random.uniform(0, side), random.uniform(0, side)
    place_object("crate", [x, 0, z])
    {query}
"""
EDIT_AND_UNDO = "move_objects(['o1'], [1, 0, 0]); undo()"

# C#. NUMBER makes each snippet a new one.

SNIPPET = "var xs = Enumerable.Range(0, 50).Select(i => i * NUMBER).ToList(); Console.WriteLine(xs.Sum());"
_LOOP = """
var ids = new List<string>();
for (var i = 0; i < 200; i++) ids.Add(CALL);
Console.WriteLine(ids.Count + NUMBER);
"""
WITH_CALLS = _LOOP.replace("CALL", 'Place(prefab: "tree", position: [i, 0, i * 0.5]).Id')
WITH_ONE_CALL = 'return Place("tree", [NUMBER, 0, 0]).Id;'
WITHOUT_CALLS = _LOOP.replace("CALL", '"tree" + new[] { i, 0, i * 0.5 }.Length')

FIRST_RUN = """
import time, hybrid
with hybrid.Executor(hybrid.Registry()) as executor:
    started = time.perf_counter()
    assert executor.run({code!r}, "csharp").ok
    print(time.perf_counter() - started)
"""
