"""Finds the Claude Code executable of a version. The usual one lies in the SDK's wheel."""

import importlib.metadata
import importlib.util
import platform
import runpy
import shutil
import sys
import tempfile
import zipfile
from functools import cached_property
from pathlib import Path

from zelda.agents.claude_code import releases
from zelda.agents.claude_code.sign_in import FILE_VARIABLES, RESERVED_VARIABLES
from zelda.errors import Code, ZeldaError
from zelda.process import Command, Executor
from zelda.sandbox.container.source import Progress, ProgressOutput
from zelda.workspace.places import cache_folder


class ClaudeCodeProgram:
    title = "Claude Code"
    name = "claude"
    reserved_variables = RESERVED_VARIABLES
    endpoint_variable = "ANTHROPIC_BASE_URL"
    file_variables = FILE_VARIABLES
    launcher_variables = (
        "CLAUDE_CODE_ENTRYPOINT",
        "CLAUDE_AGENT_SDK_VERSION",
        "CLAUDE_CODE_SDK_READS_SESSION_STATE",
    )

    def __init__(self, pinned: str | None = None) -> None:
        self._pinned = pinned

    @cached_property
    def version(self) -> str:
        # Importing the SDK to ask it would take a second.
        file = _sdk_folder() / "_cli_version.py"
        return self._pinned or str(runpy.run_path(str(file))["__cli_version__"])

    def at_version(self, version: str | None) -> "ClaudeCodeProgram":
        if not version:
            return self
        is_bundled = version == self.version and not self._pinned and _bundled()
        return self if is_bundled else ClaudeCodeProgram(version)

    def require_supported(self) -> None:
        if self._pinned:
            releases.require_drivable(self._pinned)

    def require_fetchable(self) -> None:
        if self._pinned and not self.on_host().exists():
            releases.require_npm(self._pinned, releases.host_build())

    async def fetch(self, execute: Executor, progress: Progress) -> None:
        if self._pinned:
            await releases.fetch(self._pinned, releases.host_build(), execute, progress)

    def on_host(self) -> Path:
        """The wheel has none on systems that it is not built for, such as Alpine."""
        if self._pinned:
            return releases.kept_at(self._pinned, releases.host_build())
        found = _bundled() or shutil.which("claude")
        if not found:
            raise ZeldaError(
                Code.EXECUTION_SESSION_FAILED,
                "claude-agent-sdk brings no Claude Code for this system, and none is on PATH",
                "Install Claude Code, so that `claude --version` works.",
            )
        return Path(found)

    async def for_linux(self, machine: str, execute: Executor, progress: Progress) -> Path:
        """On Linux it is the SDK's own, and elsewhere the one in the SDK's Linux wheel."""
        if self._pinned:
            build = releases.linux_build(machine)
            return await releases.fetch(self._pinned, build, execute, progress)
        bundled = _sdk_folder() / "_bundled/claude"
        if sys.platform == "linux" and platform.machine() == machine and bundled.exists():
            return bundled
        cached = cache_folder() / f"claude-{self.version}-{machine}"
        if cached.exists():
            return cached
        output = ProgressOutput(progress, f"Downloading Claude Code for Linux on {machine}, once")
        cache_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
            argv = [sys.executable, "-P", "-m", "pip", "download", "--no-deps", "--no-input"]
            argv += ["--dest", scratch, "--only-binary", ":all:"]
            for glibc in (17, 26, 28):
                argv += ["--platform", f"manylinux_2_{glibc}_{machine}"]
            argv.append(f"claude-agent-sdk=={importlib.metadata.version('claude-agent-sdk')}")
            if not (await execute(Command(argv, merge_stderr=True, on_output=output.add))).ok:
                raise ZeldaError(
                    Code.CONTAINER_START_FAILED,
                    f"Could not download Claude Code for Linux on {machine}\n"
                    f"{output.last_lines(4)}",
                    "Check that pip reaches its index, "
                    "and that the image is for x86_64 or aarch64.",
                )
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                Path(wheel.extract("claude_agent_sdk/_bundled/claude", scratch)).replace(cached)
        return cached


def _bundled() -> str | None:
    return shutil.which("claude", path=_sdk_folder() / "_bundled")


def _sdk_folder() -> Path:
    spec = importlib.util.find_spec("claude_agent_sdk")
    assert spec and spec.origin
    return Path(spec.origin).parent
