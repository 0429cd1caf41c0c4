"""Finds a container runtime and agentbox. Detection never raises."""

import asyncio
import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from zelda.process import Command, Completed, Executor

EngineName = Literal["docker", "podman"]
_ENGINES: tuple[EngineName, ...] = ("docker", "podman")
PROBE_SECONDS = 5
NO_RUNTIME = (
    "Docker/Podman not found. Running in local mode. "
    "Containerized execution is recommended for host isolation."
)


@dataclass(frozen=True)
class Runtime:
    name: EngineName | None
    cause: str | None = None
    """This says why an engine that is installed cannot be used."""
    version: str | None = None
    orbstack: bool = False
    in_virtual_machine: bool = False
    """In a virtual machine, the containers' host network is not this machine's."""
    hides_loopback: bool = False
    """Before 29.5, rootless Docker has a host network of its own, with no way to this machine's."""

    @property
    def fallback_warning(self) -> str:
        """Says that suites run on this machine, and why a runtime that is installed is no use."""
        if not self.cause:
            return NO_RUNTIME
        return f"{NO_RUNTIME}\nCause: {self.cause} Zelda finds only a runtime that it can use."


async def detect_runtime(execute: Executor) -> Runtime:
    causes = []
    for name in _ENGINES:
        answer = await _info(name, execute)
        if answer.ok:
            return _described(name, answer.text)
        if answer.started:
            causes.append(_cause(name, answer))
    return Runtime(None, " ".join(causes) or None)


async def usable_engines(execute: Executor) -> list[EngineName]:
    """Lists the engines that work.

    A run takes the first, but an earlier run may have taken the other.
    """
    answers = await asyncio.gather(*(_info(name, execute) for name in _ENGINES))
    return [name for name, answer in zip(_ENGINES, answers, strict=True) if answer.ok]


async def _info(name: EngineName, execute: Executor) -> Completed:
    return await execute(Command([name, "info"], timeout=PROBE_SECONDS))


def _described(name: EngineName, info: str) -> Runtime:
    # Podman lists the versions of its parts first, and its own last.
    pattern = r"(?m)^ *Server Version: (\S+)" if name == "docker" else r"(?m)^  Version: (\S+)"
    system = re.search(r"Operating System: (Docker Desktop|OrbStack|Rancher Desktop)", info)
    version = next(reversed(re.findall(pattern, info)), None)
    rootless = name == "docker" and bool(re.search(r"(?m)^ +rootless\s*$", info))
    numbers = [int(number) for number in re.findall(r"\d+", version or "")]
    return Runtime(
        name,
        version=version,
        hides_loopback=rootless and numbers < [29, 5],
        orbstack=bool(system and system[1] == "OrbStack"),
        in_virtual_machine=bool(system) or sys.platform != "linux",
    )


def _cause(name: EngineName, answer: Completed) -> str:
    title, said = name.capitalize(), f"{answer.stderr}\n{answer.text}".strip()
    if answer.timed_out:
        return f"{title} is installed, but did not answer within {PROBE_SECONDS} seconds."
    if "permission denied" in said.lower():
        return f"{title} is installed, but this user may not use it: permission denied."
    if any(sign in said.lower() for sign in ("cannot connect", "to connect", "during connect")):
        return f"{title} is installed, but not running."
    first_line = said.splitlines()[0] if said else f"exit code {answer.exit_code}"
    return f"{title} is installed, but `{name} info` failed: {first_line.rstrip('.')}."


def agentbox_on_path() -> Path | None:
    """Finds agentbox on PATH.

    It is a script without an extension, which `which` passes over on Windows.
    """
    if found := shutil.which("agentbox"):
        return Path(found).absolute()
    plain = (Path(folder, "agentbox") for folder in os.get_exec_path() if os.name == "nt")
    return next((file for file in plain if file.is_file()), None)


async def detect_orbstack(execute: Executor) -> bool:
    answer = await execute(Command(["orb", "version"], timeout=PROBE_SECONDS))
    return answer.ok and "Version:" in answer.text


def inside_container() -> bool:
    return any(os.environ.get(name) for name in ("REMOTE_CONTAINERS", "CODESPACES")) or any(
        Path(mark).exists() for mark in ("/.dockerenv", "/run/.containerenv")
    )
