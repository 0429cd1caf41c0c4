"""Reads one of Claude Code's JSON files as strictly as it does, and collects the findings."""

import json
import re
from collections.abc import Callable
from pathlib import Path

from zelda.agents.claude_code.validation.hooks import hook_findings
from zelda.agents.claude_code.validation.programs import Programs
from zelda.agents.claude_code.validation.servers import server_findings
from zelda.agents.claude_code.validation.settings import DROPS_THE_FILE, settings_findings
from zelda.config.discovery import is_folder
from zelda.errors import Code
from zelda.yamldoc.finding import Finding, Span
from zelda.yamldoc.jsonc import read_jsonc

_FILE = re.compile(r"(?:^|/)(?:(\.mcp\.json)|\.claude/settings(?:\.local)?\.json)$")


def config_findings(
    path: str, text: str, root: Path, is_ignored: Callable[[str], bool]
) -> list[Finding]:
    found = _FILE.search(path)
    if not found or not text.removeprefix("\ufeff").strip():
        return []
    if found[1] and is_folder((root / path).parent / ".claude-plugin"):
        return []  # A plugin's servers have other rules, and start in another folder.
    programs = Programs(root, path[: found.start()], is_ignored)
    if fault := _syntax_fault(text):
        cause, at = fault
        code = Code.MCP_SERVER_DROPPED if found[1] else Code.SETTINGS_DROPPED
        effect = "starts none of its servers" if found[1] else DROPS_THE_FILE
        message = f"this is not valid JSON ({cause}), so Claude Code {effect}"
        remedy = "Write one JSON object, without comments or trailing commas."
        return [Finding(code, message, remedy, Span(at, min(at + 1, len(text))), (), "warning")]
    tree = read_jsonc(text)
    if found[1]:
        return list(server_findings(tree, programs))
    return [*settings_findings(tree), *hook_findings(tree, programs)]


def _syntax_fault(text: str) -> tuple[str, int] | None:
    try:
        # A space in place of the byte order mark keeps the offsets.
        value = json.loads(re.sub(r"\A\ufeff", " ", text))
        read_jsonc(text)
    except json.JSONDecodeError as error:
        return error.msg.removesuffix(" at").lower(), error.pos
    except (RecursionError, ValueError):
        return "it is nested too deeply, or has an endless number", 0
    return None if isinstance(value, dict) else ("it holds no object", 0)
