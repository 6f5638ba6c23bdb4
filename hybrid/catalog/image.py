"""Pictures that tools return."""

from collections.abc import Callable
from typing import Any


class Image:
    """A picture, as a tool's result or a part of one.

    The model gets it in `RunResult.images`. The script sees only a short description.
    """

    __slots__ = ("data", "mime_type")

    def __init__(self, data: bytes, mime_type: str = "image/png") -> None:
        if not isinstance(data, bytes):
            raise TypeError(f"Image takes the bytes of an image file, not {type(data).__name__}")
        self.data = data
        self.mime_type = mime_type

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Image) and (self.data, self.mime_type) == (other.data, other.mime_type)

    def __hash__(self) -> int:
        return hash(self.data)

    def __repr__(self) -> str:
        return f"<{self.mime_type}, {len(self.data):,} bytes>"

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> Any:
        from pydantic_core import core_schema

        def serialize(image: "Image", info: Any) -> str:
            collect: Callable[[Image], str] = info.context or repr
            return collect(image)

        return core_schema.is_instance_schema(
            cls, serialization=core_schema.plain_serializer_function_ser_schema(serialize, info_arg=True)
        )

    @classmethod
    def __get_pydantic_json_schema__(cls, _schema: object, _handler: object) -> dict[str, str]:
        return {"type": "string", "description": "A picture, which is shown to you after the script."}
