"""The one way to start a program, and to end one with all that it started."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

# A program's background children can hold its pipes open for good, so its exit ends the wait.
_DRAIN_SECONDS = 0.25


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    cwd: Path | None = None
    env: Mapping[str, str] | None = None
    """The whole environment; None inherits ours."""
    stdin: bytes | Path = b""
    timeout: float | None = None
    merge_stderr: bool = False
    on_output: Callable[[bytes], object] | None = None
    """Receives standard output as it comes, which is then not kept."""


@dataclass(frozen=True)
class Completed:
    exit_code: int | None
    """None when the program could not start, or was ended for taking too long."""
    stdout: bytes = b""
    stderr: str = ""
    timed_out: bool = False

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

    @property
    def started(self) -> bool:
        return self.exit_code is not None or self.timed_out

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="replace")


Executor = Callable[[Command], Awaitable[Completed]]


class _Output(asyncio.SubprocessProtocol):
    def __init__(self, on_output: Callable[[bytes], object] | None) -> None:
        self.stdout = bytearray()
        self.stderr = bytearray()
        self.exited = asyncio.Event()
        self.closed = asyncio.Event()
        self.failure: OSError | None = None
        self._on_output = on_output or self.stdout.extend

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        try:
            (self._on_output if fd == 1 else self.stderr.extend)(data)
        except OSError as error:  # Output that could not be stored must not look like success.
            self.failure = error

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()


async def execute(command: Command) -> Completed:
    """Run a program to its end. Never raises; a time-out or a cancel ends its whole tree."""
    try:
        transport, output = await _start(command)
    except (OSError, ValueError) as error:
        return Completed(None, stderr=str(error))
    try:
        in_time = await within(command.timeout, output.exited)
    finally:
        if not output.exited.is_set():
            end_tree(transport.get_pid())
            await output.exited.wait()
        await within(_DRAIN_SECONDS, output.closed)
        transport.close()
    if output.failure:
        return Completed(None, stderr=str(output.failure))
    return Completed(
        transport.get_returncode() if in_time else None,
        bytes(output.stdout),
        output.stderr.decode(errors="replace"),
        timed_out=not in_time,
    )


async def _start(command: Command) -> tuple[asyncio.SubprocessTransport, _Output]:
    with contextlib.ExitStack() as files:
        source = command.stdin
        transport, output = await asyncio.get_running_loop().subprocess_exec(
            lambda: _Output(command.on_output),
            *command.argv,
            cwd=command.cwd,
            env=command.env,
            stdin=files.enter_context(source.open("rb"))
            if isinstance(source, Path)
            else subprocess.PIPE,
            stderr=subprocess.STDOUT if command.merge_stderr else subprocess.PIPE,
            start_new_session=True,  # No terminal, so nothing can prompt for a password.
        )
    pipe = transport.get_pipe_transport(0)
    if isinstance(source, bytes) and isinstance(pipe, asyncio.WriteTransport):
        pipe.write(source)
        pipe.write_eof()
    return transport, output


async def within(seconds: float | None, event: asyncio.Event) -> bool:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


def run_in_foreground(command: Command) -> Completed:
    """Give a program our terminal until it ends. Never raises, and outlives it whatever comes.

    Ctrl-C is the program's. When the terminal closes or we are told to end, it is hung up on.
    """
    try:
        program = subprocess.Popen(command.argv, cwd=command.cwd, env=command.env)
    except (OSError, ValueError) as error:
        return Completed(None, stderr=str(error))

    def pass_on(number: int, frame: object) -> None:
        if signal.Signals(number).name in ("SIGTERM", "SIGHUP"):
            program.send_signal(getattr(signal, "SIGHUP", signal.SIGTERM))

    with contextlib.ExitStack() as handlers:
        for name in ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"):
            if number := getattr(signal, name, None):
                handlers.callback(signal.signal, number, signal.signal(number, pass_on))
        return Completed(program.wait())


def start_detached(
    argv: Sequence[str], *, env: Mapping[str, str], log: Path | None, tethered: bool = False
) -> "subprocess.Popen[bytes]":
    """Start a program that outlives this one, its terminal and its editor.

    The standard input of one that is `tethered` stays open for as long as we live.
    """
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    with (log or Path(os.devnull)).open("ab") as output:
        return subprocess.Popen(
            argv,
            cwd=Path(sys.executable).anchor,  # It must keep no folder from being removed.
            env=env,
            stdin=subprocess.PIPE if tethered else subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            creationflags=flags,
        )


def end_tree(pid: int) -> None:
    """Kill a program that `execute` started, with its descendants and its process group."""
    with contextlib.suppress(psutil.Error):
        _kill_with_descendants([psutil.Process(pid)])
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def end_marked(name: str, value: str) -> None:
    """Kill what inherited this variable. It finds daemons, which have left every tree and group."""
    for _ in range(10):  # Again, for those that were forked while we looked.
        marked = [
            process
            for process in psutil.process_iter()
            if process.pid != os.getpid() and _variable(process, name) == value
        ]
        if not marked:
            return
        _kill_with_descendants(marked)


def any_marked(name: str, value: str) -> bool:
    return any(_variable(process, name) == value for process in psutil.process_iter())


def _variable(process: psutil.Process, name: str) -> str | None:
    try:
        return process.environ().get(name)
    except (psutil.Error, OSError):
        return None


def _kill_with_descendants(processes: Iterable[psutil.Process]) -> None:
    doomed = []
    for process in processes:
        with contextlib.suppress(psutil.Error):
            doomed += [process, *process.children(recursive=True)]
    for process in doomed:
        with contextlib.suppress(psutil.Error):
            process.kill()
