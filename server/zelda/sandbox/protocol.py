"""What an evaluation needs of the place where the agent and the checks execute."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from zelda.process import Completed

# Every process inherits it, which is how Zelda finds the ones that detach themselves.
STEP_MARK = "ZELDA_STEP"


@dataclass(frozen=True)
class Entrance:
    """The command on this machine that becomes a program inside the sandbox."""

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

    @property
    def changes_workspace(self) -> bool:
        """Whether starting it may, as a devcontainer's own commands do."""

    async def start(self) -> None:
        """Start with a copy of the workspace, or with the workspace itself."""

    async def copy_in(self, paths: Sequence[str]) -> None:
        """Make these paths inside what they are in the workspace, where they may be absent."""

    async def copy_out(self, *, with_git: bool = False) -> None:
        """Make the workspace what it is inside. Installed dependencies need not come along."""

    async def is_only_files(self) -> bool:
        """Whether a copy of the workspace would be as good as this sandbox is now."""

    def shell(self) -> Entrance:
        """A shell for a person, in the project's folder."""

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
