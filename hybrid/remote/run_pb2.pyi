from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Down(_message.Message):
    __slots__ = ("start", "reply", "stop")
    START_FIELD_NUMBER: _ClassVar[int]
    REPLY_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    start: Start
    reply: Reply
    stop: Stop
    def __init__(self, start: _Optional[_Union[Start, _Mapping]] = ..., reply: _Optional[_Union[Reply, _Mapping]] = ..., stop: _Optional[_Union[Stop, _Mapping]] = ...) -> None: ...

class Up(_message.Message):
    __slots__ = ("started", "output", "call", "finished")
    STARTED_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    CALL_FIELD_NUMBER: _ClassVar[int]
    FINISHED_FIELD_NUMBER: _ClassVar[int]
    started: Started
    output: Output
    call: Call
    finished: Finished
    def __init__(self, started: _Optional[_Union[Started, _Mapping]] = ..., output: _Optional[_Union[Output, _Mapping]] = ..., call: _Optional[_Union[Call, _Mapping]] = ..., finished: _Optional[_Union[Finished, _Mapping]] = ...) -> None: ...

class Start(_message.Message):
    __slots__ = ("code", "state_json", "limits_json", "catalog_json", "restore", "reset", "args_json")
    CODE_FIELD_NUMBER: _ClassVar[int]
    STATE_JSON_FIELD_NUMBER: _ClassVar[int]
    LIMITS_JSON_FIELD_NUMBER: _ClassVar[int]
    CATALOG_JSON_FIELD_NUMBER: _ClassVar[int]
    RESTORE_FIELD_NUMBER: _ClassVar[int]
    RESET_FIELD_NUMBER: _ClassVar[int]
    ARGS_JSON_FIELD_NUMBER: _ClassVar[int]
    code: str
    state_json: bytes
    limits_json: bytes
    catalog_json: bytes
    restore: bool
    reset: bool
    args_json: bytes
    def __init__(self, code: _Optional[str] = ..., state_json: _Optional[bytes] = ..., limits_json: _Optional[bytes] = ..., catalog_json: _Optional[bytes] = ..., restore: _Optional[bool] = ..., reset: _Optional[bool] = ..., args_json: _Optional[bytes] = ...) -> None: ...

class Started(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Output(_message.Message):
    __slots__ = ("text",)
    TEXT_FIELD_NUMBER: _ClassVar[int]
    text: str
    def __init__(self, text: _Optional[str] = ...) -> None: ...

class Call(_message.Message):
    __slots__ = ("id", "tool", "arguments_json", "line", "overlap")
    ID_FIELD_NUMBER: _ClassVar[int]
    TOOL_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_JSON_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    OVERLAP_FIELD_NUMBER: _ClassVar[int]
    id: int
    tool: str
    arguments_json: bytes
    line: int
    overlap: bool
    def __init__(self, id: _Optional[int] = ..., tool: _Optional[str] = ..., arguments_json: _Optional[bytes] = ..., line: _Optional[int] = ..., overlap: _Optional[bool] = ...) -> None: ...

class Reply(_message.Message):
    __slots__ = ("id", "value_json", "failure")
    ID_FIELD_NUMBER: _ClassVar[int]
    VALUE_JSON_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    id: int
    value_json: bytes
    failure: Failure
    def __init__(self, id: _Optional[int] = ..., value_json: _Optional[bytes] = ..., failure: _Optional[_Union[Failure, _Mapping]] = ...) -> None: ...

class Stop(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Finished(_message.Message):
    __slots__ = ("value_json", "state_json", "failure", "preview", "unparsed", "notes", "unrestorable")
    VALUE_JSON_FIELD_NUMBER: _ClassVar[int]
    STATE_JSON_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_FIELD_NUMBER: _ClassVar[int]
    UNPARSED_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    UNRESTORABLE_FIELD_NUMBER: _ClassVar[int]
    value_json: bytes
    state_json: bytes
    failure: Failure
    preview: str
    unparsed: bool
    notes: _containers.RepeatedScalarFieldContainer[str]
    unrestorable: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, value_json: _Optional[bytes] = ..., state_json: _Optional[bytes] = ..., failure: _Optional[_Union[Failure, _Mapping]] = ..., preview: _Optional[str] = ..., unparsed: _Optional[bool] = ..., notes: _Optional[_Iterable[str]] = ..., unrestorable: _Optional[_Iterable[str]] = ...) -> None: ...

class Failure(_message.Message):
    __slots__ = ("kind", "message", "line", "tool", "trace")
    KIND_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    TOOL_FIELD_NUMBER: _ClassVar[int]
    TRACE_FIELD_NUMBER: _ClassVar[int]
    kind: str
    message: str
    line: int
    tool: str
    trace: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, kind: _Optional[str] = ..., message: _Optional[str] = ..., line: _Optional[int] = ..., tool: _Optional[str] = ..., trace: _Optional[_Iterable[int]] = ...) -> None: ...
