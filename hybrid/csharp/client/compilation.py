"""What a snippet is compiled with."""

import hashlib
import os
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from hybrid.catalog.catalog import Catalog
from hybrid.csharp.client.bindings import bindings_source

_sources: "weakref.WeakKeyDictionary[Catalog, str]" = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class Compilation:
    """The fields are those of `Bindings` in `protos/host.proto`. Keep one: its key takes time to work out."""

    source: str
    allow: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    usings: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        catalog: Catalog,
        allow: Sequence[str] = (),
        references: Sequence[str] = (),
        usings: Sequence[str] = (),
    ) -> "Compilation":
        if catalog not in _sources:
            _sources[catalog] = bindings_source(catalog)
        return cls(_sources[catalog], tuple(allow), tuple(references), tuple(usings))

    @cached_property
    def key(self) -> str:
        """Equal for equal workspaces, unless a referenced assembly was rebuilt in between."""
        stamps = [(stat.st_size, stat.st_mtime_ns) for stat in map(os.stat, self.references)]
        return hashlib.sha256(ascii((self, stamps)).encode()).hexdigest()[:32]
