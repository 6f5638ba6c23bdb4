"""Fan-out: up to 100 independent calls. The prompt lists the arguments, so a script must type them too."""

import functools
import random
import re
from collections.abc import Iterator

from hybrid.bench.task import JsonTurns, Scenario, Task, call
from hybrid.catalog.errors import ToolError
from hybrid.catalog.registry import Registry
from hybrid.dispatch.journal import Call

_SIZES = (1, 3, 7, 10, 15, 20, 26, 35, 50, 70, 100)  # those under 7 anchor the plot of the break-even point


def tasks() -> list[Task]:
    return [
        Task(str(size), functools.partial(_build, size), python=_python, csharp=_csharp, json=_json)
        for size in _SIZES
    ]


def _build(size: int, seed: int) -> Scenario:
    rng, registry = random.Random(f"{size}:{seed}"), Registry()
    wanted = {f"K{number}": rng.randint(1, 99) for number in rng.sample(range(1000, 10_000), size)}
    ordered: dict[str, int] = {}

    @registry.tool(group="stock")
    def order_stock(sku: str, quantity: int, warehouse: str) -> int:
        """Order units of one product for a warehouse. Returns how many are now on order."""
        if sku not in wanted or warehouse != "north":
            raise ToolError(f"the warehouse {warehouse!r} does not stock {sku!r}")
        ordered[sku] = ordered.get(sku, 0) + quantity
        return ordered[sku]

    # With these, the baseline's prefix is long enough to be cached, as that of the script modes is.
    @registry.tool(group="stock")
    def cancel_order(sku: str, warehouse: str) -> int:
        """Cancel all that a warehouse has on order of one product. Returns how many units that was."""
        return ordered.pop(sku, 0) if warehouse == "north" else 0

    @registry.tool(group="stock", effect="read")
    def list_orders(warehouse: str) -> dict[str, int]:
        """List how many units of each product a warehouse has on order."""
        return ordered if warehouse == "north" else {}

    @registry.tool(group="stock", effect="read")
    def list_products(warehouse: str) -> list[str]:
        """List the codes of the products that a warehouse stocks, in alphabetical order."""
        return sorted(wanted) if warehouse == "north" else []

    def check(_calls: list[Call]) -> Iterator[str]:
        if wrong := [sku for sku in wanted if ordered.get(sku) != wanted[sku]]:
            yield f"{len(wrong)} of {size} products have the wrong quantity on order, such as {wrong[0]}"

    listed = ", ".join(f"{quantity} of {sku}" for sku, quantity in wanted.items())
    return Scenario(registry, f'Order these for the warehouse "north": {listed}.', check)


def _asked(prompt: str) -> list[tuple[str, int]]:
    return [(sku, int(quantity)) for quantity, sku in re.findall(r"(\d+) of (K\d+)", prompt)]


def _python(prompt: str) -> str:
    return f'for sku, n in {_asked(prompt)}:\n    order_stock(sku, n, "north")'


def _csharp(prompt: str) -> str:
    pairs = ", ".join(f'("{sku}", {quantity})' for sku, quantity in _asked(prompt))
    return f'foreach (var (sku, n) in new[] {{ {pairs} }})\n    OrderStock(sku, n, "north");'


def _json(prompt: str) -> JsonTurns:
    yield [call("order_stock", sku=sku, quantity=n, warehouse="north") for sku, n in _asked(prompt)]
