"""What programs may rely on. A line that leaves `public_interface.txt` needs a step in CHANGELOG.md."""

import dataclasses
import inspect
from importlib import import_module
from pathlib import Path
from typing import Protocol

import typer

import hybrid
from hybrid.cli import app

FRAMEWORKS = {"pydantic_ai": "HybridToolset", "langchain": "HybridMiddleware", "openai_agents": "HybridTools"}
MADE_ONLY_BY_US = {
    "AgentResult": "ok stop message text usage cost to_dict",
    "Call": "tool arguments ok line result seconds to_dict",
    "Tool": "name description input_schema output_schema effect group concurrent main_thread",
}


def parameters(path, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else place
        yield f"{path}({parameter.name}) {where}{' required' * (parameter.default is parameter.empty)}"


def library():
    for name in hybrid.__all__:
        cls = getattr(hybrid, name)
        yield name
        members = (
            {field.name for field in dataclasses.fields(cls)} if dataclasses.is_dataclass(cls) else set()
        )
        members |= {member for member in vars(cls) if not member.startswith("_")}
        if name in MADE_ONLY_BY_US:
            members &= set(MADE_ONLY_BY_US[name].split())
        elif not issubclass(cls, Exception) and Protocol not in cls.__bases__:
            yield from parameters(name, cls)
        for member in members:
            yield f"{name}.{member}"
            if inspect.isfunction(method := getattr(cls, member, None)):
                yield from (line for line in parameters(f"{name}.{member}", method) if "(self)" not in line)


def frameworks():
    for module, name in FRAMEWORKS.items():
        for member in (name, "add_tool"):
            found = getattr(import_module(f"hybrid.frameworks.{module}"), member)
            yield from parameters(f"frameworks.{module}.{member}", found)


def commands(path, command):
    yield from (f"{path} {option}" for parameter in command.params for option in parameter.opts)
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from commands(f"{path} {name}", subcommand)


def interface():
    return sorted([*library(), *frameworks(), *commands("hybrid", typer.main.get_command(app))])


def test_the_interface_is_the_recorded_one():
    assert (
        interface()
        == Path(__file__).with_name("public_interface.txt").read_text(encoding="utf-8").splitlines()
    )
