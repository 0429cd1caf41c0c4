"""One Claude Code session, the agent's or the judge's: its limits, and whose fault its end is."""

import asyncio
import collections
import contextlib
import functools
import importlib.metadata
import json
import logging
import os
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import claude_agent_sdk as sdk

from zelda.agent import endpoint, enter
from zelda.agent.credentials import Access
from zelda.agent.recorder import Recorder
from zelda.errors import Code, ZeldaError
from zelda.sandbox.protocol import Sandbox

_QUIET = {
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",  # It would carry over between trials.
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",  # They would give several results.
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}
_LARGEST_MESSAGE = 1 << 30  # The default is less than one large edit.
_CONNECTION_ATTEMPTS = 3
_INTERRUPT_SECONDS = 1.5
_MCP_SECONDS = 90
_CONTEXT_SECONDS = 10

# The SDK logs our own ending of Claude Code as fatal. Real failures reach us as exceptions.
logging.getLogger("claude_agent_sdk").setLevel(logging.CRITICAL)


@dataclass
class Session:
    sandbox: Sandbox
    access: Access
    recorder: Recorder
    seconds: float
    has_instructions: bool = False
    has_last_words: bool = False
    """Whether the set-up has anything to do when Claude Code exits, which is then waited for."""
    _deadline: float = field(default=0, init=False)
    _retrying: str | None = field(default=None, init=False)
    _stderr: collections.deque[str] = field(
        default_factory=lambda: collections.deque(maxlen=10), init=False
    )

    async def run(
        self, prompt: str, options: sdk.ClaudeAgentOptions, files: Mapping[str, bytes]
    ) -> None:
        """Leave the session in the recorder. A limit is an ending; any other failure raises."""
        self.recorder.root = self.sandbox.root
        try:
            async with sdk.ClaudeSDKClient(await self._entering(options, files)) as client:
                try:
                    if options.mcp_servers:
                        await self._require_mcp_servers(client)
                    await client.query(prompt)
                    await self._listen(client)
                    if self.has_instructions and not self.recorder.heard_of_instructions:
                        await self._ask_for_instructions(client)
                finally:
                    # Closing would wait for a busy Claude Code for longer than a cancel may take.
                    cut_short = self.recorder.ending in ("interrupted", "timeout")
                    if cut_short or not self.has_last_words:
                        await self.sandbox.end_agent()
        except sdk.ClaudeSDKError as error:
            raise self._failure("\n".join(self._stderr) or str(error)) from None
        finally:
            await self.sandbox.end_agent()

    async def _entering(
        self, options: sdk.ClaudeAgentOptions, files: Mapping[str, bytes]
    ) -> sdk.ClaudeAgentOptions:
        env = {**_QUIET, **self.access.variables, "CLAUDE_CONFIG_DIR": self.sandbox.claude_home}
        entrance = await self.sandbox.enter(env, files)
        unset = sorted(os.environ.keys() - entrance.env.keys() - {"CLAUDE_CODE_ENTRYPOINT", "PWD"})
        order = json.dumps({"argv": entrance.argv, "unset": unset})
        return replace(
            options,
            cli_path=_enter_script(),
            cwd=entrance.cwd,
            env={**entrance.env, enter.VARIABLE: order},
            max_buffer_size=_LARGEST_MESSAGE,
            strict_mcp_config=True,
            stderr=self._stderr.append,
            # Without the wait, Claude Code can load its instructions before our hook is in place.
            extra_args={"no-session-persistence": None, "await-initialize": None},
        )

    async def _require_mcp_servers(self, client: sdk.ClaudeSDKClient) -> None:
        """Before the prompt, so that a set-up which is not all there costs nothing."""
        give_up = time.monotonic() + _MCP_SECONDS
        while True:
            servers = (await client.get_mcp_status())["mcpServers"]
            if all(s["status"] != "pending" for s in servers) or time.monotonic() > give_up:
                break
            await asyncio.sleep(0.05)
        for server in servers:
            if server["status"] not in ("connected", "disabled"):
                cause = server.get("error") or server["status"]
                # Of a program that is missing, Claude Code gives the transport's name.
                if program := dict(server.get("config") or {}).get("command"):
                    cause = str(program).join(re.split("(?<=['\"])stdio(?=['\"])", cause))
                said = f"The MCP server '{server['name']}' did not start: {cause}"
                raise ZeldaError(
                    Code.MCP_SERVER_FAILED,
                    self.recorder.redact(said),
                    "Fix it in .mcp.json, or install what it needs in setupCommand.",
                )

    async def _ask_for_instructions(self, client: sdk.ClaudeSDKClient) -> None:
        """On a busy machine the hook can miss them. Asking is slower, so it comes second."""
        with contextlib.suppress(Exception):
            async with asyncio.timeout(_CONTEXT_SECONDS):
                for file in (await client.get_context_usage())["memoryFiles"]:
                    self.recorder.note_instructions(file["path"])

    async def _listen(self, client: sdk.ClaudeSDKClient) -> None:
        self._deadline = time.monotonic() + self.seconds
        reading = asyncio.create_task(self._read(client))
        try:
            while not reading.done() and (left := self._deadline - time.monotonic()) > 0:
                await asyncio.wait([reading], timeout=left)
            if reading.done():
                reading.result()
                self._judge_the_end()
            elif self._retrying or not self.recorder.answered:
                raise endpoint.unavailable(self.access, self._retrying or "it never answered")
            else:
                self.recorder.ending = "timeout"
        finally:
            if not reading.done():  # Asked to stop, Claude Code still reports what it has cost.
                with contextlib.suppress(Exception):
                    async with asyncio.timeout(_INTERRUPT_SECONDS):
                        await client.interrupt()
                        await reading
            reading.cancel()

    async def _read(self, client: sdk.ClaudeSDKClient) -> None:
        last = time.monotonic()
        async for message in client.receive_messages():
            self.recorder.record(message)
            now = time.monotonic()
            match message:
                case sdk.ResultMessage():
                    return
                case sdk.SystemMessage(subtype="api_retry", data=retry):
                    self._note_retry(retry["error_status"], retry["attempt"])
                    # Neither the failed attempt nor the wait is the agent's time.
                    wait = retry["retry_delay_ms"] / 1000
                    self._deadline += max(now - last, 0) + wait
                    now += wait
                case sdk.AssistantMessage(error=None):
                    self._retrying = None
            last = now

    def _note_retry(self, status: int | None, attempt: int) -> None:
        """Claude Code would retry for three minutes what no retry can mend."""
        if status == 401:
            raise endpoint.refused(self.access, status)
        if status is None and attempt >= _CONNECTION_ATTEMPTS and not self.recorder.answered:
            raise endpoint.unreachable(self.access, f"no connection in {attempt} attempts")
        self._retrying = f"HTTP {status}" if status else "no connection"
        self.recorder.notify("retry", f"Waiting to retry ({self._retrying}, attempt {attempt})")

    def _judge_the_end(self) -> None:
        result = self.recorder.result
        if result is None:
            raise self._failure("\n".join(self._stderr) or "it ended without a result")
        if not (result.is_error or result.model_usage or self.recorder.answered):
            raise ZeldaError(
                Code.EXECUTION_SESSION_FAILED,
                "Claude Code ended without asking the model",
                "The prompt may start with a built-in /command, or a hook may have blocked it.",
            )
        if not result.is_error or result.subtype.startswith("error_max_"):
            self.recorder.conclude()
            return
        said = self.recorder.redact(result.result or "; ".join(result.errors or [result.subtype]))
        status = result.api_error_status or 0
        if status in (401, 403):
            raise endpoint.refused(self.access, status)
        if status == 429 or status >= 500 or (result.terminal_reason == "api_error" and not status):
            raise endpoint.unavailable(self.access, said)
        raise self._failure(said)

    def _failure(self, cause: str) -> ZeldaError:
        return ZeldaError(
            Code.EXECUTION_SESSION_FAILED,
            f"Claude Code failed: {self.recorder.redact(cause)}",
            "Check the model's name, the endpoint and the project's .claude/settings.json, "
            "then try again.",
        )


@functools.cache
def _enter_script() -> Path:
    """Wherever the installer put it, which need not be on PATH or beside the interpreter."""
    files = importlib.metadata.files("zelda-eval") or []
    return next(Path(file.locate()).resolve() for file in files if file.stem == "zelda-enter")
