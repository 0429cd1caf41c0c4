"""The local backend works in a throwaway folder on this machine, with the user's own rights."""

import asyncio
import json
import os
import re
import shutil
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from zelda.blanking import Secrets
from zelda.concurrency import in_thread
from zelda.git import without_repository
from zelda.process import Completed, Executor, any_marked, end_marked, posix_shell, shell_command
from zelda.sandbox.protocol import STEP_MARK, AgentProgram, EntryCommand

_SANDBOX_MARK = "ZELDA_SANDBOX"


class LocalSandbox:
    changes_workspace = False

    def __init__(
        self,
        program: AgentProgram,
        folder: Path,
        root: Path,
        cwd: Path,
        env: Mapping[str, str],
        execute: Executor,
        secrets: Secrets | None = None,
    ) -> None:
        """`folder` is the sandbox's own; it holds the workspace, `root`, which holds `cwd`."""
        self._program = program
        self._folder = folder
        self._cwd = cwd
        self._execute = execute
        self._secrets = secrets or Secrets()
        self._agent_step = uuid.uuid4().hex
        # With the ceiling, git finds no repository of the user's if the agent removes `.git`.
        self._env = {**env, _SANDBOX_MARK: str(folder), "GIT_CEILING_DIRECTORIES": str(folder)}
        self.root = str(root)
        self.agent_home = str(folder / program.name)

    async def start(self) -> None:
        Path(self.agent_home).mkdir(mode=0o700, parents=True, exist_ok=True)

    async def copy_in(self, paths: Sequence[str]) -> None:
        """It works in the workspace itself."""

    async def copy_out(self, *, with_git: bool = False) -> None:
        """It works in the workspace itself."""

    async def is_only_files(self) -> bool:
        return not await asyncio.to_thread(any_marked, _SANDBOX_MARK, str(self._folder))

    def shell(self) -> EntryCommand:
        default = "cmd" if os.name == "nt" else posix_shell(self._env)
        return EntryCommand([self._env.get("SHELL") or default], self._env, self._cwd)

    async def execute(
        self, script: str, *, timeout: float, on_output: Callable[[bytes], object]
    ) -> Completed:
        step = uuid.uuid4().hex
        env = self._env | {STEP_MARK: step}
        if os.name == "nt":
            script = for_cmd(script)
        command = shell_command(script, env, cwd=self._cwd, timeout=timeout)
        with self._secrets.blanking(on_output) as blanked:
            done = await self._execute(replace(command, merge_stderr=True, on_output=blanked))
        if done.timed_out:
            await asyncio.to_thread(end_marked, STEP_MARK, step)
        return done

    async def give_agent(self, folder: Path, name: str) -> None:
        await in_thread(shutil.copytree, folder, Path(self.agent_home, name), symlinks=True)

    async def enter(self, env: Mapping[str, str], files: Mapping[str, bytes]) -> EntryCommand:
        for name, content in files.items():
            (file := Path(self.agent_home, name)).parent.mkdir(exist_ok=True)
            file.write_bytes(content)
        whole = {**self._env, **env, STEP_MARK: self._agent_step}
        return EntryCommand([str(self._program.on_host())], whole, self._cwd)

    async def end_agent(self) -> None:
        await asyncio.to_thread(end_marked, STEP_MARK, self._agent_step)

    async def stop(self) -> None:
        await asyncio.to_thread(end_processes_of, self._folder)


def for_cmd(script: str) -> str:
    """Respells what `zelda init` and `zelda new` write for a Linux container, for Windows.

    A venv there has `Scripts` for `bin`, and Python need not be called `python3`. None of these
    forms could work in cmd as it is, and one suite has to serve the whole team.
    """
    script = script.replace(".venv/bin/", ".venv\\Scripts\\")
    script = script.replace("python3 -m venv ", "python -m venv ")
    script = re.sub(r"-e '(\.\[\w+\])'", r'-e "\1"', script)
    return re.sub(r"^command -v (\w+) \|\| ([\w -]+); ", r"(where \1 || \2) && ", script)


def end_processes_of(folder: Path) -> None:
    """Ends what a local sandbox started, even one whose worker was killed."""
    end_marked(_SANDBOX_MARK, str(folder))


_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH")
_LEADS_BACK = {
    "INIT_CWD",
    "OLDPWD",
    "PWD",
    "UV_PROJECT_ENVIRONMENT",
    "VIRTUAL_ENV",
    "VIRTUAL_ENV_PROMPT",
    "npm_config_local_prefix",
}


def host_environment(environ: Mapping[str, str], repository: Path) -> dict[str, str]:
    env = {k: v for k, v in without_repository(environ).items() if k not in _LEADS_BACK}
    for name in _SEARCH_PATHS:
        entries = env.pop(name, "").split(os.pathsep)
        if kept := [entry for entry in entries if entry and not _leads_to(Path(entry), repository)]:
            env[name] = os.pathsep.join(kept)
    return env


def _leads_to(entry: Path, repository: Path) -> bool:
    # A relative entry, such as node_modules/.bin, means the workspace's own.
    return entry.is_absolute() and (
        entry.resolve().is_relative_to(repository) or _has_editable(entry.parent, repository)
    )


def _has_editable(prefix: Path, repository: Path) -> bool:
    """Tells whether a Python environment kept elsewhere imports the user's source."""
    if not any(os.path.exists(prefix / mark) for mark in ("pyvenv.cfg", "conda-meta")):  # noqa: PTH110
        return False
    for packages in [*prefix.glob("lib/python*/site-packages"), prefix / "Lib/site-packages"]:
        sources = [
            line
            for file in packages.glob("*.pth")
            for line in file.read_text("utf-8", errors="replace").splitlines()
        ]
        for file in packages.glob("*.dist-info/direct_url.json"):
            origin = json.loads(file.read_bytes())
            if origin.get("dir_info", {}).get("editable"):
                sources.append(url2pathname(urlsplit(origin["url"]).path))
        if any(Path(source).is_relative_to(repository) for source in sources):
            return True
    return False
