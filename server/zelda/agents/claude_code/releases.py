"""Fetches one release of Claude Code from Anthropic's packages on npm, and keeps it."""

import asyncio
import platform
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from zelda.errors import Code, ZeldaError
from zelda.process import Command, Executor
from zelda.sandbox.container.source import Progress, ProgressOutput
from zelda.workspace.places import cache_folder

# Earlier releases refuse `--await-initialize`, without which a session can start unobserved.
OLDEST = "2.1.261"
_PROCESSORS = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}
_DOWNLOAD_SECONDS = 900


def require_drivable(version: str) -> None:
    if [*map(int, version.split("."))] < [*map(int, OLDEST.split("."))]:
        raise ZeldaError(
            Code.AGENT_VERSION_UNAVAILABLE,
            f"Claude Code {version} is too old for Zelda to drive",
            f"Choose {OLDEST} or later.",
        )


def require_npm(version: str, build: str) -> str:
    if not (npm := shutil.which("npm")):
        raise ZeldaError(
            Code.AGENT_VERSION_UNAVAILABLE,
            f"Claude Code {version} is downloaded with npm, which is not on PATH",
            f"Install Node.js, or put that version's executable at {kept_at(version, build)}.",
        )
    return npm


def linux_build(machine: str) -> str:
    return f"linux-{_PROCESSORS.get(machine, machine)}"


def host_build() -> str:
    machine = platform.machine().lower()
    musl = "-musl" if sys.platform == "linux" and platform.libc_ver()[0] != "glibc" else ""
    return f"{sys.platform}-{_PROCESSORS.get(machine, machine)}{musl}"


def kept_at(version: str, build: str) -> Path:
    name = "claude.exe" if build.startswith("win32") else "claude"
    return cache_folder() / "agents" / f"claude-{version}-{build}" / name


async def fetch(version: str, build: str, execute: Executor, progress: Progress) -> Path:
    from filelock import AsyncFileLock

    require_drivable(version)
    kept = kept_at(version, build)
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        async with AsyncFileLock(kept.with_name("lock")):  # Trials that start together share one.
            if not kept.exists():
                await _download(version, build, execute, progress)
    return kept


async def _download(version: str, build: str, execute: Executor, progress: Progress) -> None:
    """Leaves the user's registry, proxy and the package's checksum to npm."""
    kept, package = kept_at(version, build), f"@anthropic-ai/claude-code-{build}"
    npm = require_npm(version, build)
    output = ProgressOutput(progress, f"Downloading Claude Code {version} for {build}, once")
    # npm starts outside the project, whose .npmrc could name another source.
    with tempfile.TemporaryDirectory(dir=kept.parent) as scratch:
        argv = [npm, "pack", "--ignore-scripts", "--loglevel=error", f"{package}@{version}"]
        command = Command(
            argv, Path(scratch), timeout=_DOWNLOAD_SECONDS, merge_stderr=True, on_output=output.add
        )
        if not (await execute(command)).ok:
            raise ZeldaError(
                Code.AGENT_VERSION_UNAVAILABLE,
                f"Could not download Claude Code {version}\n{output.last_lines(5)}",
                f"`npm view {package} versions` lists the versions that there are.",
            )
        await asyncio.to_thread(_unpack, next(Path(scratch).glob("*.tgz")), kept)


def _unpack(archive: Path, kept: Path) -> None:
    unpacked = archive.with_name(kept.name)
    with tarfile.open(archive) as tar, unpacked.open("wb") as file:
        content = tar.extractfile(f"package/{kept.name}")
        assert content
        shutil.copyfileobj(content, file)
    unpacked.chmod(0o755)
    unpacked.replace(kept)
