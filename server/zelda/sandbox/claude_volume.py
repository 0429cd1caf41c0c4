"""Claude Code for any glibc image: one volume holds it, and every container mounts that.

Copying its 200 MB into each container would cost more than all the rest of starting one.
"""

import asyncio
import importlib.metadata
import platform
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from zelda.errors import Code, ZeldaError
from zelda.process import Command, Executor
from zelda.sandbox.archive import writing
from zelda.sandbox.claude_binary import sdk_folder
from zelda.sandbox.engine import Engine
from zelda.sandbox.source import Order, Output, Progress
from zelda.workspace.places import cache_folder

MOUNT_POINT = "/opt/zelda"
WAIT = ("-c", "trap exit TERM; while :; do sleep 3600 & wait $!; done")
"""Arguments for `sh` with which a container waits, and stops at once when asked."""


def volume_name() -> str:
    return f"zelda-claude-{_sdk_version()}"


def claude_path(machine: str) -> str:
    return f"{MOUNT_POINT}/claude-{machine}"


def label_options(labels: Mapping[str, str]) -> list[str]:
    return [word for name, value in labels.items() for word in ("--label", f"{name}={value}")]


async def fill_volume(engine: Engine, image: str, machine: str, order: Order) -> None:
    """Through a container of its own: the agent's must not be able to write there."""
    binary = await linux_claude(machine, engine.execute, order.progress)
    order.progress(f"Copying Claude Code to the volume {volume_name()}, once")
    name, archive = f"{order.name}-claude", order.workspace.folder / "claude.tar"
    options = ["--name", name, *label_options(order.labels), "--network", "none", "--user", "0"]
    options += ["--volume", f"{volume_name()}:{MOUNT_POINT}", "--entrypoint", "sh"]
    try:
        await engine.run(options, image, WAIT)
        await asyncio.to_thread(_archive, binary, name, archive)
        await engine.copy_in(name, archive, MOUNT_POINT)
        # Under its real name only when whole: other runs may be using the volume.
        move = ["mv", "-f", f"{MOUNT_POINT}/{name}", claude_path(machine)]
        if not (moved := await engine.exec(name, move)).ok:
            raise engine.failure(Code.CONTAINER_START_FAILED, "fill the volume", moved.stderr)
    finally:
        archive.unlink(missing_ok=True)
        await engine.remove_container(name)


def _archive(binary: Path, name: str, archive: Path) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode = binary.stat().st_size, 0o755
    with writing(archive) as tar, binary.open("rb") as content:
        tar.addfile(member, content)


async def linux_claude(machine: str, execute: Executor, progress: Progress) -> Path:
    """The SDK's own on Linux. Elsewhere, the one in its Linux wheel of the same version."""
    bundled = sdk_folder() / "_bundled/claude"
    if sys.platform == "linux" and platform.machine() == machine and bundled.exists():
        return bundled
    cached = cache_folder() / f"claude-{_sdk_version()}-{machine}"
    if cached.exists():
        return cached
    output = Output(progress, f"Downloading Claude Code for Linux on {machine}, once")
    cache_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
        argv = [sys.executable, "-P", "-m", "pip", "download", "--no-deps", "--no-input"]
        argv += ["--dest", scratch, "--only-binary", ":all:"]
        for glibc in (17, 26, 28):
            argv += ["--platform", f"manylinux_2_{glibc}_{machine}"]
        argv.append(f"claude-agent-sdk=={_sdk_version()}")
        if not (await execute(Command(argv, merge_stderr=True, on_output=output.add))).ok:
            raise ZeldaError(
                Code.CONTAINER_START_FAILED,
                f"Could not download Claude Code for Linux on {machine}\n{output.last_lines(4)}",
                "Check that pip reaches its index, and that the image is for x86_64 or aarch64.",
            )
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            Path(wheel.extract("claude_agent_sdk/_bundled/claude", scratch)).replace(cached)
    return cached


def _sdk_version() -> str:
    return importlib.metadata.version("claude-agent-sdk")
