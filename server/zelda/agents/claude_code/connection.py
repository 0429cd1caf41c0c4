"""Drives one Claude Code process: starts it, listens to it and holds it to its limits."""

import asyncio
import collections
import contextlib
import functools
import importlib.metadata
import json
import logging
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import claude_agent_sdk as sdk

from zelda.agents import failures
from zelda.agents.claude_code import endings, endpoint, enter
from zelda.agents.claude_code.plugins.installing import not_loaded
from zelda.agents.claude_code.recorder import Recorder
from zelda.agents.claude_code.servers import not_started
from zelda.agents.credentials import Access
from zelda.agents.protocol import Watcher
from zelda.agents.stopwatch import TICK_SECONDS, Overrun, Stopwatch
from zelda.errors import ZeldaError
from zelda.records.transcript import Ending
from zelda.sandbox.protocol import Sandbox

_QUIET = {
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",  # It would carry over between trials.
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",  # They would give several results.
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}
_LARGEST_MESSAGE = 1 << 30  # The default is less than one large edit.
_CONNECTION_ATTEMPTS = 3
# Asked to stop, Claude Code reports what it has cost. Only a person's cancel cannot wait for that.
_INTERRUPT_SECONDS = 20
_CANCEL_SECONDS = 1.5
_MCP_SECONDS = 90
_CONTEXT_SECONDS = 10
# With a managed-mcp.json, Claude Code exits with these words on any option about servers.
_MANAGED = "when an enterprise MCP config is present"

# The SDK logs our own ending of Claude Code as fatal. Real failures reach us as exceptions.
logging.getLogger("claude_agent_sdk").setLevel(logging.CRITICAL)


