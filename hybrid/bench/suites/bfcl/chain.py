"""Chains of 2 to 20 calls, each of which needs the real result of the one before."""

import random
import re
from collections.abc import Callable, Iterator

from hybrid.bench.task import JsonTurns, Scenario, Task, call
from hybrid.catalog.errors import ToolError
from hybrid.catalog.names import pascal_case
from hybrid.catalog.registry import Registry
from hybrid.dispatch.journal import Call

_LENGTHS = (2, 3, 4, 6, 8, 12, 16, 20)
_STEPS = (
    *("weigh_parcel", "measure_parcel", "scan_barcode", "check_address", "print_label", "seal_parcel"),
    *("photograph_parcel", "insure_parcel", "declare_contents", "pay_duty", "screen_sanctions", "book_slot"),
    *("assign_courier", "notify_recipient", "sort_by_route", "load_pallet", "wrap_pallet", "sign_manifest"),
    *("clear_customs", "charge_sender"),
)


def tasks() -> list[Task]:
    return [_task(random.Random(length).sample(_STEPS, length)) for length in _LENGTHS]


def _task(steps: list[str]) -> Task:
    return Task(
        str(len(steps)),
        lambda seed: _build(steps, seed),
        python=_python,
        csharp=_csharp,
        json=_json,
        reads=steps,
    )


def _build(steps: list[str], seed: int) -> Scenario:
    rng, registry, done = random.Random(f"{steps}{seed}"), Registry(), list[str]()
    receipts = [f"R{rng.getrandbits(32):08x}"]

    def station(name: str) -> Callable[[str], str]:
        def step(receipt: str) -> str:
            if receipt != receipts[-1]:
                raise ToolError(f"{receipt!r} is not the parcel's latest receipt")
            done.append(name)
            receipts.append(f"R{rng.getrandbits(32):08x}")
            return receipts[-1]

        action = name.replace("_", " ").capitalize()
        step.__doc__ = f"{action}. Takes the parcel's latest receipt and returns a new one."
        return step

    for name in _STEPS:
        registry.tool(station(name), name=name, group="parcels")

    def check(_calls: list[Call]) -> Iterator[str]:
        if done != steps:
            yield f"the steps done were {done}, not {steps}"

    listed = ", ".join(step.replace("_", " ") for step in steps)
    prompt = f"The parcel's receipt is {receipts[0]}. Take it through these steps, in order: {listed}."
    return Scenario(registry, prompt, check)


def _asked(prompt: str) -> tuple[str, list[str]]:
    ((receipt, listed),) = re.findall(r"is (R\w+)\..*: (.*)\.", prompt)
    return receipt, [step.replace(" ", "_") for step in listed.split(", ")]


def _python(prompt: str) -> str:
    receipt, steps = _asked(prompt)
    return "\n".join([f'r = "{receipt}"', *(f"r = {step}(r)" for step in steps), "r"])


def _csharp(prompt: str) -> str:
    receipt, steps = _asked(prompt)
    return "\n".join([f'var r = "{receipt}";', *(f"r = {pascal_case(s)}(r);" for s in steps), "return r;"])


def _json(prompt: str) -> JsonTurns:
    receipt, steps = _asked(prompt)
    for step in steps:
        (receipt,) = yield [call(step, receipt=receipt)]
