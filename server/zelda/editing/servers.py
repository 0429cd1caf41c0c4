"""The names of the project's MCP servers: completion, and a finding for one that is not there."""

import json
from collections.abc import Iterator
from pathlib import Path

from zelda.config.discovery import repository_folders
from zelda.config.document import Document
from zelda.config.finding import Finding, replacement
from zelda.config.kinds import RUN
from zelda.config.nearest import nearest
from zelda.editing.cursor import AtValue
from zelda.editing.peek import text_of
from zelda.editing.sources import Source
from zelda.editing.suggestion import Suggestion, needs_quotes, text_value
from zelda.errors import Code


def server_names(cursor: AtValue, source: Source) -> Iterator[Suggestion]:
    for name in _names(source.project.root) or []:
        yield text_value(cursor, name, "value", "in .mcp.json")


def unknown_servers(source: Source, document: Document) -> Iterator[Finding]:
    listed = document.get("execution", "mcpServers") if source.kind is not RUN else None
    if not (listed and listed.items) or (known := _names(source.project.root)) is None:
        return
    for index, item in enumerate(listed.items):
        if isinstance(item.value, str) and item.value not in known:
            meant = nearest(item.value, known)
            written = meant and (json.dumps(meant) if needs_quotes(meant) else meant)
            yield Finding(
                Code.MCP_SERVER_UNKNOWN,
                f"no .mcp.json of the project has a server named '{item.value}'",
                f"Did you mean '{meant}'?" if meant else "Add it to .mcp.json, or remove it here.",
                item.span,
                ("execution", "mcpServers", index),
                "warning",
                replacement(item.span, written) if written else None,
            )


def _names(root: Path) -> list[str] | None:
    """From the repository's root down to the project. None if a file cannot be understood."""
    names: set[str] = set()
    for folder in repository_folders(root):
        try:
            content = json.loads(text_of(folder / ".mcp.json").strip() or "{}")
            names |= content.get("mcpServers", {}).keys()
        except (ValueError, AttributeError, RecursionError):
            return None
    return sorted(filter(str.isprintable, names))
