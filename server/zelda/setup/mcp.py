"""The MCP servers that a set-up gives the agent."""

import json
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from zelda.errors import Code, ZeldaError
from zelda.setup.files import SetUp


@dataclass(frozen=True)
class McpServer:
    name: str
    file: str
    config: dict[str, Any]

    def describe(self) -> str:
        """What it starts or connects to. Arguments and queries stay out: they can hold tokens."""
        target = self.config.get("command") or str(self.config.get("url", "")).split("?")[0]
        return f"{self.name} ({target})"


def mcp_servers(setup: SetUp) -> list[McpServer]:
    """Those of every `.mcp.json` down to the project, the nearest winning, less the disabled."""
    servers: dict[str, McpServer] = {}
    for folder in setup.scope.chain:
        if file := setup.find(posixpath.join(folder, ".mcp.json")):
            listed = _read_object(setup, file).get("mcpServers", {})
            if not isinstance(listed, dict) or not all(
                isinstance(c, dict) for c in listed.values()
            ):
                raise _invalid(setup, file, "mcpServers must map each name to an object")
            servers |= {name: McpServer(name, file, config) for name, config in listed.items()}
    disabled = settings(setup).get("disabledMcpjsonServers") or []
    return [server for server in servers.values() if server.name not in disabled]


def chosen_servers(setup: SetUp, names: Sequence[str] | None) -> list[McpServer]:
    """Those that `execution.mcpServers` lists; all without it."""
    return [server for server in mcp_servers(setup) if names is None or server.name in names]


def settings(setup: SetUp) -> dict[str, Any]:
    """The project's `.claude/settings.json`. Claude Code would skip a broken one in silence."""
    file = setup.find(posixpath.join(setup.scope.folder, ".claude/settings.json"))
    return _read_object(setup, file) if file else {}


def _read_object(setup: SetUp, file: str) -> dict[str, Any]:
    try:
        value = json.loads(setup.text(file).strip() or "{}")
    except json.JSONDecodeError as error:
        raise _invalid(setup, file, f"{error.msg} at line {error.lineno}") from None
    if not isinstance(value, dict):
        raise _invalid(setup, file, "it must hold a JSON object")
    return value


def _invalid(setup: SetUp, file: str, cause: str) -> ZeldaError:
    return ZeldaError(
        Code.SETUP_FILE_INVALID,
        f"{setup.scope.relative(file)} is not valid: {cause}",
        "Fix the file. Without it, the agent would not have the set-up that you mean to test.",
    )