@dataclass
class Connection:
    sandbox: Sandbox
    access: Access
    recorder: Recorder
    seconds: float
    has_instructions: bool = False
    wait_for_exit: bool = False
    """This is set where the set-up has something to do when Claude Code exits."""
    plugins: Sequence[str] = ()
    """The session must have these plugins."""
    watcher: Watcher | None = None
    _managed: bool = field(default=False, init=False)
    """A managed-mcp.json decides which servers there are, as Claude Code has told us."""
    _error: ZeldaError | None = field(default=None, init=False)
    _interrupted: bool = field(default=False, init=False)
    _retrying: str | None = field(default=None, init=False)
    _stderr: collections.deque[str] = field(
        default_factory=lambda: collections.deque(maxlen=10), init=False
    )

    async def run(
        self, prompt: str, options: sdk.ClaudeAgentOptions, files: Mapping[str, bytes]
    ) -> None:
        """Leaves the session in the recorder. A limit is an ending; any other failure raises."""
        self.recorder.root = self.sandbox.root
        try:
            async with sdk.ClaudeSDKClient(await self._entering(options, files)) as client:
                try:
                    if options.mcp_servers or self.plugins:
                        await self._require_mcp_servers(client)
                    await client.query(prompt)
                    await self._listen(client)
                    if self.has_instructions and not self.recorder.heard_of_instructions:
                        await self._ask_for_instructions(client)
                finally:
                    # Closing would wait for a busy Claude Code for longer than a cancel may take.
                    cut_short = self.recorder.ending in ("interrupted", "timeout")
                    if cut_short or not self.wait_for_exit:
                        await self.sandbox.end_agent()
        except sdk.ClaudeSDKError as error:
            if self._managed or not any(_MANAGED in line for line in self._stderr):
                raise self._crash(str(error)) from None
            self._managed = True
        else:
            return
        finally:
            await self.sandbox.end_agent()
        if options.mcp_servers:
            raise endings.managed_servers_only()
        self._stderr.clear()
        await self.run(prompt, options, files)

    async def _entering(
        self, options: sdk.ClaudeAgentOptions, files: Mapping[str, bytes]
    ) -> sdk.ClaudeAgentOptions:
        env = {**_QUIET, **self.access.variables, "CLAUDE_CONFIG_DIR": self.sandbox.agent_home}
        entrance = await self.sandbox.enter(env, files)
        unset = sorted(os.environ.keys() - entrance.env.keys() - {"CLAUDE_CODE_ENTRYPOINT", "PWD"})
        order = json.dumps({"argv": entrance.argv, "unset": unset})
        return replace(
            options,
            cli_path=_enter_script(),
            cwd=entrance.cwd,
            env={**entrance.env, enter.VARIABLE: order},
            max_buffer_size=_LARGEST_MESSAGE,
            strict_mcp_config=options.strict_mcp_config and not self._managed,
            include_partial_messages=True,  # They tell a long reply from a stalled one.
            stderr=self._stderr.append,
            # Without the wait, Claude Code can load its instructions before our hook is in place.
            # The session's log stays on, in the sandbox: no sub-agent can be continued without it.
            extra_args={"await-initialize": None},
        )

    async def _require_mcp_servers(self, client: sdk.ClaudeSDKClient) -> None:
        """Checks before the prompt, so that a set-up which is not all there costs nothing."""
        give_up = time.monotonic() + _MCP_SECONDS
        while True:
            servers = (await client.get_mcp_status())["mcpServers"]
            if all(s["status"] != "pending" for s in servers) or time.monotonic() > give_up:
                break
            await asyncio.sleep(0.05)
        if error := not_started(servers):
            raise self._blanked(error)

    async def _ask_for_instructions(self, client: sdk.ClaudeSDKClient) -> None:
        """On a busy machine the hook can miss them. Asking is slower, so it comes second."""
        with contextlib.suppress(Exception):
            async with asyncio.timeout(_CONTEXT_SECONDS):
                for file in (await client.get_context_usage())["memoryFiles"]:
                    self.recorder.note_instructions(file["path"])

    async def _listen(self, client: sdk.ClaudeSDKClient) -> None:
        # The monotonic clock stands still while the machine sleeps, and would hide that it did.
        watch = Stopwatch(self.seconds, time.time)
        settled: asyncio.Future[None] = asyncio.Future()
        reading = asyncio.create_task(self._read(client, watch, settled))
        overrun, patience = None, _CANCEL_SECONDS
        try:
            while not (reading.done() or settled.done() or overrun or self._error):
                await asyncio.wait(
                    [reading, settled], timeout=TICK_SECONDS, return_when=asyncio.FIRST_COMPLETED
                )
                overrun = watch.overrun(awaiting_model=self.recorder.awaits_model)
                self.recorder.seconds = watch.seconds
            patience = _INTERRUPT_SECONDS
            if reading.done():
                reading.result()
            if self._error:
                raise self._error
            if settled.done():
                self.recorder.ending = "settled"
            else:
                self.recorder.ending = self._out_of_time(overrun) if overrun else self._own_ending()
        finally:
            try:
                if not reading.done():
                    self._interrupted = True
                    with contextlib.suppress(Exception):
                        async with asyncio.timeout(patience):
                            await client.interrupt()
                            await reading
            finally:
                reading.cancel()

    async def _read(
        self, client: sdk.ClaudeSDKClient, watch: Stopwatch, settled: asyncio.Future[None]
    ) -> None:
        async for message in client.receive_messages():
            if isinstance(message, sdk.SystemMessage) and message.subtype == "api_retry":
                watch.retrying(message.data["retry_delay_ms"] / 1000)
                self._note_retry(message.data["error_status"], message.data["attempt"])
                continue
            if isinstance(message, sdk.SystemMessage) and message.subtype.startswith("hook_"):
                # An interruption cancels the hooks that are running, which is no failure of theirs.
                if message.subtype == "hook_response" and not self._interrupted:
                    self.recorder.note_hook(message.data)
                continue
            partial = isinstance(message, sdk.StreamEvent)
            watch.heard(was_awaited=self.recorder.awaits_stream, partial=partial)
            self.recorder.record(message)
            match message:
                case sdk.ResultMessage():
                    return
                case sdk.UserMessage() if self.watcher and not settled.done():
                    if self.watcher.has_seen_enough(self.recorder.transcript):
                        settled.set_result(None)
                case sdk.SystemMessage(subtype="init", data=init):
                    if error := not_loaded(self.plugins, init):
                        self._error = self._blanked(error)
                case sdk.AssistantMessage(error=None) | sdk.StreamEvent(event={"delta": _}):
                    self._retrying = None
                case sdk.AssistantMessage(error=str(kind), parent_tool_use_id=str()):
                    said = self.recorder.text_of(message)
                    self._error = self._error or endings.error_of_sub_agent(kind, said, self.access)

    def _note_retry(self, status: int | None, attempt: int) -> None:
        """Gives up on what no retry can mend, which Claude Code would try for three minutes."""
        if status == 401:
            self._error = failures.refused(self.access, status)
        elif status is None and attempt >= _CONNECTION_ATTEMPTS and not self.recorder.answered:
            self._error = endpoint.unreachable(self.access, f"no connection in {attempt} attempts")
        else:
            self._retrying = f"HTTP {status}" if status else "no connection"
            self.recorder.notify("retry", f"Waiting to retry ({self._retrying}, attempt {attempt})")

    def _out_of_time(self, overrun: Overrun) -> Ending:
        return failures.out_of_time(overrun, self.access, self._retrying, self.recorder.answered)

    def _own_ending(self) -> Ending:
        if not (word := self.recorder.last_word()):
            raise self._crash("it ended without a result")
        ending = endings.ending_of(word, self.access)
        if isinstance(ending, ZeldaError):
            raise ending
        return ending

    def _blanked(self, error: ZeldaError) -> ZeldaError:
        return ZeldaError(error.code, self.recorder.redact(error.message), error.user_message)

    def _crash(self, cause: str) -> ZeldaError:
        return endings.session_failed(self.recorder.redact("\n".join(self._stderr) or cause))


@functools.cache
def _enter_script() -> Path:
    """Finds it wherever the installer put it, which need not be on PATH."""
    files = importlib.metadata.files("zelda-eval") or []
    return next(Path(file.locate()).resolve() for file in files if file.stem == "zelda-enter")
