"""A run as one web page, with no script and nothing to fetch."""

import base64
import functools
import io
import json
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image

from hybrid.bench.records import Trial
from hybrid.bench.report import plot, wording
from hybrid.bench.report.figures import CACHES, ORDER, Suite, parts_of, summarise
from hybrid.bench.store import Results

PAGE = "report.html"
_MOST_TRIALS = 400
"""Of each suite, whose transcripts are on the page. The results file has them all."""
_LONGEST_TEXT = 3000


def write_page(results: Results) -> Path:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    priced = bool(results.settings.prices)
    environment.filters |= {
        "amount": functools.partial(wording.amount, priced=priced),
        "ratio": wording.ratio,
        "seconds": wording.seconds,
        "total": lambda bill: sum(parts_of(bill)),
        "shortened": _shortened,
        "written": _written,
        "embedded": functools.cache(lambda name: _embedded(results.folder / "pictures" / name)),
    }
    environment.globals |= {
        "wording": wording,
        "plot": plot,
        "shown_tasks": _shown_tasks,
        "live": bool(results.settings.model),
        "priced": priced,
        "CACHES": CACHES,
    }
    page = environment.get_template("page.html").render(results=results, suites=summarise(results))
    path = results.folder / PAGE
    path.write_text(page, encoding="utf-8", errors="replace")
    return path


def _shown_tasks(suite: Suite) -> tuple[dict[str, list[Trial]], int]:
    """Each task's trials, and how many tasks do not fit. Then those with a failure are kept first."""
    tasks: dict[str, list[Trial]] = {trial.task: [] for trial in suite.trials}
    for trial in sorted(suite.trials, key=lambda trial: (trial.seed, ORDER.index(trial.mode))):
        tasks[trial.task].append(trial)
    room = max(_MOST_TRIALS * len(tasks) // len(suite.trials), 20)
    kept = set(sorted(tasks, key=lambda task: not any(trial.problems for trial in tasks[task]))[:room])
    return {task: trials for task, trials in tasks.items() if task in kept}, len(tasks) - len(kept)


def _shortened(text: str, most: int = _LONGEST_TEXT) -> str:
    return text if len(text) <= most else f"{text[:most]} … ({len(text) - most:,} more characters)"


def _written(arguments: Any) -> str:
    """A script as it is read, and any other call as JSON."""
    if isinstance(arguments, dict) and list(arguments) == ["code"] and isinstance(arguments["code"], str):
        return arguments["code"]
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)


def _embedded(path: Path) -> str:
    """Encoded anew, so that it is small and can be nothing but a picture. Empty if it is none."""
    encoded = io.BytesIO()
    try:
        with Image.open(path) as image:
            image.thumbnail((640, 640))
            image.convert("RGB").save(encoded, "WEBP", quality=70)
    except OSError:
        return ""
    return "data:image/webp;base64," + base64.b64encode(encoded.getvalue()).decode()
