"""What an evaluation needs of the place where the agent and the checks execute."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from zelda.process import Completed


@dataclass(frozen=True)
class Entrance:
    """The command on this machine that becomes Claude Code inside the sandbox."""

    argv: list[str]
    env: Mapping[str, str]
    cwd: Path


class Sandbox(Protocol):
    """A command that fails is a result. A sandbox that fails raises ZeldaError."""

    @property
    def root(self) -> str:
        """The workspace, as programs inside see it."""

    @property
    def claude_home(self) -> str:
        """Claude Code's configuration folder, as programs inside see it. It starts empty."""

    async def start(self) -> None: ...

    async def execute(
        self, script: str, *, timeout: float, on_output: Callable[[bytes], object]
    ) -> Completed:
        """Run a shell command in the project's folder, without credentials.

        Both of its outputs go to `on_output`. A time-out ends all that it started.
        """

    async def enter(self, env: Mapping[str, str], files: Mapping[str, bytes]) -> Entrance:
        """Prepare for the agent: `env` is for it alone, and `files` go into `claude_home`."""

    async def end_agent(self) -> None:
        """End Claude Code and all that it started. What `setupCommand` started stays."""

    async def stop(self) -> None:
        """End everything. Safe at any point, and more than once."""
