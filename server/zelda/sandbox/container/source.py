"""Defines what a source of containers does. It is an image, agentbox or a devcontainer."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from zelda.sandbox.container.network import Network
from zelda.sandbox.protocol import AgentProgram
from zelda.workspace.workspace import Workspace

PROJECT_LABEL = "zelda.project"
RUN_LABEL = "zelda.run"
SANDBOX_LABEL = "zelda.sandbox"

Progress = Callable[[str], None]


@dataclass(frozen=True)
class ContainerSpec:
    """Holds what every container of Zelda's has, whatever its source."""

    name: str
    """The name is unique, and is valid for a container, a volume or a Compose project."""
    labels: Mapping[str, str]
    """Everything that is made gets these labels, so that `zelda clean` finds it."""
    network: Network
    workspace: Workspace
    progress: Progress
    program: AgentProgram
    package_cache: str | None = None
    """This names the volume for the package managers' downloads, if there is one."""


@dataclass(frozen=True)
class Container:
    id: str
    root: str
    """This is where the workspace is to be copied."""
    user: str | None = None


class ContainerSource(Protocol):
    """Makes containers for all the evaluations of a run, and builds or pulls only once."""

    @property
    def changes_workspace(self) -> bool:
        """Tells whether `finish_setup` may change the workspace's files."""

    async def create(self, spec: ContainerSpec) -> Container:
        """Starts a container that waits, with the agent's volume mounted read-only."""

    async def finish_setup(self, container: Container, spec: ContainerSpec) -> Mapping[str, str]:
        """Finishes the container once the workspace is inside.

        It returns the variables of its user's shell.
        """

    async def remove(self, spec: ContainerSpec) -> None:
        """Removes all that `create` made, however far it got. It never raises."""

    async def close(self) -> None:
        """Removes what the evaluations shared, at the end of the run. It never raises."""


class ProgressOutput:
    """Reports a slow program's newest line as progress, and keeps its last lines for an error."""

    def __init__(self, progress: Progress, title: str) -> None:
        self._progress = progress
        self._title = title
        self._tail = b""
        self._told_at = time.monotonic()
        progress(title)

    def add(self, chunk: bytes) -> None:
        self._tail = (self._tail + chunk)[-4000:]
        if time.monotonic() - self._told_at > 2 and (line := self.last_lines(1)):
            self._told_at = time.monotonic()
            self._progress(f"{self._title}: {line}")

    def last_lines(self, count: int = 12) -> str:
        lines = self._tail.decode(errors="replace").splitlines()
        return "\n".join([line for line in lines if line.strip()][-count:])


def read_environ(listing: bytes) -> dict[str, str]:
    """Parses a copy of /proc/self/environ, without the variables peculiar to that process."""
    pairs = (entry.partition("=") for entry in listing.decode(errors="replace").split("\0"))
    passing = ("_", "PWD", "OLDPWD", "SHLVL", "TERM")
    return {k: v for k, _, v in pairs if k.isascii() and k.isidentifier() and k not in passing}
