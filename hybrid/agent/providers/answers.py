"""Tool results in the form that a request can carry."""

import base64
from dataclasses import dataclass

from hybrid.catalog.image import Image
from hybrid.dispatch.result import RunResult
from hybrid.present.pictures import scaled

# Anthropic's limits are the tightest: 100 pictures, 2,000 pixels a side with many, and 32 MB a request.
_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_LONGEST_SIDE = 2000
_PICTURE_BYTES = 600_000
_RESULT_PICTURES = 8
_TASK_PICTURES = 100
_TASK_BYTES = 15_000_000  # 20 MB in base64


@dataclass(frozen=True)
class Answer:
    text: str
    images: list[Image]


class Answers:
    """The answers of one task. Each is made once, so an earlier turn is the same in every later request.

    That is why, when a task has used up its room for pictures, the new ones are left out and not the old.
    """

    def __init__(self) -> None:
        self._made: dict[int, tuple[RunResult, Answer]] = {}  # holding the result keeps its id unique
        self.pictures = self._bytes = 0

    def to(self, result: RunResult) -> Answer:
        if id(result) not in self._made:
            self._made[id(result)] = result, self._make(result)
        return self._made[id(result)][1]

    def _make(self, result: RunResult) -> Answer:
        latest = [image for image in result.images if image.mime_type in _TYPES][-_RESULT_PICTURES:]
        small = (scaled(image, _LONGEST_SIDE, _PICTURE_BYTES) for image in latest)
        images = [image for image in small if self._admit(image)]
        text = result.text.encode(errors="replace").decode()
        if left_out := len(result.images) - len(images):
            text += (
                f"\n[{left_out} of the pictures are not shown: too many, too large, or of an unusual type]"
            )
        return Answer(text if text.strip() else "(empty)", images)

    def _admit(self, image: Image) -> bool:
        if self.pictures == _TASK_PICTURES or len(image.data) > min(
            _PICTURE_BYTES, _TASK_BYTES - self._bytes
        ):
            return False
        self.pictures += 1
        self._bytes += len(image.data)
        return True


def in_base64(image: Image) -> str:
    return base64.b64encode(image.data).decode()


def data_url(image: Image) -> str:
    return f"data:{image.mime_type};base64,{in_base64(image)}"
