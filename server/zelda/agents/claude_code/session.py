"""Chooses the options that Claude Code is started with, as the agent and as the judge."""

import json
import re
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import claude_agent_sdk as sdk

from zelda.agents.claude_code.connection import Connection
from zelda.agents.claude_code.endings import session_failed
from zelda.agents.claude_code.layout import settings
from zelda.agents.claude_code.plugins.declared import declared_plugins
from zelda.agents.claude_code.plugins.installing import session_files, session_variables
from zelda.agents.claude_code.recorder import Recorder
from zelda.agents.claude_code.servers import found_unasked
from zelda.agents.claude_code.sign_in import held_to
from zelda.agents.credentials import Credentials
from zelda.agents.protocol import JudgeQuestion, Notify, Watcher
from zelda.config.resolution import ResolvedSuite
from zelda.records.transcript import Transcript
from zelda.sandbox.protocol import Sandbox
from zelda.setup.files import SetUp

_JUDGE_TURNS = 4  # Claude Code spends one on each answer that does not fit the schema.
# With these the agent ends its reply and is woken later, but a session ends at its first result.
_WAITING_TOOLS = ["Monitor", "Workflow", "ScheduleWakeup", "CronCreate", "CronDelete", "CronList"]
_CHANGING_TOOLS = "^(Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit|mcp__.*)$"


class ClaudeCodeSession:
    def __init__(self, credentials: Credentials, notify: Notify) -> None:
        self._credentials = credentials
        self._recorder = Recorder(credentials, notify)
        self._watcher: Watcher | None = None

    def watch(self, watcher: Watcher) -> None:
        self._watcher = watcher

    def transcript(self) -> Transcript:
        return self._recorder.transcript()

    async def work(self, sandbox: Sandbox, suite: ResolvedSuite, setup: SetUp) -> None:
        mcp_servers = {s.name: s.config for s in setup.mcp_servers(suite.execution.mcp_servers)}

        async def on_instructions(event: Any, *_: object) -> Any:
            self._recorder.note_instructions(event["file_path"])
            return {}

        hooks: Any = {"InstructionsLoaded": [sdk.HookMatcher(hooks=[on_instructions])]}
        if self._watcher and self._watcher.looks_at_files:
            hooks |= _after_each_change(self._watcher)
        root = PurePath(sandbox.root).as_posix()
        plugins = declared_plugins(setup, settings(setup)).enabled
        # Held to the servers that it is given, Claude Code starts none of a plugin or a sub-agent.
        only_given = suite.execution.mcp_servers is not None or not (
            plugins or setup.reading.additions.servers
        )
        overrides = {"claudeMdExcludes": [_outside(root)]}
        if not only_given:
            overrides["disabledMcpjsonServers"] = list(found_unasked(setup, sandbox.root))
        options = sdk.ClaudeAgentOptions(
            system_prompt={"type": "preset", "preset": "claude_code"},
            setting_sources=["project"],
            settings=json.dumps(overrides),
            strict_mcp_config=only_given,
            # A file, because the servers' settings can hold tokens and a command line is public.
            mcp_servers=f"{sandbox.agent_home}/mcp.json" if mcp_servers else {},
            model=suite.execution.model or None,
            effort=suite.execution.effort,
            max_turns=suite.execution.max_turns,
            max_budget_usd=suite.execution.max_cost_usd,
            permission_mode=None if _plans_first(setup) else "default",
            can_use_tool=_allow,
            disallowed_tools=_WAITING_TOOLS,
            forward_subagent_text=True,
            hooks=hooks,
            include_hook_events=True,
        )
        # Without the approval, a monorepo's root CLAUDE.md would lose its imports in silence.
        trust = {"hasTrustDialogAccepted": True, "hasClaudeMdExternalIncludesApproved": True}
        files = {
            ".claude.json": json.dumps({"projects": {root: trust}}).encode(),
            "mcp.json": json.dumps({"mcpServers": dict(mcp_servers)}).encode(),
            **session_files(plugins, sandbox),
        }
        instructed = any(map(setup.is_instructions, setup.files))
        wait_for_exit = bool(mcp_servers or plugins) or any(
            b"SessionEnd" in text for text in setup.files.values()
        )
        access = held_to(await self._credentials.agent.signed_in(self._credentials.secrets), setup)
        connection = Connection(
            sandbox,
            replace(access, variables={**access.variables, **session_variables(plugins, sandbox)}),
            self._recorder,
            suite.execution.timeout_seconds,
            instructed,
            wait_for_exit,
            [plugin.id for plugin in plugins],
            self._watcher,
        )
        await connection.run(suite.prompt, options, files)

    async def answer(self, sandbox: Sandbox, question: JudgeQuestion) -> Any:
        options = sdk.ClaudeAgentOptions(
            system_prompt=question.instructions,
            setting_sources=[],
            tools=[],
            strict_mcp_config=True,
            disallowed_tools=["mcp__*"],  # A managed-mcp.json brings servers that we cannot stop.
            model=question.model or None,
            max_turns=_JUDGE_TURNS,
            output_format={"type": "json_schema", "schema": question.schema},
            verbatim_prompts=True,  # Or an `@/path` in the evidence would read a file here.
        )
        access = await self._credentials.judge.signed_in(self._credentials.secrets)
        connection = Connection(sandbox, access, self._recorder, question.seconds)
        await connection.run(
            self._credentials.secrets.without_credentials(question.text), options, {}
        )
        word = self._recorder.last_word()
        if word and self._recorder.ending in ("context_full", "max_tokens", "refusal"):
            raise session_failed(word.text)
        result = self._recorder.result
        return self._credentials.redact(result.structured_output) if result else None


def _plans_first(setup: SetUp) -> bool:
    """Claude Code is left to obey this mode. `_allow` then approves the plan, as a person would."""
    permissions = settings(setup).get("permissions")
    return isinstance(permissions, dict) and permissions.get("defaultMode") == "plan"


def _after_each_change(watcher: Watcher) -> dict[str, list[sdk.HookMatcher]]:
    async def look(event: Any, *_: object) -> Any:
        await watcher.after_call(event["tool_use_id"])
        return {}

    matcher = sdk.HookMatcher(matcher=_CHANGING_TOOLS, hooks=[look])
    return {"PostToolUse": [matcher], "PostToolUseFailure": [matcher]}


def _outside(root: str) -> str:
    """Returns a glob for all but the workspace, such as folders above it and `@~/notes.md`."""
    # Claude Code reads a backslash as a slash, so what would need escaping becomes a wildcard.
    return "!" + re.sub(r"[^A-Za-z0-9/:._ -]+", "*", root) + "/**"


async def _allow(tool: str, *_: object) -> sdk.PermissionResultAllow | sdk.PermissionResultDeny:
    """Claude Code asks only about what `permissions.deny` has not already refused."""
    if tool == "AskUserQuestion":
        return sdk.PermissionResultDeny(message="Nobody is here to answer. Decide for yourself.")
    if tool == "EnterWorktree":
        return sdk.PermissionResultDeny(message="Work in the current folder: it is yours alone.")
    return sdk.PermissionResultAllow()
