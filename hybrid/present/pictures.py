"""Makes tools' pictures small enough to send to a model."""

import io

from hybrid.catalog.image import Image

_JPEG_QUALITY = 85
_SHRINK = 0.75


def scaled(image: Image, longest_side: int, most_bytes: int) -> Image:
    """A JPEG of `image` within both limits, or `image` itself if it is within them or cannot be read."""
    import PIL.Image

    try:
        with PIL.Image.open(io.BytesIO(image.data)) as opened:
            if max(opened.size) <= longest_side and len(image.data) <= most_bytes:
                return image
            picture = opened.convert("RGB")
    except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError):
        return image
    side = min(longest_side, max(picture.size))
    while True:
        picture.thumbnail((side, side))
        encoded = io.BytesIO()
        picture.save(encoded, "JPEG", quality=_JPEG_QUALITY)
        side = int(side * _SHRINK)
        if encoded.tell() <= most_bytes or not side:
            return Image(encoded.getvalue(), "image/jpeg")
