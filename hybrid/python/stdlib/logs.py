"""As much of `logging` as scripts use. The real one would write to the host's handlers, and to files."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from hybrid.python.guards.weights import printable
from hybrid.python.stdlib.builtins import write_output
from hybrid.python.stdlib.system import format_exc

_LEVELS = {name: getattr(logging, name) for name in ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")}


def for_logging() -> dict[str, Any]:
    """Loggers are closures, since a class's methods could be called on the host's objects."""
    levels: dict[str, int | str] = {"root": logging.WARNING}
    layout = logging.BASIC_FORMAT

    def log(name: str, level: int, msg: object, *args: object, exc_info: object = False, **_: object) -> None:
        least = levels.get(name) or levels["root"]
        if level >= (_LEVELS[least] if isinstance(least, str) else least):
            fields = defaultdict[str, object](int, name=name, levelno=level)
            text = str(printable(msg))
            fields["message"] = text % printable(args) if args else text
            fields["levelname"] = logging.getLevelName(level)
            fields["asctime"] = time.strftime("%Y-%m-%d %H:%M:%S")
            write_output(f"{layout % fields}\n{format_exc() if exc_info else ''}")

    def methods(name: str) -> dict[str, Any]:
        def at(level: int, **usual: object) -> Callable[..., None]:
            return lambda *args, **options: log(name, level, *args, **usual | options)

        by_level = {word.lower(): at(level) for word, level in _LEVELS.items()}
        by_level["log"] = lambda level, *args, **options: at(level)(*args, **options)
        return {**by_level, "exception": at(logging.ERROR, exc_info=True)}

    def get_logger(name: str | None = None) -> SimpleNamespace:
        key = name or "root"
        return SimpleNamespace(name=key, setLevel=lambda level: levels.update({key: level}), **methods(key))

    def configure(*, level: int | str | None = None, format: str | None = None, **_: object) -> None:
        nonlocal layout
        levels["root"], layout = levels["root"] if level is None else level, format or layout

    return {**methods("root"), "getLogger": get_logger, "basicConfig": configure}
