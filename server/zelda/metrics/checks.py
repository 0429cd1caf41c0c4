"""Run one of a suite's commands in the sandbox, in bounded memory whatever it prints."""

from collections.abc import Callable
from dataclasses import dataclass

from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.sandbox.protocol import Sandbox

_HEAD = 8_000
_TAIL = 24_000


@dataclass(frozen=True)
class Check:
    command: str
    exit_code: int | None
    timed_out: bool
    output: str
    """Its start and its end, with a note of how much lay between."""

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

    @property
    def ending(self) -> str:
        if self.exit_code is None:
            return "timed out" if self.timed_out else "could not start"
        return f"exited with {self.exit_code}"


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
    sandbox: Sandbox, command: str, seconds: float, reader: Callable[[bytes], None] | None = None
) -> Check:
    """`reader` sees all of the output, as it comes."""
    excerpt = _Excerpt()

    def on_output(chunk: bytes) -> None:
        excerpt.add(chunk)
        if reader:
            reader(chunk)

    done = await sandbox.execute(command, timeout=seconds, on_output=on_output)
    return Check(command, done.exit_code, done.timed_out, excerpt.text() + done.stderr)


async def set_up(sandbox: Sandbox, suite: ResolvedSuite, progress: Callable[[str], None]) -> None:
    """Run `setupCommand`, whose failure is never the agent's."""
    if not (command := suite.setup_command):
        return
    progress("Running setupCommand")
    check = await run_check(sandbox, command, suite.execution.timeout_seconds)
    if not check.ok:
        last_lines = "\n".join(check.output.strip().splitlines()[-15:])
        raise ZeldaError(
            Code.SETUP_COMMAND_FAILED,
            f"setupCommand {check.ending}: {command}\n{last_lines}".strip(),
            "Make it work in a fresh clone: ignored files, such as node_modules, .venv and "
            ".env, are not in the workspace.",
        )
