"""Installs conda-forge's .NET SDK into the cache, if there is no other."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hybrid.csharp.sdk import toolchain
from hybrid.csharp.sdk.cache import announce, make_once
from hybrid.dispatch.errors import HostError

_SPEC = f"dotnet-sdk >={toolchain.OLDEST_SDK},<{toolchain.NEWEST_TESTED_SDK + 1}"


def require_sdk() -> toolchain.Sdk:
    """An installed SDK, or else one that is downloaded now. Raises HostError."""
    if sdk := toolchain.find_sdk():
        return sdk
    if not toolchain.downloads_allowed():
        raise HostError(toolchain.why_missing())
    make_once(toolchain.download_prefix(), _fill, toolchain.downloaded_sdk)
    if sdk := toolchain.downloaded_sdk():
        return sdk
    raise HostError(f"The download holds no usable .NET SDK. Install one with: {toolchain.install_advice()}")


def _fill(prefix: Path) -> None:
    import asyncio

    announce(
        f"C# needs a .NET SDK and none was found. Downloading conda-forge's into {toolchain.cache_dir()}; "
        "this happens once. HYBRID_NO_DOWNLOAD=1 forbids it."
    )
    try:
        # The caller may be inside an event loop of its own.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(lambda: asyncio.run(_install(prefix))).result()
    except Exception as error:  # rattler's errors share no other base
        raise HostError(
            f"Could not download the .NET SDK: {str(error).strip()}\n"
            f"Install it with: {toolchain.install_advice()}"
        ) from error
    announce("The .NET SDK is installed.")


async def _install(prefix: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    downloads = prefix / "downloads"
    records = await solve(
        ["conda-forge"], [_SPEC], Gateway(cache_dir=downloads), virtual_packages=VirtualPackage.detect()
    )
    announce(
        f"Fetching {len(records)} packages, {sum(record.size or 0 for record in records) / 1e6:.0f} MB..."
    )
    await install(records, prefix, cache_dir=downloads, alternative_target_prefix=toolchain.download_prefix())
    shutil.rmtree(downloads, ignore_errors=True)
