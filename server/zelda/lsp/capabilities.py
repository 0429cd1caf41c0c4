"""What the client said that it can show."""

from pygls.lsp.server import LanguageServer


def supports(server: LanguageServer, capability: str) -> bool:
    """`capability` is a dotted path, of which a client may leave out any level."""
    found: object = server.client_capabilities
    for name in capability.split("."):
        found = getattr(found, name) if found else None
    return bool(found)
