"""Reads the method in a saved C# script, and makes one of a plain snippet. Roslyn parses both."""

import contextlib
import hashlib
import html
import json
import re
from collections.abc import Mapping
from typing import Any

from hybrid.catalog.catalog import Catalog
from hybrid.catalog.names import pascal_case, split_words
from hybrid.csharp.sdk import toolchain
from hybrid.dispatch.errors import HostError
from hybrid.dispatch.limits import Limits
from hybrid.sources.saved.function import SavedFunction, nullable, object_schema

_SIGNATURES = "signatures-1"
"""A folder in the cache. Raise its number with each change to what `Signature.cs` writes."""


def read(name: str, code: str) -> SavedFunction:
    """Raises ValueError."""
    signature = _signature(name, code)
    documentation = "\n".join(signature["comments"])
    about = dict(re.findall(r"""<param\s+name=["'](\w+)["']\s*>(.*?)</param>""", documentation, re.DOTALL))
    parameters = {"_".join(split_words(each["name"])): each for each in signature["parameters"]}
    if len(parameters) < len(signature["parameters"]):
        raise ValueError("two of its parameters have the same name in snake case")
    properties = {}
    for key, parameter in parameters.items():
        schema = parameter["schema"]
        if "default" in parameter:
            widened = parameter["default"] is None and "anyOf" not in schema
            schema = (nullable(schema) if widened else schema) | {"default": parameter["default"]}
        if parameter["name"] in about:
            schema = schema | {"description": _prose(about[parameter["name"]])}
        properties[key] = schema

    def script_for(arguments: Mapping[str, Any]) -> str:
        given = [(key, each) for key, each in parameters.items() if key in arguments]
        passed = [f"{p['name']}: Args[{json.dumps(key)}].GetValue<{p['type']}>()" for key, p in given]
        return f"{code}\n{signature['call']}({', '.join(passed)});"

    return SavedFunction(
        "_".join(split_words(name)),
        _prose(re.sub(r"<(param|returns)\b.*?</\1>", "", documentation, flags=re.DOTALL)),
        object_schema(properties, [key for key, each in parameters.items() if each["required"]]),
        signature["result"] or None,
        frozenset(signature["mentions"]),
        script_for,
    )


def wrap(name: str, code: str, description: str) -> str:
    """`code` as the body of a method, unless it only defines that method. Raises ValueError."""
    return _ask_roslyn(name, code, " ".join(description.split()))


def _signature(name: str, code: str) -> Any:
    """It is kept in the cache, so that listing tools does not wait for .NET to start."""
    digest = hashlib.sha256(ascii((name, code)).encode()).hexdigest()
    kept = toolchain.cache_dir() / _SIGNATURES / f"{digest}.json"
    with contextlib.suppress(OSError, ValueError):
        return json.loads(kept.read_bytes())
    if toolchain.find_sdk() is None:
        raise ValueError("C# needs a .NET SDK, which `hybrid doctor` installs")
    signature = _ask_roslyn(name, code)
    with contextlib.suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(signature, encoding="utf-8")
    return json.loads(signature)


def _ask_roslyn(name: str, code: str, description: str | None = None) -> str:
    # These load gRPC's messages, which a folder of Python scripts does not need.
    from hybrid.csharp.client.compilation import Compilation
    from hybrid.csharp.client.pool import hosts

    names = [pascal_case(name), name]
    try:
        with hosts.borrow(Limits().memory_mb) as host:
            if description is None:
                return host.read_method(code, names)
            return host.make_method(Compilation.of(Catalog([])), code, names, description)
    except HostError as error:
        raise ValueError(str(error)) from None


def _prose(xml: str) -> str:
    return " ".join(html.unescape(re.sub(r"</?\w[^>]*>", "", xml)).split())
