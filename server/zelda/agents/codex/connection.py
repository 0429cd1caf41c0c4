"""Drives one Codex process through its app server, and holds it to its limits.

`codex exec` tells of tokens only at its end and of errors only in words, so it could keep no limit.
"""

import asyncio
import collections
import contextlib
import itertools
import json
import re
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from typing import Any

from zelda import __version__
from zelda.agents import failures
from zelda.agents.codex import endings
from zelda.agents.codex.recorder import Recorder
from zelda.agents.credentials import Access
from zelda.agents.stopwatch import TICK_SECONDS, Stopwatch
from zelda.errors import ZeldaError
from zelda.process import Command, in_conversation
from zelda.records.transcript import Ending
from zelda.sandbox.protocol import EntryCommand, Sandbox

_START_SECONDS = 120
_EXIT_SECONDS = 10
_CONNECTION_ATTEMPTS = 3
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_NOISE = re.compile(r"could not create PATH aliases|bubblewrap")


class Connection:
    def __init__(
        self, process: asyncio.subprocess.Process, access: Access, recorder: Recorder
    ) -> None:
        self._process = process
        self._access = access
        self._recorder = recorder
        self._numbers = itertools.count(1)
        self._turn: dict[str, str] = {}
        self._retries = 0
        self._retrying: str | None = None
        self._stderr: collections.deque[str] = collections.deque(maxlen=10)
        self._draining = asyncio.create_task(self._drain())

    async def call(self, method: str, params: Mapping[str, Any]) -> Any:
        """Makes a request before the turn, and records what comes until its answer does."""
        self._send({"id": (number := next(self._numbers)), "method": method, "params": params})
        while "method" in (message := await self._starting()) or message["id"] != number:
            self._hear(message)
        if "error" in message:
            raise endings.session_failed(message["error"]["message"])
        return message["result"]

    async def require_servers(self, names: Sequence[str]) -> None:
        """Checks before the prompt, so that a set-up which is not all there costs nothing."""
        servers = self._recorder.servers
        while any(name not in servers for name in names):
            self._hear(await self._starting())
        for name in names:
            if cause := servers[name]:
                working = [other for other in names if not servers[other]]
                raise endings.server_failed(name, cause, working)

    async def take_turn(
        self, params: Mapping[str, Any], seconds: float, limit: Callable[[], Ending | None]
    ) -> Ending:
        """Gives the prompt, and listens to its end. `limit` is asked between the replies."""
        started = await self.call("turn/start", params)
        self._turn = {"threadId": params["threadId"], "turnId": started["turn"]["id"]}
        # The monotonic clock stands still while the machine sleeps, and would hide that it did.
        watch = Stopwatch(seconds, time.time)
        reading = asyncio.create_task(self._listen(watch, limit))
        try:
            while True:
                await asyncio.wait([reading], timeout=TICK_SECONDS)
                overrun = watch.overrun(awaiting_model=self._recorder.awaits_model)
                self._recorder.seconds = watch.seconds
                if reading.done():
                    return reading.result()
                if overrun:
                    answered = self._recorder.answered
                    return failures.out_of_time(overrun, self._access, self._retrying, answered)
        finally:
            reading.cancel()
            self._interrupt()

    async def leave(self) -> None:
        """Lets Codex end by itself, as it must if its hooks and servers are to end in order."""
        assert self._process.stdin and self._process.stdout
        self._process.stdin.close()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_EXIT_SECONDS):
                while await self._process.stdout.readline():
                    pass

    def close(self) -> None:
        self._draining.cancel()

    async def _listen(self, watch: Stopwatch, limit: Callable[[], Ending | None]) -> Ending:
        while True:
            message = await self._next()
            method, params = message.get("method", ""), message.get("params") or {}
            if method == "error":
                if params["willRetry"]:
                    watch.retrying(0)
                    self._note_retry(params["error"])
                continue
            if method.startswith(("item/", "rawResponse")):
                partial = method != "rawResponse/completed" and self._recorder.awaits_model
                watch.heard(was_awaited=self._recorder.awaits_model, partial=partial)
            if method == "rawResponse/completed":
                self._retries, self._retrying = 0, None
            self._hear(message)
            if method == "turn/completed" and (ending := self._ending_of(params)):
                return ending
            if self._recorder.has_news() and (ending := limit()):
                self._interrupt()  # Any wait would let the next reply act.
                return ending

    def _ending_of(self, params: Mapping[str, Any]) -> Ending | None:
        """An outage that ends a sub-agent raises too, or it would be graded as the agent's work."""
        error, is_main = params["turn"]["error"], params["threadId"] == self._recorder.thread
        ending = endings.ending_of(error, self._access) if error else "finished"
        if isinstance(ending, ZeldaError):
            if is_main or ending.code != endings.session_failed("").code:
                raise ending
            return None
        if not is_main:
            return None
        self._turn = {}
        if ending == "finished" and not self._recorder.answered:
            raise endings.session_failed("it never asked the model. A hook may block the prompt")
        return ending

    def _note_retry(self, error: Mapping[str, Any]) -> None:
        """Gives up on what no retry can mend."""
        self._retries += 1
        status, cause = endings.kind_and_status(error)[1], error.get("additionalDetails") or ""
        if status == 401:
            raise failures.refused(self._access, status)
        never_connected = "error sending request" in cause and not self._recorder.answered
        if never_connected and self._retries >= _CONNECTION_ATTEMPTS:
            raise endings.unreachable(self._access, f"no connection in {self._retries} attempts")
        self._retrying = f"HTTP {status}" if status else "no reply"
        self._recorder.notify(
            "retry", f"Waiting to retry ({self._retrying}, attempt {self._retries})"
        )

    def _interrupt(self) -> None:
        if turn := self._turn:
            self._turn = {}
            self._send({"id": next(self._numbers), "method": "turn/interrupt", "params": turn})

    def _hear(self, message: Mapping[str, Any]) -> None:
        if "method" not in message:
            return
        if "id" in message:  # Codex asks something of a person, and would wait for ever.
            refusal = {"code": -32601, "message": "Nobody is here to answer. Decide for yourself."}
            self._send({"id": message["id"], "error": refusal})
        else:
            self._recorder.record(message["method"], message.get("params") or {})

    def _send(self, message: Mapping[str, Any]) -> None:
        assert self._process.stdin
        self._process.stdin.write(json.dumps(message).encode() + b"\n")

    async def _starting(self) -> dict[str, Any]:
        try:
            return await asyncio.wait_for(self._next(), _START_SECONDS)
        except TimeoutError:
            raise endings.session_failed(f"it did not start in {_START_SECONDS} seconds") from None

    async def _next(self) -> dict[str, Any]:
        assert self._process.stdout
        while line := await self._process.stdout.readline():
            # A container's shell may print a greeting first.
            with contextlib.suppress(ValueError):
                if isinstance(message := json.loads(line), dict):
                    return message
        await asyncio.wait([self._draining], timeout=1)
        raise endings.session_failed("\n".join(self._stderr) or "it ended without a result")

    async def _drain(self) -> None:
        assert self._process.stderr
        async for line in self._process.stderr:
            if not _NOISE.search(text := _COLOUR.sub("", line.decode(errors="replace")).strip()):
                self._stderr.append(text[:500])


@contextlib.asynccontextmanager
async def connect(
    sandbox: Sandbox, entrance: EntryCommand, access: Access, recorder: Recorder
) -> AsyncIterator[Connection]:
    """Starts Codex, and afterwards ends all that it started. Its errors hold no secret."""
    command = Command([*entrance.argv, "app-server"], entrance.cwd, entrance.env)
    try:
        async with in_conversation(command) as process:
            connection = Connection(process, access, recorder)
            try:
                client = {"name": "zelda", "version": __version__}
                await connection.call(
                    "initialize", {"clientInfo": client, "capabilities": {"experimentalApi": True}}
                )
                yield connection
            finally:
                connection.close()
                await sandbox.end_agent()
    except ZeldaError as error:
        raise ZeldaError(error.code, recorder.redact(error.message), error.user_message) from None
    except OSError as error:
        raise endings.session_failed(str(error)) from None
