"""Where a container comes from: an image, agentbox or a devcontainer."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from zelda.sandbox.network import Network
from zelda.workspace.workspace import Workspace

PROJECT_LABEL = "zelda.project"
RUN_LABEL = "zelda.run"
SANDBOX_LABEL = "zelda.sandbox"

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Order:
    """What every container of Zelda's has, whatever its source."""

    name: str
    """Unique, and fit to name a container, a volume or a Compose project."""
    labels: Mapping[str, str]
    """For everything that is made, so that `zelda clean` finds it."""
    network: Network
    workspace: Workspace
    progress: Progress
    package_cache: str | None = None
    """A volume to mount for `package_cache`."""


@dataclass(frozen=True)
class Container:
    id: str
    root: str
    """Where the workspace is to be copied."""
    user: str | None = None


class Source(Protocol):
    """One serves every evaluation of a run that asks for it, and builds or pulls only once."""

    @property
    def changes_workspace(self) -> bool:
        """Whether `furnish` may."""

    async def create(self, order: Order) -> Container:
        """Start a container that waits, with the volume of `claude_volume` mounted read-only."""

    async def furnish(self, container: Container, order: Order) -> Mapping[str, str]:
        """Finish it now that the workspace is inside. Gives the variables of its user's shell."""

    async def remove(self, order: Order) -> None:
        """Remove all that `create` made, however far it got. Never raises."""

    async def close(self) -> None:
        """Remove what the evaluations shared, at the end of the run. Never raises."""


class Output:
    """A slow program's output: its newest line as progress, and its last ones for an error."""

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
    """The variables in a copy of /proc/self/environ, less those of that one process."""
    pairs = (entry.partition("=") for entry in listing.decode(errors="replace").split("\0"))
    passing = ("_", "PWD", "OLDPWD", "SHLVL", "TERM")
    return {k: v for k, _, v in pairs if k.isascii() and k.isidentifier() and k not in passing}
