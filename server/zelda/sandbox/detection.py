"""Find a container runtime and agentbox. Detection never raises."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from zelda.process import Command, Completed, Executor

EngineName = Literal["docker", "podman"]
PROBE_SECONDS = 5
NO_RUNTIME = (
    "Docker/Podman not found. Running in local mode. "
    "Containerized execution is recommended for host isolation."
)


@dataclass(frozen=True)
class Runtime:
    name: EngineName | None
    cause: str | None = None
    """Why an engine that is installed cannot be used."""


async def detect_runtime(execute: Executor) -> Runtime:
    causes = []
    engines: tuple[EngineName, ...] = ("docker", "podman")
    for name in engines:
        answer = await execute(Command([name, "info"], timeout=PROBE_SECONDS))
        if answer.ok:
            return Runtime(name)
        if answer.started:
            causes.append(_cause(name, answer))
    return Runtime(None, " ".join(causes) or None)


def _cause(name: EngineName, answer: Completed) -> str:
    title, said = name.capitalize(), f"{answer.stderr}\n{answer.text}".strip()
    if answer.timed_out:
        return f"{title} is installed, but did not answer within {PROBE_SECONDS} seconds."
    if "permission denied" in said.lower():
        return f"{title} is installed, but this user may not use it: permission denied."
    if any(sign in said.lower() for sign in ("cannot connect", "to connect", "during connect")):
        return f"{title} is installed, but not running."
    first_line = said.splitlines()[0] if said else f"exit code {answer.exit_code}"
    return f"{title} is installed, but `{name} info` failed: {first_line}"


def agentbox_on_path() -> Path | None:
    """It is a script without an extension, which `which` passes over on Windows."""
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
