"""The model APIs. Each SDK is imported only when it is chosen."""

import httpx2

from hybrid.agent.providers.base import Provider


def provider_for(model: str, *, base_url: str | None = None, max_tokens: int | None = None) -> Provider:
    """The provider that `PROVIDER:NAME` names. It needs no key until it is checked or connected."""
    provider, _, name = model.partition(":")
    if base_url is not None and not _is_url(base_url):
        raise ValueError(f"the base URL must start with http:// or https:// and be valid, not {base_url!r}")
    if provider == "anthropic" and name:
        from hybrid.agent.providers.anthropic import Anthropic

        return Anthropic(model, base_url, max_tokens)
    if provider in ("openai", "openai-chat", "openai-responses") and name:
        try:
            from hybrid.agent.providers.openai import OpenAI
        except ModuleNotFoundError as error:
            raise ValueError(f"{model} needs the OpenAI SDK: pip install openai") from error
        return OpenAI(model, base_url, max_tokens)
    raise ValueError(
        f"the model must be anthropic:NAME or openai:NAME (any compatible endpoint), not {model!r}"
    )


def _is_url(text: str) -> bool:
    try:
        url = httpx2.URL(text)
    except httpx2.InvalidURL:
        return False
    return url.scheme in ("http", "https") and bool(url.host) and (url.port or 0) < 2**16
