"""The names of the project's MCP servers: completion, and a finding for one that is not there."""

import json
from collections.abc import Iterator
from pathlib import Path

from zelda.config.discovery import repository_folders
from zelda.config.kinds import RUN
from zelda.config.nearest import nearest
from zelda.errors import Code
from zelda.language.agent import agent_for
from zelda.language.completion.cursor import AtValue
from zelda.language.completion.suggestion import Suggestion, needs_quotes, text_value
from zelda.language.sources import Source, text_of
from zelda.setup.layout import Layout
from zelda.yamldoc.document import Document
from zelda.yamldoc.finding import Finding, replacement


def server_names(cursor: AtValue, source: Source) -> Iterator[Suggestion]:
    layout = agent_for(source.project).layout
    for name in _names(source.project.root, layout) or []:
        yield text_value(cursor, name, "value", f"in {layout.servers_file}")


def unknown_servers(source: Source, document: Document) -> Iterator[Finding]:
    listed = document.get("execution", "mcpServers") if source.kind is not RUN else None
    if not (listed and listed.items):
        return
    layout = agent_for(source.project, document).layout
    if (known := _names(source.project.root, layout)) is None:
        return
    file = layout.servers_file
    for index, item in enumerate(listed.items):
        if isinstance(item.value, str) and item.value not in known:
            meant = nearest(item.value, known)
            written = meant and (json.dumps(meant) if needs_quotes(meant) else meant)
            yield Finding(
                Code.MCP_SERVER_UNKNOWN,
                f"no {file} of the project has a server named '{item.value}'",
                f"Did you mean '{meant}'?" if meant else f"Add it to {file}, or remove it here.",
                item.span,
                ("execution", "mcpServers", index),
                "warning",
                replacement(item.span, written) if written else None,
            )


def _names(root: Path, layout: Layout) -> list[str] | None:
    """From the repository's root down to the project. None if a file cannot be understood."""
    names: set[str] = set()
    for folder in repository_folders(root):
        try:
            names |= layout.read_servers(text_of(folder / layout.servers_file)).keys()
        except ValueError:
            return None
    return sorted(filter(str.isprintable, names))
