"""Decides which MCP servers a session may start, and explains one that did not."""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from zelda.errors import Code, ZeldaError
from zelda.setup.files import SetUp


def found_unasked(setup: SetUp, root: str) -> Iterator[str]:
    """Names the servers that Claude Code finds by itself, unless it is held to those it is given.

    It looks in every folder above the workspace, and the user's home can be one of them.
    """
    layout = setup.scope.layout
    for folder in Path(root).parents:
        with contextlib.suppress(OSError, ValueError):
            text = (folder / layout.servers_file).read_text("utf-8-sig", errors="replace")
            yield from layout.read_servers(text)
    yield from (server.name for server in setup.mcp_servers())


def not_started(servers: Sequence[Mapping[str, Any]]) -> ZeldaError | None:
    """Reads Claude Code's status of each server, and returns the error of the first that failed."""
    failed = [server for server in servers if server["status"] not in ("connected", "disabled")]
    if not failed:
        return None
    server, name = failed[0], failed[0]["name"]
    cause = server.get("error") or server["status"]
    # Of a program that is missing, Claude Code gives the transport's name.
    if program := dict(server.get("config") or {}).get("command"):
        cause = str(program).join(re.split("(?<=['\"])stdio(?=['\"])", cause))
    file = "the plugin" if _is_a_plugins(name) else ".mcp.json"
    remedy = f"Fix it in {file}, or install what it needs in setupCommand."
    if server["status"] == "needs-auth":
        cause = "it needs a sign-in with OAuth, and a trial has no browser and none of your tokens"
        remedy = f"Give it a token under `headers` in {file}, with its variable in execution.env."
    working = [s["name"] for s in servers if s not in failed and not _is_a_plugins(s["name"])]
    return ZeldaError(
        Code.MCP_SERVER_FAILED,
        f"The MCP server '{name}' did not start: {cause}",
        f"{remedy} To run without it, set execution.mcpServers to [{', '.join(working)}].",
    )


def _is_a_plugins(name: str) -> bool:
    return name.startswith("plugin:")
