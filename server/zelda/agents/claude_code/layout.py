"""Knows where Claude Code looks for its set-up, and how it reads what it finds there."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from zelda.agents.claude_code.loading.globs import triggers
from zelda.agents.claude_code.loading.imports import imports_in
from zelda.agents.claude_code.loading.markdown import read_markdown, sent_text
from zelda.agents.claude_code.loading.read import read_setup
from zelda.errors import ZeldaError
from zelda.setup.files import SetUp
from zelda.setup.json_edits import Key, without_keys
from zelda.setup.layout import ConfigEntry, Edits, McpServer, PieceKind
from zelda.setup.reading import Import, Reach, Reading

SETTINGS_FILE = ".claude/settings.json"
_ENTRY = re.compile(r"(?:^|/)(?:\.(?:claude|agents)(?:/|$)|(?:CLAUDE|AGENTS)\.md$|\.mcp\.json$)")
_PERSONAL = re.compile(
    r"(?:^|/)(?:CLAUDE\.local\.md$|\.claude/(?:settings\.local\.json$|worktrees(?:/|$)))"
)
_KINDS: list[tuple[PieceKind, re.Pattern[str]]] = [
    ("rule", re.compile(r"(?:^|/)\.claude/rules/(.+)\.md$")),
    ("skill", re.compile(r"(?:^|/)\.claude/skills/([^/]+)/SKILL\.md$")),
    ("agent", re.compile(r"(?:^|/)\.claude/agents/(?:.+/)?([^/]+)\.md$")),
    ("command", re.compile(r"(?:^|/)\.claude/commands/(.+)\.md$")),
    ("section", re.compile(r"(?:^|/)((?:CLAUDE|AGENTS)\.md)$")),
]

# These settings and variables choose who answers, where and with how much effort. They give the
# agent no instruction, so both sides of a comparison have the same ones.
_CONDITION_KEYS = re.compile(
    r"model\w*|\w+Models?|(?:maxE|e)ffortLevel|alwaysThinkingEnabled|fastMode\w*"
    r"|apiKeyHelper|awsAuthRefresh|awsCredentialExport|gcpAuthRefresh|forceLogin\w+"
)
_CONDITION_VARIABLES = re.compile(
    r"(?:ANTHROPIC|AWS|AZURE|GOOGLE|GCLOUD|VERTEX|CLOUD_ML|DISABLE_PROMPT_CACHING)\w*"
    r"|CLAUDE_CODE_(?:USE|SKIP|CLIENT)_\w+"
    r"|CLAUDE_CODE_\w*(?:MODEL|EFFORT|THINKING|FAST_MODE|1M_CONTEXT|BETAS|OAUTH|RETRIES)\w*"
    r"|CLAUDE_CODE_(?:MAX_OUTPUT_TOKENS|EXTRA_BODY|CERT_STORE)|MAX_THINKING_TOKENS|API_TIMEOUT_MS"
    r"|NODE_EXTRA_CA_CERTS|(?i:(?:https?|all|no)_proxy)"
)


class ClaudeCodeLayout:
    entry_names = ("CLAUDE.md", "AGENTS.md", ".claude", ".agents", ".mcp.json")
    servers_file = ".mcp.json"

    def home_of(self, path: str) -> str | None:
        found = _ENTRY.search(path)
        return path[: found.start()] if found else None

    def is_personal(self, path: str) -> bool:
        # The plain tests come first, because this runs for every file of a repository.
        return ("local" in path or "worktrees" in path) and bool(_PERSONAL.search(path))

    def is_instructions(self, path: str) -> bool:
        return posixpath.basename(path) in ("CLAUDE.md", "AGENTS.md") or (
            "/.claude/rules/" in f"/{path}" and path.endswith(".md")
        )

    def reads(self, path: str) -> bool:
        return bool(self.classify(path)) or f"/{path}".endswith(f"/{SETTINGS_FILE}")

    def read(self, setup: SetUp) -> Reading:
        try:
            return read_setup(setup, settings(setup))
        except ZeldaError:  # Claude Code skips broken settings, and loads the rest.
            return read_setup(setup, {})

    def imports(self, path: str, text: str) -> Iterator[Import]:
        return imports_in(path, text)

    def unsent_spans(self, text: str) -> Sequence[range]:
        return read_markdown(text).unsent

    def sent_text(self, text: str) -> str:
        return sent_text(text)

    def triggers(self, reach: Reach, path: str) -> bool:
        return triggers(reach, path)

    def classify(self, path: str) -> tuple[PieceKind, str] | None:
        for kind, pattern in _KINDS:
            if found := pattern.search(path):
                return kind, found[1]
        return ("mcp", path) if posixpath.basename(path) == self.servers_file else None

    def read_servers(self, text: str) -> dict[str, dict[str, Any]]:
        listed = _json_object(text).get("mcpServers", {})
        if not isinstance(listed, dict) or not all(isinstance(c, dict) for c in listed.values()):
            raise ValueError("mcpServers must map each name to an object")
        return listed

    def mcp_servers(self, setup: SetUp) -> list[McpServer]:
        """Every `.mcp.json` down to the project counts, and the nearest wins."""
        servers: dict[str, McpServer] = {}
        for folder in setup.scope.chain:
            if file := setup.find(posixpath.join(folder, self.servers_file)):
                listed = setup.parsed(file, self.read_servers)
                servers |= {name: McpServer(name, file, config) for name, config in listed.items()}
        disabled = settings(setup).get("disabledMcpjsonServers") or []
        return [server for server in servers.values() if server.name not in disabled]

    def entries(self, setup: SetUp) -> Iterator[ConfigEntry]:
        for server in self.mcp_servers(setup):
            id, key = (
                f"{setup.scope.relative(server.file)}#{server.name}",
                ("mcpServers", server.name),
            )
            yield ConfigEntry(id, "mcp", server.name, server.file, key, server.config)
        if file := setup.find(_settings_path(setup)):
            yield from _hooks_and_plugins(settings(setup), file, setup.scope.relative(file))

    def without_entries(self, content: bytes, keys: Iterable[Key]) -> bytes:
        return without_keys(content, keys)

    def conditions(self, setup: SetUp) -> dict[str, Any]:
        chosen, _ = _split(settings(setup))
        variables = chosen.pop("env", {})
        return chosen | {f"env.{name}": value for name, value in variables.items()}

    def with_conditions_of(self, working: SetUp, other: SetUp) -> Edits:
        if self.conditions(working) == self.conditions(other):
            return {}
        (chosen, _), (_, rest) = _split(settings(working)), _split(settings(other))
        joined = rest | chosen
        if "env" in chosen and isinstance(rest.get("env"), dict):
            joined["env"] = rest["env"] | chosen["env"]
        return {other.behind_links(_settings_path(other)): _settings_file(joined, working)}

    def forbidden_tools(self, setup: SetUp) -> list[str]:
        permissions = settings(setup).get("permissions")
        denied = permissions.get("deny") if isinstance(permissions, dict) else None
        return [str(rule) for rule in denied] if isinstance(denied, list) else []

    def safeguards(self, setup: SetUp) -> Edits:
        kept, _ = _split(settings(setup))
        if denied := self.forbidden_tools(setup):
            kept["permissions"] = {"deny": denied}
        return {_settings_path(setup): _settings_file(kept, setup)} if kept else {}


def settings(setup: SetUp) -> dict[str, Any]:
    """Reads the project's settings. A broken file raises, since Claude Code would skip it."""
    file = setup.find(_settings_path(setup))
    return setup.parsed(file, _json_object) if file else {}


