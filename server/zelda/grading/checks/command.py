"""Runs one of a suite's commands in the sandbox, in bounded memory whatever it prints."""

import re
from collections.abc import Callable

from zelda.records.measurements import CommandResult
from zelda.sandbox.protocol import Sandbox

_HEAD = 8_000
_TAIL = 24_000
_PASSED_LINE = re.compile(rb"(?m)^(?:PASSED \S+::|=== RUN | *--- PASS: ).*\n")


class _Excerpt:
    def __init__(self) -> None:
        self._kept = bytearray()
        self._dropped = 0

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        if (excess := len(self._kept) - _HEAD - _TAIL) > 0:
            del self._kept[_HEAD : _HEAD + excess]
            self._dropped += excess

    def text(self) -> str:
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        return (self._kept[:_HEAD] + gap + self._kept[_HEAD:]).decode(errors="replace")


async def run_check(
    sandbox: Sandbox,
    command: str,
    seconds: float,
    reader: Callable[[bytes], None] | None = None,
    *,
    brief: bool = False,
) -> CommandResult:
    """Runs a command. `reader` sees all of its output, as it comes.

    A `brief` result leaves out the lines that name a passed test, which would crowd out a failure.
    """
    excerpt = _Excerpt()

    def on_output(chunk: bytes) -> None:
        excerpt.add(_PASSED_LINE.sub(b"", chunk) if brief else chunk)
        if reader:
            reader(chunk)

    done = await sandbox.execute(command, timeout=seconds, on_output=on_output)
    return CommandResult(command, done.exit_code, done.timed_out, excerpt.text() + done.stderr)
