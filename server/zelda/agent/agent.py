"""The agent's session: the project's set-up, all of it and nothing else."""

import json
import re
from pathlib import PurePath
from typing import Any

import claude_agent_sdk as sdk

from zelda.agent.credentials import Access
from zelda.agent.recorder import Recorder
from zelda.agent.session import Session
from zelda.config.resolution import ResolvedSuite
from zelda.sandbox.protocol import Sandbox
from zelda.setup.files import SetUp, is_instructions
from zelda.setup.mcp import chosen_servers


async def run_agent(
    sandbox: Sandbox,
    suite: ResolvedSuite,
    setup: SetUp,
    access: Access,
    recorder: Recorder,
) -> None:
    mcp_servers = {s.name: s.config for s in chosen_servers(setup, suite.execution.mcp_servers)}

    async def on_instructions(event: Any, *_: object) -> Any:
        recorder.note_instructions(event["file_path"])
        return {}

    hooks: Any = {"InstructionsLoaded": [sdk.HookMatcher(hooks=[on_instructions])]}
    root = PurePath(sandbox.root).as_posix()
    options = sdk.ClaudeAgentOptions(
        system_prompt={"type": "preset", "preset": "claude_code"},
        setting_sources=["project"],
        settings=json.dumps({"claudeMdExcludes": [_outside(root)]}),
        # A file, because the servers' settings can hold tokens and a command line is public.
        mcp_servers=f"{sandbox.claude_home}/mcp.json" if mcp_servers else {},
        model=suite.execution.model or None,
        max_turns=suite.execution.max_turns,
        max_budget_usd=suite.execution.max_cost_usd,
        permission_mode="default",
        can_use_tool=_allow,
        forward_subagent_text=True,
        hooks=hooks,
    )
    # Without the approval, a monorepo's root CLAUDE.md would lose its imports in silence.
    trust = {"hasTrustDialogAccepted": True, "hasClaudeMdExternalIncludesApproved": True}
    files = {
        ".claude.json": json.dumps({"projects": {root: trust}}).encode(),
        "mcp.json": json.dumps({"mcpServers": dict(mcp_servers)}).encode(),
    }
    instructed = any(is_instructions(name) for path in setup.files for name in setup.aliases(path))
    last_words = bool(mcp_servers) or any(b"SessionEnd" in text for text in setup.files.values())
    session = Session(
        sandbox, access, recorder, suite.execution.timeout_seconds, instructed, last_words
    )
    await session.run(suite.prompt, options, files)


def _outside(root: str) -> str:
    """A glob for all but the workspace: folders above it, and imports such as `@~/notes.md`."""
    # Claude Code reads a backslash as a slash, so what would need escaping becomes a wildcard.
    return "!" + re.sub(r"[^A-Za-z0-9/:._ -]+", "*", root) + "/**"


async def _allow(tool: str, *_: object) -> sdk.PermissionResultAllow | sdk.PermissionResultDeny:
    """Claude Code asks only about what `permissions.deny` has not already refused."""
    if tool == "AskUserQuestion":
        return sdk.PermissionResultDeny(message="Nobody is here to answer. Decide for yourself.")
    if tool == "EnterWorktree":
        return sdk.PermissionResultDeny(message="Work in the current folder: it is yours alone.")
    return sdk.PermissionResultAllow()
