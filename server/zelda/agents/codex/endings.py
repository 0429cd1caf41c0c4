"""Decides whose fault the end of a session is, and checks the endpoint before the first one."""

import asyncio
import contextlib
import http.client
import re
import ssl
import urllib.error
import urllib.request
from collections.abc import Mapping
from typing import Any

from zelda.agents import failures
from zelda.agents.codex.config import CONFIG_FILE
from zelda.agents.codex.sign_in import KEY_VARIABLE, URL_VARIABLE
from zelda.agents.credentials import Access, without_password
from zelda.errors import Code, ZeldaError
from zelda.records.transcript import Ending

_BY_KIND: dict[str, Ending] = {
    "contextWindowExceeded": "context_full",
    "cyberPolicy": "refusal",
    "bioPolicy": "refusal",
    "misalignmentPolicyViolation": "refusal",
}
# Codex gives these no kind of their own.
_BY_WORDS: dict[str, Ending] = {
    "reason: max_output_tokens": "max_tokens",
    "reason: content_filter": "refusal",
    "violating our usage policy": "refusal",
}
_OUT_OF_MONEY = re.compile(r"usageLimitExceeded|\w+SpendLimitExceeded")
_PASSING = re.compile(
    r"rateLimitExceeded|serverOverloaded|internalServerError|\w+Unavailable|\w+ConnectionFailed"
    r"|responseStreamDisconnected|responseTooManyFailedAttempts"
)
_CHECK_SECONDS = 6


def kind_and_status(error: Mapping[str, Any]) -> tuple[str, int | None]:
    info = error.get("codexErrorInfo") or "other"
    if isinstance(info, str):
        return info, None
    kind, details = next(iter(info.items()))
    return kind, details.get("httpStatusCode")


def ending_of(error: Mapping[str, Any], access: Access) -> Ending | ZeldaError:
    """Returns how the agent ended a turn that failed, or the error if it was none of its doing."""
    (kind, status), text = kind_and_status(error), error["message"]
    if ending := _BY_KIND.get(kind) or next((e for k, e in _BY_WORDS.items() if k in text), None):
        return ending
    if status == 402 or _OUT_OF_MONEY.fullmatch(kind):
        return failures.out_of_money(access, text)
    if status == 401 or kind == "unauthorized":
        return failures.refused(access, 401)
    if status == 403:
        return failures.forbidden(access, text)
    if status:
        passing = status in (408, 409, 429) or status >= 500
    else:
        passing = bool(_PASSING.fullmatch(kind)) or text.startswith("stream disconnected")
    return failures.unavailable(access, text) if passing else session_failed(text)


def session_failed(cause: str) -> ZeldaError:
    return ZeldaError(
        Code.EXECUTION_SESSION_FAILED,
        f"Codex failed: {cause}",
        f"Check the model's name, the endpoint and the project's {CONFIG_FILE}, then try again.",
    )


def server_failed(name: str, cause: str, working: list[str]) -> ZeldaError:
    return ZeldaError(
        Code.MCP_SERVER_FAILED,
        f"The MCP server '{name}' did not start: {cause.rpartition('startup failed: ')[2]}",
        f"Fix it in {CONFIG_FILE}, or install what it needs in setupCommand. "
        f"To run without it, set execution.mcpServers to [{', '.join(working)}].",
    )


def no_price(model: str) -> ZeldaError:
    return ZeldaError(
        Code.PRICE_UNKNOWN,
        f"The price of {model} is unknown, so maxCostUsd could not stop the agent",
        "Limit it with maxTurns or timeoutSeconds instead, or upgrade genai-prices.",
    )


def unreachable(access: Access, cause: str) -> ZeldaError:
    way = f" through {without_password(access.proxy)}" if access.proxy else ""
    return ZeldaError(
        Code.API_UNREACHABLE,
        f"Cannot reach {access.endpoint}{way}: {cause}",
        f"Check your network and proxy, {URL_VARIABLE}, and gatewayUrl in the project file. "
        "For a CA of your own, export CODEX_CA_CERTIFICATE with the full path of its PEM file.",
    )


async def check_endpoint(access: Access) -> None:
    """Asks for the list of models, which is free. Only a sure refusal or no connection raises."""
    await asyncio.to_thread(_check, access)


def _check(access: Access) -> None:
    proxies = dict.fromkeys(("http", "https"), access.proxy) if access.proxy else {}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler(proxies))
    request = urllib.request.Request(f"{access.url}/models")
    request.add_unredirected_header("authorization", f"Bearer {access.variables[KEY_VARIABLE]}")
    # A gateway need not list models, and Codex trusts other certificates than Python does.
    with contextlib.suppress(OSError, ValueError, http.client.HTTPException):
        try:
            opener.open(request, timeout=_CHECK_SECONDS).close()
        except urllib.error.HTTPError as answer:
            with answer:  # A restricted key may be good, and still not be allowed to list models.
                if answer.code == 401 and b"invalid_api_key" in answer.read(10_000):
                    raise failures.refused(access, 401) from None
        except urllib.error.URLError as error:
            if not isinstance(error.reason, ssl.SSLError):
                cause = getattr(error.reason, "strerror", None) or str(error.reason)
                raise unreachable(access, cause) from None
