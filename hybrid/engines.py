"""The engines of one executor, which hold its scripts' variables. Each is started when it is first needed."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from typing import Literal, Protocol

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.registry import Registry
from hybrid.dispatch.limits import Limits
from hybrid.dispatch.run import Runner

Isolation = Literal["inprocess", "process"]
_LANGUAGES = ("python", "csharp")


class Engine(Runner, Protocol):
    """The runner of one language."""

    def warm_up(self, catalog: Catalog, limits: Limits) -> None:
        """Do now what the first run would have to do. It may be called while `execute` is."""

    def reset(self) -> None:
        """Forget the variables."""

    def close(self) -> None: ...


class Engines:
    def __init__(self, registry: Registry, isolation: Isolation, csharp_allow: Sequence[str]) -> None:
        self.isolation, self.csharp_allow = isolation, csharp_allow
        self._registry = registry
        self._engines: dict[object, Engine | None] = {}  # by language, or by the source that runs C#
        self._spare: dict[str, list[Engine]] = {language: [] for language in _LANGUAGES}
        self._lock = threading.Lock()
        self._closed = False

    def __getitem__(self, language: str) -> Engine:
        """C# runs inside an application if a source offers that, which it may begin to do at any time."""
        _check(language)
        with self._lock:
            for source in self._registry.sources if language == "csharp" else ():
                engine = self._engines.get(id(source)) or source.csharp_engine(self.csharp_allow)
                self._engines[id(source)] = engine
                if engine:
                    return engine
            engine = self._engines[language] = self._engines.get(language) or self._new(language)
            return engine

    @contextlib.contextmanager
    def lend(self, language: str) -> Iterator[Runner]:
        """An engine with no variables, for a script within a run."""
        _check(language)
        with self._lock:
            spare = self._spare[language]
            engine = spare.pop() if spare else self._new(language)
        try:
            yield engine
        finally:
            (engine.close if self._closed else engine.reset)()
            spare.append(engine)

    def reset(self) -> None:
        for engine in filter(None, list(self._engines.values())):
            engine.reset()

    def close(self) -> None:
        self._closed = True
        with self._lock:
            engines = [*self._engines.values(), *self._spare["python"], *self._spare["csharp"]]
            self._engines.clear()
        for engine in filter(None, engines):
            engine.close()

    def _new(self, language: str) -> Engine:
        if language == "csharp":
            from hybrid.csharp.client.engine import CSharpEngine

            return CSharpEngine(self.csharp_allow)
        if self.isolation == "process":
            from hybrid.python.worker.engine import WorkerEngine

            return WorkerEngine()
        from hybrid.python.engine import InProcessEngine

        return InProcessEngine()


def _check(language: str) -> None:
    if language not in _LANGUAGES:
        raise ValueError(f"language must be 'python' or 'csharp', not {language!r}")
