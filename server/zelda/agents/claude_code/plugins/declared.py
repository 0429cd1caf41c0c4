"""Reads which plugins a set-up enables and where each comes from. It downloads nothing."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from zelda.setup.files import SetUp
from zelda.setup.layout import McpServer

CATALOGUE = ".claude-plugin/marketplace.json"
_MANIFEST = ".claude-plugin/plugin.json"
# Claude Code looks for these in a plugin's folder, and for whatever its manifest adds.
_PARTS = ("skills", "commands", "agents", "hooks", "output-styles", ".mcp.json", ".lsp.json")
_PATH_KEYS = ("skills", "commands", "agents", "hooks", "outputStyles", "mcpServers", "lspServers")
_OFFICIAL = "claude-plugins-official"
_OFFICIAL_SOURCE = {"source": {"source": "github", "repo": f"anthropics/{_OFFICIAL}"}}


@dataclass(frozen=True)
class Marketplace:
    name: str
    source: dict[str, Any]
    folder: str | None = None
    """This is its folder in the repository, unless it is downloaded."""
    catalogue: str = ""
    """This is the file in the repository that lists its plugins."""


@dataclass(frozen=True)
class Plugin:
    name: str
    marketplace: Marketplace
    entry: dict[str, Any] = field(default_factory=dict)
    """This is what a catalogue in the repository says of it."""
    folder: str | None = None
    """This is its folder in the repository, unless it is downloaded."""

    @property
    def id(self) -> str:
        return f"{self.name}@{self.marketplace.name}"

    @property
    def origin(self) -> str:
        """Says where it is downloaded from, without a password."""
        source = _object(self.entry.get("source")) or self.marketplace.source
        place = str(source.get("url") or source.get("repo") or source.get("package") or "")
        return re.sub(r"(?<=://)[^/]*@|\?.*", "", place) or str(source.get("source"))


@dataclass
class Plugins:
    enabled: list[Plugin] = field(default_factory=list)
    """These can reach the agent."""
    unreachable: list[str] = field(default_factory=list)
    """There is a sentence for each of the others."""
    paths: set[str] = field(default_factory=set)
    """These files and folders of the repository make up the plugins and their marketplaces."""


class _UnreachableError(Exception):
    """Carries the cause and the remedy."""


def declared_plugins(setup: SetUp, settings: Mapping[str, Any]) -> Plugins:
    plugins = Plugins()
    for id, is_on in _object(settings.get("enabledPlugins")).items():
        name, _, market = id.rpartition("@")
        if not is_on or market == "builtin":
            continue
        try:
            if not name:
                raise _UnreachableError("it names no marketplace. Write it as NAME@MARKETPLACE")
            marketplace = _marketplace(market, settings)
            plugin = Plugin(name, marketplace)
            if marketplace.folder is not None:
                plugins.paths.add(marketplace.catalogue)
                plugin = _listed(name, marketplace, setup)
            if plugin.folder is not None:
                plugins.paths |= set(_paths_of(plugin, setup))
                _require_files(plugin.folder, setup)
            plugins.enabled.append(plugin)
        except _UnreachableError as error:
            plugins.unreachable.append(f"The agent does not get the plugin {id}: {error}.")
    return plugins


def servers_of(plugin: Plugin, setup: SetUp) -> Iterator[McpServer]:
    """Yields the MCP servers of a plugin that lies in the repository."""
    if plugin.folder is None:
        return
    for declared in (".mcp.json", *_values(plugin, setup, "mcpServers")):
        file = _join(plugin.folder, declared if isinstance(declared, str) else _MANIFEST)
        listed = _read(setup, file) if isinstance(declared, str) else _object(declared)
        for name, config in _object(listed.get("mcpServers", listed)).items():
            if isinstance(config, dict):
                yield McpServer(f"plugin:{plugin.name}:{name}", file, config)


def _marketplace(name: str, settings: Mapping[str, Any]) -> Marketplace:
    source = _object(
        _object(_object(settings.get("extraKnownMarketplaces")).get(name)).get("source")
    )
    kind = source.get("source")
    if not source:
        example = f', as "{name}": {json.dumps(_OFFICIAL_SOURCE)}' if name == _OFFICIAL else ""
        raise _UnreachableError(
            f"the project does not say where {name} is. "
            f"Add it to extraKnownMarketplaces in .claude/settings.json{example}"
        )
    if kind in ("git", "github"):
        return Marketplace(name, source)
    if kind not in ("directory", "file"):
        raise _UnreachableError(
            f"Zelda cannot install from a marketplace whose source is {json.dumps(kind)}. "
            "Use one in the repository or in git"
        )
    # Claude Code starts from the repository's root, even for the settings of a package.
    path = _join("", str(source.get("path", "")))
    if _is_outside(path):
        raise _UnreachableError(
            f"its marketplace, {path}, is not a relative path within the repository. "
            "Move it there, or give its git URL"
        )
    if kind == "file":
        return Marketplace(name, source, posixpath.dirname(posixpath.dirname(path)), path)
    return Marketplace(name, source, path, _join(path, CATALOGUE))


def _listed(name: str, marketplace: Marketplace, setup: SetUp) -> Plugin:
    file = marketplace.catalogue
    if not setup.find(file):
        raise _UnreachableError(
            f"{file} is missing, or git ignores it. "
            "A marketplace's path starts at the repository's root"
        )
    catalogue = _read(setup, file)
    if not isinstance(entries := catalogue.get("plugins"), list):
        raise _UnreachableError(f"{file} is not valid JSON with a list of plugins. Fix the file")
    entry = next((one for one in map(_object, entries) if one.get("name") == name), None)
    if entry is None:
        raise _UnreachableError(f"{file} does not list it. Add it there, or correct its name")
    if not isinstance(source := entry.get("source"), str):
        return Plugin(name, marketplace, entry)
    base = "" if source.startswith(".") else _object(catalogue.get("metadata")).get("pluginRoot")
    folder = _join(marketplace.folder or "", str(base or ""), source)
    if _is_outside(folder):
        raise _UnreachableError(f"its folder, {folder}, is outside the repository. Move it there")
    return Plugin(name, marketplace, entry, folder)


def _paths_of(plugin: Plugin, setup: SetUp) -> Iterator[str]:
    """Yields the plugin's folder, or only its parts where that folder holds the project's code."""
    assert plugin.folder is not None
    if plugin.folder not in setup.scope.chain:
        yield plugin.folder
        return
    named = [one for key in _PATH_KEYS for one in _values(plugin, setup, key)]
    for part in (_MANIFEST, *_PARTS, *(one for one in named if isinstance(one, str))):
        path = _join(plugin.folder, part)
        if path not in setup.scope.chain and not _is_outside(path):
            yield path


def _require_files(folder: str, setup: SetUp) -> None:
    inner = f"{setup.behind_links(folder)}/"
    if folder and not any(path.startswith(inner) for path in setup.files):
        raise _UnreachableError(f"{folder} is missing, or git ignores it. Correct its source")


def _values(plugin: Plugin, setup: SetUp, key: str) -> Iterator[Any]:
    """Yields what the catalogue and the plugin's manifest give under a key."""
    for described in (plugin.entry, _read(setup, _join(plugin.folder or "", _MANIFEST))):
        value = described.get(key, [])
        yield from value if isinstance(value, list) else [value]


def _read(setup: SetUp, name: str) -> dict[str, Any]:
    try:
        return _object(json.loads(setup.text(file))) if (file := setup.find(name)) else {}
    except (ValueError, RecursionError):
        return {}


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _join(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def _is_outside(path: str) -> bool:
    return bool(re.match(r"[/~\\]|\.\.(?:/|$)|[A-Za-z]:", path))
