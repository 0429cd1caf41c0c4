"""The local backend: a throwaway folder on this machine, with the user's own rights."""

import asyncio
import os
import shutil
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from zelda.process import Command, Completed, Executor, any_marked, end_marked
from zelda.sandbox.claude_binary import host_claude
from zelda.sandbox.protocol import STEP_MARK, Entrance

_SANDBOX_MARK = "ZELDA_SANDBOX"


class LocalSandbox:
    changes_workspace = False

    def __init__(
        self, folder: Path, root: Path, cwd: Path, env: Mapping[str, str], execute: Executor
    ) -> None:
        """`folder` is the sandbox's own; it holds the workspace, `root`, which holds `cwd`."""
        self._folder = folder
        self._cwd = cwd
        self._execute = execute
        self._agent_step = uuid.uuid4().hex
        # With the ceiling, git finds no repository of the user's if the agent removes `.git`.
        self._env = {**env, _SANDBOX_MARK: str(folder), "GIT_CEILING_DIRECTORIES": str(folder)}
        self.root = str(root)
        self.claude_home = str(folder / "claude")

    async def start(self) -> None:
        Path(self.claude_home).mkdir(mode=0o700, parents=True, exist_ok=True)

    async def copy_in(self, paths: Sequence[str]) -> None:
        """It works in the workspace itself."""

    async def copy_out(self, *, with_git: bool = False) -> None:
        """It works in the workspace itself."""

    async def is_only_files(self) -> bool:
        return not await asyncio.to_thread(any_marked, _SANDBOX_MARK, str(self._folder))

    def shell(self) -> Entrance:
        return Entrance([self._env.get("SHELL") or self._shell()[0]], self._env, self._cwd)

    async def execute(
        self, script: str, *, timeout: float, on_output: Callable[[bytes], object]
    ) -> Completed:
        step = uuid.uuid4().hex
        done = await self._execute(
            Command(
                [*self._shell(), script],
                cwd=self._cwd,
                env=self._env | {STEP_MARK: step},
                timeout=timeout,
                merge_stderr=True,
                on_output=on_output,
            )
        )
        if done.timed_out:
            await asyncio.to_thread(end_marked, STEP_MARK, step)
        return done

    def _shell(self) -> list[str]:
        if os.name == "nt":
            return ["cmd", "/d", "/s", "/c"]
        return [shutil.which("bash", path=self._env.get("PATH")) or "/bin/sh", "-c"]

    async def enter(self, env: Mapping[str, str], files: Mapping[str, bytes]) -> Entrance:
        for name, content in files.items():
            Path(self.claude_home, name).write_bytes(content)
        whole = {**self._env, **env, STEP_MARK: self._agent_step}
        return Entrance([str(host_claude())], whole, self._cwd)

    async def end_agent(self) -> None:
        await asyncio.to_thread(end_marked, STEP_MARK, self._agent_step)

    async def stop(self) -> None:
        await asyncio.to_thread(end_processes_of, self._folder)


def end_processes_of(folder: Path) -> None:
    """End what a local sandbox started, even one whose worker was killed."""
    end_marked(_SANDBOX_MARK, str(folder))
