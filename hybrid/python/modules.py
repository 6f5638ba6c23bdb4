"""The modules that scripts may import, and the names that each shows.

Real modules expose the modules that they import, and helpers that look up or evaluate strings. So a script
gets a view with only the names listed here. `*` stands for all that the module exports, and is for modules
that only compute; `-name` leaves one out. `stdlib.views` replaces or adds some.
"""

NAMES = {
    "__future__": "annotations division print_function absolute_import unicode_literals with_statement",
    "abc": "ABC ABCMeta",
    "array": "array typecodes",
    "ast": "literal_eval",
    "asyncio": """sleep Lock Event Condition Semaphore BoundedSemaphore Barrier Queue PriorityQueue LifoQueue
        QueueEmpty QueueFull Future Task CancelledError TimeoutError InvalidStateError timeout timeout_at
        current_task iscoroutine isfuture FIRST_COMPLETED FIRST_EXCEPTION ALL_COMPLETED""",
    "base64": "* -encode -decode",
    "binascii": "*",
    "bisect": "*",
    "calendar": """isleap leapdays weekday monthrange monthcalendar timegm
        day_name day_abbr month_name month_abbr""",
    "cmath": "*",
    "collections": "Counter OrderedDict defaultdict deque namedtuple ChainMap UserDict UserList",
    "collections.abc": "*",
    "colorsys": "*",
    "concurrent": "",
    "concurrent.futures": "CancelledError TimeoutError FIRST_COMPLETED FIRST_EXCEPTION ALL_COMPLETED",
    "contextlib": """contextmanager asynccontextmanager suppress nullcontext closing aclosing ExitStack
        AsyncExitStack AbstractContextManager AbstractAsyncContextManager ContextDecorator""",
    "copy": "",
    "csv": "reader writer DictReader DictWriter Error QUOTE_ALL QUOTE_MINIMAL QUOTE_NONE QUOTE_NONNUMERIC",
    "dataclasses": "field fields is_dataclass InitVar KW_ONLY MISSING FrozenInstanceError",
    "datetime": "date time datetime timedelta timezone tzinfo UTC MINYEAR MAXYEAR",
    "decimal": "* -DefaultContext -BasicContext -ExtendedContext",
    "difflib": "SequenceMatcher get_close_matches unified_diff context_diff ndiff Differ",
    "enum": "Enum IntEnum StrEnum Flag IntFlag auto unique member nonmember",
    "fnmatch": "fnmatch fnmatchcase filter translate",
    "fractions": "Fraction",
    "functools": "reduce partial partialmethod cmp_to_key",
    "graphlib": "TopologicalSorter CycleError",
    "hashlib": "md5 sha1 sha224 sha256 sha384 sha512 sha3_256 sha3_512 blake2b blake2s",
    "heapq": "*",
    "html": "escape unescape",
    "io": "StringIO BytesIO",
    "itertools": "*",
    "json": "dumps loads dump load JSONDecodeError JSONEncoder JSONDecoder",
    "keyword": "iskeyword",
    "logging": "DEBUG INFO WARNING ERROR CRITICAL",
    "math": "* -integer",
    "numbers": "*",
    "operator": "*",
    "pprint": "pformat",
    "queue": "Empty Full",
    "random": "Random",
    "re": "* -purge -template -Scanner -DEBUG",
    "statistics": "*",
    "string": "* -Formatter",
    "struct": "*",
    "sys": "maxsize maxunicode float_info int_info version_info version byteorder getsizeof intern",
    "textwrap": "*",
    "threading": "get_ident",
    "time": """time time_ns perf_counter perf_counter_ns monotonic monotonic_ns process_time gmtime localtime
        mktime strftime strptime asctime ctime struct_time""",
    "traceback": "",
    "types": "SimpleNamespace MappingProxyType NoneType",
    "typing": """Any Annotated AnyStr AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable ChainMap
        ClassVar Collection Concatenate Container ContextManager Coroutine Counter DefaultDict Deque Dict
        Final FrozenSet Generator Generic Hashable ItemsView Iterable Iterator KeysView List Literal
        LiteralString Mapping Match MutableMapping MutableSequence MutableSet NamedTuple Never NewType
        NoReturn NotRequired Optional OrderedDict ParamSpec Pattern Protocol Required Reversible Self
        Sequence Set AbstractSet Sized SupportsFloat SupportsIndex SupportsInt Text Tuple Type TypeAlias
        TypedDict TypeGuard TypeVar TypeVarTuple Union Unpack ValuesView TYPE_CHECKING assert_never cast
        get_args get_origin""",
    "unicodedata": "* -ucd_3_2_0",
    "uuid": "UUID uuid3 uuid4 uuid5 NAMESPACE_DNS NAMESPACE_URL NAMESPACE_OID",
    "zlib": "crc32 adler32",
}


def import_hint(name: str) -> str:
    """What to add to the error for an undefined name."""
    if name in NAMES:
        return f" Add `import {name}`."
    module = next((module for module, names in NAMES.items() if name in names.split()), None)
    return f" Add `from {module} import {name}`." if module else ""
