"""`hybrid doctor`."""

import time

import typer


def doctor() -> None:
    """Check, and set up, what C# needs."""
    from hybrid.catalog.registry import Registry
    from hybrid.csharp.sdk import build, toolchain
    from hybrid.dispatch.errors import HostError
    from hybrid.executor import Executor

    _report("Cache", toolchain.cache_dir())
    try:
        sdk = toolchain.require_sdk()
        _report(".NET SDK", f"{sdk.version} in {sdk.root}")
        _report("Host", build.build_host(sdk))
    except HostError as error:
        raise _failed(str(error)) from None

    registry = Registry()
    registry.add_schema({"name": "ping", "inputSchema": {"type": "object"}}, lambda arguments: "pong")
    with Executor(registry) as executor:
        for label in ("First snippet", "Next snippet"):
            started = time.perf_counter()
            result = executor.run("return Ping();", language="csharp")
            if result.value != "pong":
                raise _failed(result.text)
            _report(label, f"{(time.perf_counter() - started) * 1000:.0f} ms, with one tool call")
    typer.echo("C# is ready.")


def _report(label: str, finding: object) -> None:
    typer.echo(f"{label:<14} {finding}")


def _failed(reason: str) -> typer.Exit:
    typer.echo(f"{reason}\nC# is not ready. Python scripts work without it.", err=True)
    return typer.Exit(1)
