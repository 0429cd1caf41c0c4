"""Has Claude Code download plugins once a run, on this machine, and hands them to each session.

A session finds its marketplaces already registered and its downloads in place. So it needs no
network for them, and they are loaded before the prompt, when a failure still costs nothing.
"""

import functools
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from zelda.agents.claude_code.layout import settings
from zelda.agents.claude_code.plugins.declared import (
    CATALOGUE,
    Marketplace,
    Plugin,
    declared_plugins,
)
from zelda.agents.installs import Installs
from zelda.errors import Code, ZeldaError
from zelda.process import Command
from zelda.sandbox.protocol import Sandbox
from zelda.setup.files import SetUp

_REGISTER = "plugins/known_marketplaces.json"
_SECONDS = 300


async def install_plugins(
    setup: SetUp,
    sandbox: Sandbox,
    installs: Installs,
    program: Callable[[], Path],
    progress: Callable[[str], None],
) -> None:
    plugins = declared_plugins(setup, settings(setup)).enabled
    for number, wanted in enumerate(_downloads(plugins)):
        marketplace = wanted[0].marketplace
        catalogue = setup.text(file) if (file := setup.find(marketplace.catalogue)) else ""
        shelf = installs.shelf(json.dumps([marketplace.name, marketplace.source, catalogue]))
        installer = _Installer(program(), shelf.folder, installs, progress)
        async with shelf.lock:
            await shelf.once("", functools.partial(installer.add, wanted[0], catalogue))
            for plugin in wanted:
                await shelf.once(plugin.id, functools.partial(installer.install, plugin))
            await sandbox.give_agent(shelf.folder / "plugins", _seed(number))


def session_files(plugins: Sequence[Plugin], sandbox: Sandbox) -> dict[str, bytes]:
    """Returns the file that tells Claude Code where each marketplace lies in the sandbox."""
    known = {}
    for number, (plugin, *_) in enumerate(_downloads(plugins)):
        name, source = plugin.marketplace.name, plugin.marketplace.source
        known[name] = _record(source, f"{sandbox.agent_home}/{_seed(number)}/marketplaces/{name}")
    for marketplace in (plugin.marketplace for plugin in plugins):
        if marketplace.folder is not None:
            known[marketplace.name] = _in_folder(marketplace, sandbox.root)
    return {_REGISTER: json.dumps(known).encode()} if known else {}


def session_variables(plugins: Sequence[Plugin], sandbox: Sandbox) -> dict[str, str]:
    seeds = [f"{sandbox.agent_home}/{_seed(number)}" for number in range(len(_downloads(plugins)))]
    separator = ":" if sandbox.agent_home.startswith("/") else ";"
    return {"CLAUDE_CODE_PLUGIN_SEED_DIR": separator.join(seeds)} if seeds else {}


def not_loaded(expected: Iterable[str], init: dict[str, Any]) -> ZeldaError | None:
    """Returns the error if the session's first message lacks a plugin."""
    loaded = {plugin.get("source") for plugin in init.get("plugins", [])}
    if not (missing := [id for id in expected if id not in loaded]):
        return None
    causes = [f"\n{one.get('message')}" for one in init.get("plugin_errors", [])]
    return ZeldaError(
        Code.PLUGIN_FAILED,
        f"Claude Code did not load the plugin {', '.join(missing)}{''.join(causes)}",
        "Look for the cause with `zelda check` and `claude plugin validate FOLDER`, "
        "or turn it off in enabledPlugins.",
    )


class _Installer:
    """Runs Claude Code's own commands, with a configuration folder that starts empty."""

    def __init__(
        self, program: Path, home: Path, installs: Installs, progress: Callable[[str], None]
    ) -> None:
        self._program, self._home = program, home
        self._installs, self._progress = installs, progress

    async def add(self, plugin: Plugin, catalogue: str) -> None:
        """Fetches a plugin's marketplace, or takes the `catalogue` of one in the repository."""
        name, source = plugin.marketplace.name, plugin.marketplace.source
        folder = self._home / "plugins/marketplaces" / name
        if catalogue:
            folder = self._home / "marketplace"
            source = {"source": "directory", "path": str(folder)}
            _write(folder / CATALOGUE, catalogue)
        # `marketplace add` takes only an address, and a source can say more than that.
        _write(self._home / _REGISTER, json.dumps({name: _record(source, str(folder))}))
        if not catalogue:
            self._progress(f"Downloading the marketplace {name}, once")
            await self._run(plugin, "marketplace", "update", "--", name)

    async def install(self, plugin: Plugin) -> None:
        self._progress(f"Installing the plugin {plugin.id}, once")
        # Without --yes, Claude Code refuses a plugin that is installed by running a command.
        await self._run(plugin, "install", "--", plugin.id)

    async def _run(self, plugin: Plugin, *arguments: str) -> None:
        env = {
            **self._installs.env,
            "CLAUDE_CONFIG_DIR": str(self._home),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        argv = [str(self._program), "--setting-sources", "user", "plugin", *arguments]
        done = await self._installs.execute(Command(argv, self._home, env, timeout=_SECONDS))
        if not done.ok:
            cause = done.stderr.strip().removeprefix("✘ ") or "It did not finish."
            raise ZeldaError(
                Code.PLUGIN_FAILED,
                f"The plugin {plugin.id} could not be installed from {plugin.origin}\n{cause}",
                "Check its name, and that git reaches it from this machine without asking for a "
                "password. Or turn it off in enabledPlugins.",
            )


def _downloads(plugins: Sequence[Plugin]) -> list[list[Plugin]]:
    """Groups the plugins that are not in the repository by their marketplace."""
    groups: dict[str, list[Plugin]] = {}
    for plugin in plugins:
        if plugin.folder is None:
            groups.setdefault(plugin.marketplace.name, []).append(plugin)
    return list(groups.values())


def _seed(number: int) -> str:
    return f"plugin-seed-{number}"


def _in_folder(marketplace: Marketplace, root: str) -> dict[str, Any]:
    folder = f"{root}/{marketplace.folder}".rstrip("/")
    path = f"{root}/{marketplace.catalogue}" if marketplace.source["source"] == "file" else folder
    return _record(marketplace.source | {"path": path}, folder)


def _record(source: dict[str, Any], folder: str) -> dict[str, Any]:
    return {"source": source, "installLocation": folder, "lastUpdated": "2000-01-01T00:00:00Z"}


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8")
