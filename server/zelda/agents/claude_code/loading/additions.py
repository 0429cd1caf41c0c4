"""Finds what plugins and sub-agents add to a set-up, and what of it cannot reach the agent."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from zelda.agents.claude_code.loading.front_matter import front_matter
from zelda.agents.claude_code.plugins.declared import declared_plugins, servers_of
from zelda.setup.files import SetUp
from zelda.setup.layout import Download, McpServer
from zelda.setup.reading import Additions

_KEY = re.compile(r"(?m)^mcpServers:.*(?:\n(?![A-Za-z]).*)*")


def additions(setup: SetUp, settings: Mapping[str, Any]) -> Additions:
    plugins = declared_plugins(setup, settings)
    servers = [server for plugin in plugins.enabled for server in servers_of(plugin, setup)]
    downloads = [
        Download(plugin.id, plugin.origin) for plugin in plugins.enabled if plugin.folder is None
    ]
    permissions, unreachable = settings.get("permissions"), list(plugins.unreachable)
    if isinstance(permissions, dict) and permissions.get("defaultMode") == "dontAsk":
        unreachable.append(
            "The agent does not get defaultMode: dontAsk. It may use every tool that "
            "permissions.deny does not name."
        )
    return Additions(
        frozenset(plugins.paths), [*servers, *_of_sub_agents(setup)], downloads, unreachable
    )


def _of_sub_agents(setup: SetUp) -> Iterator[McpServer]:
    """Yields the servers that front matter defines. A bare name refers to one in .mcp.json."""
    for file, content in setup.files.items():
        if b"mcpServers" not in content:
            continue
        kinds = filter(None, map(setup.scope.layout.classify, setup.aliases(file)))
        if any(kind == "agent" for kind, _ in kinds):
            for entry in _listed_servers(setup.text(file)):
                for name, config in entry.items() if isinstance(entry, dict) else ():
                    if isinstance(config, dict):
                        yield McpServer(str(name), file, config)


def _listed_servers(text: str) -> list[Any]:
    """Parses this one key alone, because Claude Code forgives the others what YAML does not."""
    matter = front_matter(text)
    block = _KEY.search(text[matter.inner.start : matter.inner.stop])
    if not block or "mcpServers" not in matter.values:
        return []
    try:
        listed = yaml.load(block[0], yaml.BaseLoader)["mcpServers"]
    except (yaml.YAMLError, RecursionError):
        return []
    return listed if isinstance(listed, list) else []
