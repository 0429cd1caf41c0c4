"""Finds the entries of `.mcp.json` that Claude Code drops or cannot start."""

from collections.abc import Iterator

from zelda.agents.claude_code.validation.programs import Programs
from zelda.agents.claude_code.validation.shapes import (
    STRINGS,
    Mismatch,
    Object,
    OneOf,
    Shape,
    mismatches,
)
from zelda.errors import Code
from zelda.yamldoc.finding import Finding, KeyPath
from zelda.yamldoc.jsonc import JsonNode

_COMMON: dict[str, Shape] = {"timeout": "number", "alwaysLoad": "boolean"}
_LOCAL = Object(
    _COMMON | {"command": "string", "args": STRINGS, "env": Object(others="string")}, ("command",)
)
_REMOTE = Object(
    _COMMON | {"url": "string", "headers": Object(others="string"), "oauth": Object()}, ("url",)
)
_ANY = Object({"type": OneOf(("stdio", "http", "streamable-http", "sse", "ws"))})
_FORM = 'A server has a "command" and a list of "args", or "type": "http" and a "url".'


def server_findings(root: JsonNode, programs: Programs) -> Iterator[Finding]:
    servers = root.children.get("mcpServers")
    if not (servers and isinstance(servers.value, dict)):
        if root.children:
            wrong = Mismatch(("the file",), servers or root, 'has no object "mcpServers"')
            remedy = 'Put the servers under "mcpServers", each by its name.'
            yield wrong.finding(Code.MCP_SERVER_DROPPED, "starts none of its servers", remedy)
        return
    for name, server in servers.children.items():
        path = ("mcpServers", name)
        found = _mismatches(server, path)
        yield from (m.finding(Code.MCP_SERVER_DROPPED, "drops the server", _FORM) for m in found)
        if not found and server.value.get("type", "stdio") == "stdio":
            yield from programs.findings(
                server, path, Code.MCP_SERVER_DROPPED, "the server", through_shell=False
            )


def _mismatches(server: JsonNode, path: KeyPath) -> list[Mismatch]:
    if found := list(mismatches(server, _ANY, path)):
        return found
    config = server.value
    if path[-1] == "workspace":
        return [Mismatch(path, server, "has a name that is reserved")]
    if config.get("type", "stdio") != "stdio":
        return list(mismatches(server, _REMOTE, path))
    if "url" in config and not {"type", "command"} & config.keys():
        return [Mismatch(path, server, 'has a "url" but no "type"')]
    if config.get("command") == "":
        return [Mismatch((*path, "command"), server.children["command"], "is empty")]
    return list(mismatches(server, _LOCAL, path))
