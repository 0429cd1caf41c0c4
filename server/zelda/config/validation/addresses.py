"""Reports an address that starts as the schema asks, and that no client could open."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from zelda.config.validation.values import span_of
from zelda.errors import Code
from zelda.yamldoc.document import Document
from zelda.yamldoc.finding import Finding

_HOST = re.compile(r"(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?")


def unusable_gateway(document: Document, code: Code) -> Iterator[Finding]:
    """This is a warning, because suites without a judge run whatever the address is."""
    node = document.get("gatewayUrl")
    if node and isinstance(node.value, str) and (fault := _fault(node.value.strip())):
        path = ("gatewayUrl",)
        remedy = "Write the address out in full, such as https://gateway.example.com:8787/v1."
        message = f"gatewayUrl cannot be opened: {fault}"
        yield Finding(code, message, remedy, span_of(document, path), path, "warning")


def _fault(address: str) -> str | None:
    try:
        parts = urlsplit(address)
    except ValueError:
        return "its host is not a name or an IP address"
    host = parts.hostname or ""
    is_ipv6 = f"[{host}]" in parts.netloc.lower()  # urlsplit has checked that one.
    if not is_ipv6 and not (_HOST.fullmatch(host) and _has_valid_numbers(host)):
        return "its host is not a name or an IP address"
    try:
        has_port = parts.port != 0
    except ValueError:
        has_port = False
    return None if has_port else "its port is not a number from 1 to 65535"


def _has_valid_numbers(host: str) -> bool:
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)+", host):
        return True
    return host.count(".") <= 3 and all(int(number) <= 255 for number in host.split("."))
