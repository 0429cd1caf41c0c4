"""Knows where Codex looks for its set-up, and what its pieces are."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from zelda.agents.codex import config
from zelda.agents.codex.reading import INSTRUCTION_NAMES, read_setup
from zelda.agents.codex.skills import SKILL, SUB_AGENT
from zelda.setup import json_edits
from zelda.setup.files import SetUp
from zelda.setup.json_edits import Key
from zelda.setup.layout import ConfigEntry, Edits, McpServer, PieceKind
from zelda.setup.reading import Import, Reach, Reading

# Claude Code's files count too. Instructions often send Codex to read them, so a variant without
# a set-up must lack them, and an older set-up must bring its own.
_ENTRY = re.compile(
    r"(?:^|/)(?:\.(?:codex|agents|claude)(?:/|$)|(?:AGENTS(?:\.override)?|CLAUDE)\.md$)"
)
_PERSONAL = re.compile(
    r"(?:^|/)(?:CLAUDE\.local\.md$|\.codex/auth\.json$"
    r"|\.claude/(?:settings\.local\.json$|worktrees(?:/|$)))"
)
_RULES = re.compile(r"(?:^|/)\.codex/rules/[^/]+\.rules$")
_RULE = re.compile(r"(?s)prefix_rule\((.*?)\)\s*(?=\n|$)")
_PATTERN = re.compile(r"(?s)pattern\s*=\s*(\[.*?\])\s*(?:,\s*\w+\s*=|,?\s*$)")


class CodexLayout:
    entry_names = (*INSTRUCTION_NAMES, ".agents", ".codex", "CLAUDE.md", ".claude")
    servers_file = config.CONFIG_FILE

    def home_of(self, path: str) -> str | None:
        found = _ENTRY.search(path)
        return path[: found.start()] if found else None

    def is_personal(self, path: str) -> bool:
        # The plain tests come first, because this runs for every file of a repository.
        return (".c" in path or "local" in path) and bool(_PERSONAL.search(path))

    def is_instructions(self, path: str) -> bool:
        return posixpath.basename(path) in INSTRUCTION_NAMES

    def reads(self, path: str) -> bool:
        settings = (f"/{config.CONFIG_FILE}", f"/{config.HOOKS_FILE}", "/agents/openai.yaml")
        return bool(self.classify(path) or _RULES.search(path)) or f"/{path}".endswith(settings)

    def read(self, setup: SetUp) -> Reading:
        return read_setup(setup)

    def imports(self, path: str, text: str) -> Iterator[Import]:
        return iter(())

    def unsent_spans(self, text: str) -> Sequence[range]:
        return ()

    def sent_text(self, text: str) -> str:
        return text

    def triggers(self, reach: Reach, path: str) -> bool:
        return False

    def classify(self, path: str) -> tuple[PieceKind, str] | None:
        if self.is_instructions(path):
            return "section", posixpath.basename(path)
        if SKILL.fullmatch(path):
            return "skill", posixpath.basename(posixpath.dirname(path))
        found = SUB_AGENT.fullmatch(path)
        return ("agent", found["name"]) if found else None

    def read_servers(self, text: str) -> dict[str, dict[str, Any]]:
        return config.servers_in(config.parse(text))

    def mcp_servers(self, setup: SetUp) -> list[McpServer]:
        """A nearer file changes a server key by key, and the first that names it is its own."""
        files: dict[str, str] = {}
        layers = config.layers(setup)
        for file, values in layers:
            files = dict.fromkeys(config.servers_in(values), file) | files
        return [
            McpServer(name, files[name], server)
            for name, server in config.servers_in(config.merge(layers)).items()
            if server.get("enabled") is not False
        ]

    def entries(self, setup: SetUp) -> Iterator[ConfigEntry]:
        for server in self.mcp_servers(setup):
            id = f"{setup.scope.relative(server.file)}#{server.name}"
            key: Key = ("mcp_servers", server.name)
            yield ConfigEntry(id, "mcp", server.name, server.file, key, server.config)
        for file, values in config.hook_files(setup):
            hooks = values.get("hooks") if isinstance(values, dict) else None
            for event, groups in hooks.items() if isinstance(hooks, dict) else ():
                for number, group in enumerate(groups) if isinstance(groups, list) else ():
                    name, key = f"hooks/{event}/{number}", ("hooks", event, number)
                    id, reach = (
                        f"{setup.scope.relative(file)}#{name}",
                        Reach("later", f"on {event}"),
                    )
                    yield ConfigEntry(id, "hook", name, file, key, group, reach)

    def without_entries(self, content: bytes, keys: Iterable[Key]) -> bytes:
        keys = list(keys)
        without = json_edits.without_keys if keys[0][0] == "hooks" else config.without_keys
        return without(content, keys)

    def conditions(self, setup: SetUp) -> dict[str, Any]:
        return config.conditions_in(config.merged_config(setup))

    def with_conditions_of(self, working: SetUp, other: SetUp) -> Edits:
        if self.conditions(working) == self.conditions(other):
            return {}
        return config.with_conditions_of(working, other)

    def forbidden_tools(self, setup: SetUp) -> list[str]:
        return [rule for file in setup.files for rule in _forbidden_in(setup, file)]

    def safeguards(self, setup: SetUp) -> Edits:
        rules: Edits = {f: setup.files[f] for f in setup.files if _forbidden_in(setup, f)}
        return rules | self.with_conditions_of(setup, SetUp(setup.scope))


def _forbidden_in(setup: SetUp, file: str) -> list[str]:
    """Returns the commands that a file of rules forbids, each as its first words."""
    rules = _RULE.findall(setup.text(file)) if _RULES.search(file) else []
    patterns = (_PATTERN.search(rule) for rule in rules if re.search("[\"']forbidden[\"']", rule))
    return [" ".join(re.findall("[\"'](.*?)[\"']", found[1])) for found in patterns if found]
