"""`hybrid run` against an open Godot, beside starting Python and importing pydantic."""

import functools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.godot import live_editor
from benchmarks.timing import medians
from hybrid.setup.starter import starter_settings


def empty_script(rounds: int = 15) -> dict[str, float]:
    """Median seconds with the settings that `hybrid init` writes, with only `--attach`, and for the floor."""
    with tempfile.TemporaryDirectory() as folder, live_editor(project := Path(folder, "game")):
        (project / "hybrid.toml").write_text(starter_settings("godot", has_servers=False), encoding="utf-8")
        script = ["-m", "hybrid", "run", "-c", "pass"]
        commands = {
            "init": [*script, "--project", str(project)],
            "attach": [*script, "--attach", str(project)],
            "floor": ["-c", "from pydantic import BaseModel"],
        }
        # An installed package has its bytecode, and here the round of warm-up writes it.
        env = os.environ | {"HYBRID_DATA_DIR": folder, "PYTHONDONTWRITEBYTECODE": ""}
        run = functools.partial(subprocess.run, check=True, stdout=subprocess.DEVNULL, env=env)
        return medians(
            rounds,
            {name: functools.partial(run, [sys.executable, *words]) for name, words in commands.items()},
        )