def _hooks_and_plugins(chosen: dict[str, Any], file: str, shown: str) -> Iterator[ConfigEntry]:
    hooks, plugins = chosen.get("hooks"), chosen.get("enabledPlugins")
    for event, groups in hooks.items() if isinstance(hooks, dict) else ():
        reach = Reach("later", f"on {event}")
        if chosen.get("disableAllHooks") is True:
            reach = Reach("never", "disableAllHooks turns it off")
        for number, group in enumerate(groups) if isinstance(groups, list) else ():
            name, key = f"hooks/{event}/{number}", ("hooks", event, number)
            yield ConfigEntry(f"{shown}#{name}", "hook", name, file, key, group, reach)
    for name, value in plugins.items() if isinstance(plugins, dict) else ():
        if value:
            yield ConfigEntry(
                f"plugin:{name}", "plugin", name, file, ("enabledPlugins", name), value
            )


def _settings_path(setup: SetUp) -> str:
    return posixpath.join(setup.scope.folder, SETTINGS_FILE)


def _split(whole: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Divides settings into those that choose the model, effort and endpoint, and all others."""
    chosen = {key: value for key, value in whole.items() if _CONDITION_KEYS.fullmatch(key)}
    rest = {key: value for key, value in whole.items() if key not in chosen}
    if isinstance(rest.get("env"), dict):
        for name, value in rest.pop("env").items():
            part = chosen if _CONDITION_VARIABLES.fullmatch(name) else rest
            part.setdefault("env", {})[name] = value
    return chosen, rest


def _settings_file(wanted: dict[str, Any], working: SetUp) -> bytes | None:
    """Writes settings out. Where they mean what the working tree's do, they get its very bytes."""
    if _split(wanted) != _split(settings(working)):
        return json.dumps(wanted, indent=2).encode()
    file = working.find(_settings_path(working))
    return working.files[file] if file else None


def _json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text.strip() or "{}")
    except json.JSONDecodeError as error:
        raise ValueError(f"{error.msg} at line {error.lineno}") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(value, dict):
        raise ValueError("it must hold a JSON object")
    return value
