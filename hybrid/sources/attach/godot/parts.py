"""What Hybrid does for Godot in its own process. Each part is a source, and the editor offers them as one."""

from hybrid.catalog.source import Source
from hybrid.sources.attach.godot.looking.source import Looking
from hybrid.sources.attach.godot.playing.source import Playing
from hybrid.sources.attach.link import Link


def parts(link: Link) -> list[Source]:
    return [Looking(link), Playing(link)]
