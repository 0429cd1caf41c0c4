"""Starts every outside program, and can end one together with all that it started."""

import asyncio
import contextlib
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

# A program's background children can hold its pipes open for good, so its exit ends the wait.
_DRAIN_SECONDS = 0.25
_LONGEST_LINE = 1 << 30


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    cwd: Path | None = None
    env: Mapping[str, str] | None = None
    """This is the program's whole environment. With None, it inherits ours."""
    stdin: bytes | Path = b""
    timeout: float | None = None
    merge_stderr: bool = False
    on_output: Callable[[bytes], object] | None = None
    """This receives standard output as it comes, in which case the output is not kept."""
    is_command_line: bool = False
    """With this, `argv` holds one whole line, which the system's shell gets as it is."""


def shell_command(
    script: str,
    env: Mapping[str, str],
    *,
    cwd: Path,
    timeout: float,
    windows: bool = sys.platform == "win32",
) -> Command:
    """Returns the command that runs a script in bash, or else in sh, or on Windows in cmd."""
    if windows:
        # As one argument of several, the script's quotes would get backslashes, which cmd keeps.
        return Command([script], cwd=cwd, env=env, timeout=timeout, is_command_line=True)
    return Command([posix_shell(env), "-c", script], cwd=cwd, env=env, timeout=timeout)


def posix_shell(env: Mapping[str, str]) -> str:
    return shutil.which("bash", path=env.get("PATH")) or "/bin/sh"


@dataclass(frozen=True)
class Completed:
    exit_code: int | None
    """This is None when the program could not start, or was ended for taking too long."""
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
    """Runs a program to its end, and reports any failure in the result instead of raising.

    A time-out or a cancel ends the program and all its descendants.
    """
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
        source, loop = command.stdin, asyncio.get_running_loop()
        start = loop.subprocess_shell if command.is_command_line else loop.subprocess_exec
        transport, output = await start(
            lambda: _Output(command.on_output),
            *command.argv,
            cwd=command.cwd,
            env=command.env,
            stdin=files.enter_context(source.open("rb"))
            if isinstance(source, Path)
            else subprocess.PIPE,
            stderr=subprocess.STDOUT if command.merge_stderr else subprocess.PIPE,
            start_new_session=True,  # Without a terminal, nothing can ask for a password.
        )
    pipe = transport.get_pipe_transport(0)
    if isinstance(source, bytes) and isinstance(pipe, asyncio.WriteTransport):
        pipe.write(source)
        pipe.write_eof()
    return transport, output


@contextlib.asynccontextmanager
async def in_conversation(command: Command) -> AsyncIterator[asyncio.subprocess.Process]:
    """Starts a program that is spoken to in lines, and afterwards ends it with its descendants."""
    process = await asyncio.create_subprocess_exec(
        *command.argv,
        cwd=command.cwd,
        env=command.env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        limit=_LONGEST_LINE,
        start_new_session=True,
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            end_tree(process.pid)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), _DRAIN_SECONDS)


async def within(seconds: float | None, event: asyncio.Event) -> bool:
    """Waits at most `seconds` for an event, and returns whether it happened."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


def run_in_foreground(command: Command) -> Completed:
    """Gives a program our terminal, and waits until it has ended whatever signal comes.

    Ctrl-C goes to the program. When the terminal closes or we are told to end, the program gets
    SIGHUP. A failure is reported in the result and never raised.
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
    """Starts a program that outlives this one, its terminal and its editor.

    If it is `tethered`, its standard input stays open for as long as we live, so it can tell when
    we end.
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
    """Kills a program that `execute` started, with its descendants and its process group."""
    with contextlib.suppress(psutil.Error):
        _kill_with_descendants([psutil.Process(pid)])
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def end_marked(name: str, value: str) -> None:
    """Kills every process that inherited this variable.

    That also finds daemons, which have left their process tree and group.
    """
    for _ in range(10):  # Each further round finds the processes that were forked during the last.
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
