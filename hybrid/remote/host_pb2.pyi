from hybrid.remote import run_pb2 as _run_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Bindings(_message.Message):
    __slots__ = ("key", "source", "allow", "references", "usings", "forget")
    KEY_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    ALLOW_FIELD_NUMBER: _ClassVar[int]
    REFERENCES_FIELD_NUMBER: _ClassVar[int]
    USINGS_FIELD_NUMBER: _ClassVar[int]
    FORGET_FIELD_NUMBER: _ClassVar[int]
    key: str
    source: str
    allow: _containers.RepeatedScalarFieldContainer[str]
    references: _containers.RepeatedScalarFieldContainer[str]
    usings: _containers.RepeatedScalarFieldContainer[str]
    forget: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, key: _Optional[str] = ..., source: _Optional[str] = ..., allow: _Optional[_Iterable[str]] = ..., references: _Optional[_Iterable[str]] = ..., usings: _Optional[_Iterable[str]] = ..., forget: _Optional[_Iterable[str]] = ...) -> None: ...

class Bound(_message.Message):
    __slots__ = ("assembly",)
    ASSEMBLY_FIELD_NUMBER: _ClassVar[int]
    assembly: bytes
    def __init__(self, assembly: _Optional[bytes] = ...) -> None: ...

class Submitted(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Compiled(_message.Message):
    __slots__ = ("snippet_json", "refusal")
    SNIPPET_JSON_FIELD_NUMBER: _ClassVar[int]
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    snippet_json: bytes
    refusal: _run_pb2.Finished
    def __init__(self, snippet_json: _Optional[bytes] = ..., refusal: _Optional[_Union[_run_pb2.Finished, _Mapping]] = ...) -> None: ...

class Method(_message.Message):
    __slots__ = ("code", "names", "description")
    CODE_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    code: str
    names: _containers.RepeatedScalarFieldContainer[str]
    description: str
    def __init__(self, code: _Optional[str] = ..., names: _Optional[_Iterable[str]] = ..., description: _Optional[str] = ...) -> None: ...

class Text(_message.Message):
    __slots__ = ("text",)
    TEXT_FIELD_NUMBER: _ClassVar[int]
    text: str
    def __init__(self, text: _Optional[str] = ...) -> None: ...
