"""Finds the Codex package of a version. The usual one is installed by the extra `codex`."""

import asyncio
import importlib.util
import json
import platform
import sys
import tempfile
import zipfile
from functools import cached_property
from pathlib import Path

from zelda.agents.codex.sign_in import FILE_VARIABLES, RESERVED_VARIABLES, URL_VARIABLE
from zelda.errors import Code, ZeldaError
from zelda.process import Command, Executor
from zelda.sandbox.container.source import Progress, ProgressOutput
from zelda.workspace.places import cache_folder

_DISTRIBUTION, _PACKAGE = "openai-codex-cli-bin", "codex_cli_bin"
# Zelda relies on parts of the app server that were not tried in earlier releases.
_OLDEST = "0.173.0"
_DOWNLOAD_SECONDS = 900


class CodexProgram:
    title = "Codex"
    name = "codex"
    reserved_variables = RESERVED_VARIABLES
    endpoint_variable = URL_VARIABLE
    file_variables = FILE_VARIABLES
    launcher_variables = ()

    def __init__(self, pinned: str | None = None) -> None:
        self._pinned = pinned

    @cached_property
    def version(self) -> str:
        if self._pinned:
            return self._pinned
        return str(json.loads((_installed() / "codex-package.json").read_bytes())["version"])

    def at_version(self, version: str | None) -> "CodexProgram":
        return self if version in (None, "") or version == self.version else CodexProgram(version)

    def require_supported(self) -> None:
        if [*map(int, self.version.split(".")[:3])] < [*map(int, _OLDEST.split("."))]:
            raise ZeldaError(
                Code.AGENT_VERSION_UNAVAILABLE,
                f"Codex {self.version} is too old for Zelda to drive",
                f"Choose {_OLDEST} or later.",
            )

    def require_fetchable(self) -> None:
        _installed()  # The extra also brings pip, which downloads other versions.

    async def fetch(self, execute: Executor, progress: Progress) -> None:
        if self._pinned:
            await self._downloaded(None, execute, progress)

    def on_host(self) -> Path:
        package = self._kept_at(None) if self._pinned else _installed()
        return package / "bin" / ("codex.exe" if sys.platform == "win32" else "codex")

    async def for_linux(self, machine: str, execute: Executor, progress: Progress) -> Path:
        """Returns the whole package: without its helper programs, a model could call no tool."""
        if sys.platform == "linux" and platform.machine() == machine:
            await self.fetch(execute, progress)
            return self.on_host().parent.parent
        return await self._downloaded(machine, execute, progress)

    def _kept_at(self, machine: str | None) -> Path:
        build = f"linux-{machine}" if machine else f"{sys.platform}-{platform.machine()}"
        return cache_folder() / "agents" / f"codex-{self.version}-{build}" / _PACKAGE

    async def _downloaded(self, machine: str | None, execute: Executor, progress: Progress) -> Path:
        """Returns the package for Linux on this processor, or with None for this machine."""
        from filelock import AsyncFileLock

        self.require_supported()
        kept = self._kept_at(machine)
        kept.parent.mkdir(parents=True, exist_ok=True)
        async with AsyncFileLock(kept.with_name("lock")):  # Trials that start together share one.
            if kept.exists():
                return kept
            output = ProgressOutput(progress, f"Downloading Codex {self.version}, once")
            with tempfile.TemporaryDirectory(dir=kept.parent) as scratch:
                argv = [sys.executable, "-P", "-m", "pip", "download", "--no-deps", "--no-input"]
                argv += ["--dest", scratch, "--only-binary", ":all:"]
                argv += ["--platform", f"manylinux_2_17_{machine}"] if machine else []
                command = Command(
                    [*argv, f"{_DISTRIBUTION}=={self.version}"],
                    timeout=_DOWNLOAD_SECONDS,
                    merge_stderr=True,
                    on_output=output.add,
                )
                if not (await execute(command)).ok:
                    raise ZeldaError(
                        Code.AGENT_VERSION_UNAVAILABLE,
                        f"Could not download Codex {self.version}\n{output.last_lines(4)}",
                        f"`pip index versions {_DISTRIBUTION}` lists the versions that there are.",
                    )
                await asyncio.to_thread(_unpack, Path(scratch), kept)
        return kept


def not_installed() -> ZeldaError:
    return ZeldaError(
        Code.AGENT_NOT_INSTALLED,
        "Codex is not installed with Zelda",
        "Install Zelda again with its `codex` extra: pip install '/path/to/zelda[codex]'. "
        "A `codex` on PATH is not used, so that every machine runs the same version.",
    )


def _installed() -> Path:
    spec = importlib.util.find_spec(_PACKAGE)
    if not (spec and spec.origin):
        raise not_installed()
    return Path(spec.origin).parent


def _unpack(scratch: Path, kept: Path) -> None:
    with zipfile.ZipFile(next(scratch.glob("*.whl"))) as wheel:
        for member in wheel.infolist():
            Path(wheel.extract(member, scratch)).chmod(0o755)  # zipfile drops the modes.
    (scratch / _PACKAGE).replace(kept)
