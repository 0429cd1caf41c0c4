"""Whether an endpoint is there and takes the key, and the errors for when it doesn't."""

import asyncio
import contextlib
import http.client
import json
import ssl
import urllib.error
import urllib.request

from zelda.agent.credentials import Access
from zelda.errors import Code, ZeldaError

_SECONDS = 6


async def check_endpoint(access: Access) -> None:
    """Ask for a token count, which is free. Only a sure refusal or no connection is an error."""
    if not access.cloud:
        await asyncio.to_thread(_count_tokens, access)


def _count_tokens(access: Access) -> None:
    headers = {"content-type": "application/json", "anthropic-version": "2023-06-01"}
    if key := access.variables.get("ANTHROPIC_API_KEY"):
        headers["x-api-key"] = key
    if token := access.variables.get("ANTHROPIC_AUTH_TOKEN"):
        headers["authorization"] = f"Bearer {token}"
    body = {"model": "claude-haiku-4-5", "messages": [{"role": "user", "content": "Hello"}]}
    request = urllib.request.Request(
        f"{access.url}/v1/messages/count_tokens", json.dumps(body).encode()
    )
    for name, value in (headers | access.headers).items():
        request.add_unredirected_header(name, value)
    # A gateway need not count tokens, and Claude Code trusts other certificates than Python does.
    with contextlib.suppress(OSError, ValueError, http.client.HTTPException):
        try:
            urllib.request.urlopen(request, timeout=_SECONDS).close()
        except urllib.error.HTTPError as answer:
            if answer.code == 401:
                raise refused(access, answer.code) from None
        except urllib.error.URLError as error:
            if not isinstance(error.reason, ssl.SSLError):
                cause = getattr(error.reason, "strerror", None) or str(error.reason)
                raise unreachable(access, cause) from None


def refused(access: Access, status: int) -> ZeldaError:
    return ZeldaError(
        Code.API_KEY_REFUSED,
        f"{access.endpoint} refused the key (HTTP {status})",
        f"Check {access.source}: it must be valid, and meant for this endpoint.",
    )


def unreachable(access: Access, cause: str) -> ZeldaError:
    return ZeldaError(
        Code.API_UNREACHABLE,
        f"Cannot reach {access.endpoint}: {cause}",
        "Check your network and proxy, ANTHROPIC_BASE_URL, and gatewayUrl in the project file.",
    )


def unavailable(access: Access, cause: str) -> ZeldaError:
    return ZeldaError(
        Code.API_UNAVAILABLE,
        f"{access.endpoint} kept failing: {cause}",
        "A rate limit or an outage is not the agent's failure. `zelda resume` tries again.",
    )
