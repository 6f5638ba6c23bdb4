"""A run's result as the reply to a client, within what clients accept."""

import base64
from collections.abc import Sequence

from mcp import types

from hybrid.catalog.image import Image
from hybrid.dispatch.result import RunResult
from hybrid.present.pictures import scaled

_MOST_PICTURES = 20
_LONGEST_SIDE = 2000
_PICTURE_BYTES = 3_500_000
"""For all of a reply's pictures. Some clients drop the connection at 10 MiB, and some models stop at 5 MB."""
_PICTURE_BYTES_OVER_HTTP = 700_000
"""The official Python client refuses a server-sent event of over 1 MiB."""


def reply(result: RunResult, news: Sequence[str], over_http: bool) -> types.CallToolResult:
    pictures, remarks = _fitted(result.images, _PICTURE_BYTES_OVER_HTTP if over_http else _PICTURE_BYTES)
    text = "\n".join([result.text, *remarks, *news])
    content: list[types.ContentBlock] = [types.TextContent(text=text.encode(errors="replace").decode())]
    for image in pictures:
        data = base64.b64encode(image.data).decode()
        content.append(types.ImageContent(data=data, mime_type=image.mime_type))
    return types.CallToolResult(content=content, is_error=not result.ok)


def _fitted(images: Sequence[Image], most_bytes: int) -> tuple[list[Image], list[str]]:
    """The pictures to send, and what the model must know of the difference."""
    latest, remarks = images[-_MOST_PICTURES:], []
    if len(latest) < len(images):
        remarks.append(f"Only the last {len(latest)} of the {len(images)} pictures are shown.")
    all_fit = sum(len(image.data) for image in latest) <= most_bytes
    share = most_bytes if all_fit else most_bytes // len(latest)
    smaller = [scaled(image, _LONGEST_SIDE, share) for image in latest]
    if count := sum(new is not old for new, old in zip(smaller, latest, strict=True)):
        remarks.append(f"{count} of the pictures had to be scaled down or compressed.")
    fitting = [image for image in smaller if len(image.data) <= share]
    if count := len(smaller) - len(fitting):
        remarks.append(f"{count} of the pictures could not be made small enough to send.")
    return fitting, remarks
