"""Checks that an endpoint is there and takes the key, and words the errors that it can cause."""

import asyncio
import contextlib
import http.client
import json
import ssl
import urllib.error
import urllib.request

from zelda.agents.claude_code.sign_in import ANTHROPIC, custom_headers
from zelda.agents.credentials import Access, without_password
from zelda.agents.failures import refused
from zelda.errors import Code, ZeldaError

_SECONDS = 6


async def check_endpoint(access: Access) -> None:
    """Asks for a token count, which is free. Only a sure refusal or no connection is an error."""
    if not access.cloud and "ANTHROPIC_UNIX_SOCKET" not in access.variables:
        await asyncio.to_thread(_check, access)


def _check(access: Access) -> None:
    body = {"model": "claude-haiku-4-5", "messages": [{"role": "user", "content": "Hello"}]}
    said = _refusal_of(access, "messages/count_tokens", json.dumps(body).encode())
    if said is None:
        return
    if access.url == ANTHROPIC:
        raise refused(access, 401)
    # A gateway also answers 401 for a model that the key may not use, so it must refuse a request
    # that names none as well. Where doubt remains, the first session finds a wrong key.
    if b"model" not in said.lower() and _refusal_of(access, "models", None) is not None:
        raise refused(access, 401)


def _refusal_of(access: Access, path: str, body: bytes | None) -> bytes | None:
    """Sends one request, and returns the answer if its status is 401."""
    headers = {"content-type": "application/json", "anthropic-version": "2023-06-01"}
    if key := access.variables.get("ANTHROPIC_API_KEY"):
        headers["x-api-key"] = key
    if token := access.variables.get("ANTHROPIC_AUTH_TOKEN"):
        headers["authorization"] = f"Bearer {token}"
    request = urllib.request.Request(f"{access.url}/v1/{path}", body)
    for name, value in (headers | custom_headers(access.variables)).items():
        request.add_unredirected_header(name, value)
    # A gateway need not count tokens, and Claude Code trusts other certificates than Python does.
    with contextlib.suppress(OSError, ValueError, http.client.HTTPException):
        try:
            _opener(access).open(request, timeout=_SECONDS).close()
        except urllib.error.HTTPError as answer:
            with answer:
                return answer.read(10_000) if answer.code == 401 else None
        except urllib.error.URLError as error:
            if not isinstance(error.reason, ssl.SSLError):
                cause = getattr(error.reason, "strerror", None) or str(error.reason)
                raise unreachable(access, cause) from None
    return None


def _opener(access: Access) -> urllib.request.OpenerDirector:
    """Uses the session's proxy and certificates, which the project's settings can name."""
    variables, context = access.variables, ssl.create_default_context()
    with contextlib.suppress(KeyError, OSError):
        context.load_verify_locations(variables["NODE_EXTRA_CA_CERTS"])
    if certificate := variables.get("CLAUDE_CODE_CLIENT_CERT"):
        context.load_cert_chain(
            certificate,
            variables.get("CLAUDE_CODE_CLIENT_KEY"),
            variables.get("CLAUDE_CODE_CLIENT_KEY_PASSPHRASE", ""),  # None would ask for one.
        )
    proxies = dict.fromkeys(("http", "https"), access.proxy) if access.proxy else {}
    return urllib.request.build_opener(
        urllib.request.ProxyHandler(proxies), urllib.request.HTTPSHandler(context=context)
    )


def unreachable(access: Access, cause: str) -> ZeldaError:
    way = f" through {without_password(access.proxy)}" if access.proxy else ""
    return ZeldaError(
        Code.API_UNREACHABLE,
        f"Cannot reach {access.endpoint}{way}: {cause}",
        "Check your network and proxy, ANTHROPIC_BASE_URL, and gatewayUrl in the project file. A "
        "gateway may need CLAUDE_CODE_CLIENT_CERT and CLAUDE_CODE_CLIENT_KEY.",
    )


def untrusted(access: Access, cause: str) -> ZeldaError:
    # Claude Code's own advice, to use the system's store, would not help in a container.
    reason = cause.partition("Unable to connect to API: ")[2].split(". ")[0] or cause
    return ZeldaError(
        Code.CERTIFICATE_UNTRUSTED,
        f"The certificate of {access.endpoint} is not trusted: {reason}",
        "If a proxy or a gateway signs with its own CA, export NODE_EXTRA_CA_CERTS with the full "
        "path of that CA's PEM file. A container gets that file, and not this machine's "
        "certificate store. A certificate that has expired or names another host must be replaced.",
    )
