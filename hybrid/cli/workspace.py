import contextlib
from collections.abc import Iterator

from hybrid import Registry
from hybrid.cli.errors import refuse
from hybrid.workspace import sources
from hybrid.workspace.options import SourceOptions, WorkspaceError


@contextlib.contextmanager
def open_sources(options: SourceOptions) -> Iterator[tuple[Registry, None]]:
    try:
        with sources.open_sources(options) as opened:
            yield opened.registry, None
    except WorkspaceError as error:
        refuse(error)
