"""Defines what an evaluation needs of the place where the agent and the checks execute."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from zelda.process import Completed, Executor

# Every process inherits it, which is how Zelda finds the ones that detach themselves.
STEP_MARK = "ZELDA_STEP"


@dataclass(frozen=True)
class EntryCommand:
    """Holds the command on this machine that becomes a program inside the sandbox."""

    argv: list[str]
    env: Mapping[str, str]
    cwd: Path


class AgentProgram(Protocol):
    """Says what a sandbox must know of an agent's executable to provide it."""

    @property
    def title(self) -> str:
        """This is the agent's name, for messages."""

    @property
    def name(self) -> str:
        """This is the executable's name, which also names its folders and its volume."""

    @property
    def version(self) -> str:
        """This is the agent's own version, as its users know it."""

    @property
    def reserved_variables(self) -> tuple[str, ...]:
        """No image or shell may set variables whose names start like this."""

    @property
    def endpoint_variable(self) -> str:
        """This variable holds the model's address, which a container may need rewritten."""

    @property
    def file_variables(self) -> tuple[str, ...]:
        """These name certificates and their keys on this machine, which a container gets too."""

    @property
    def launcher_variables(self) -> tuple[str, ...]:
        """Whatever starts the agent sets these, and they must be passed into a container."""

    def at_version(self, version: str | None) -> "AgentProgram":
        """Returns the program in this version. None stands for the one that comes with Zelda."""

    def require_supported(self) -> None:
        """Raises if this version is too old for Zelda to drive."""

    def require_fetchable(self) -> None:
        """Raises, without using the network, if this machine lacks the means to download it."""

    async def fetch(self, execute: Executor, progress: Callable[[str], None]) -> None:
        """Downloads the executable for this machine, unless it is here already."""

    def on_host(self) -> Path:
        """Returns the executable for this machine."""

    async def for_linux(
        self, machine: str, execute: Executor, progress: Callable[[str], None]
    ) -> Path:
        """Returns the executable for a container of this architecture, fetching it if need be.

        An agent of several programs returns their folder, with the executable at `bin/<name>`.
        """


class Sandbox(Protocol):
    """A command that fails is a result. A sandbox that fails raises ZeldaError."""

    @property
    def root(self) -> str:
        """This is the workspace, as programs inside see it."""

    @property
    def agent_home(self) -> str:
        """This is the agent's configuration folder, as programs inside see it. It starts empty."""

    @property
    def changes_workspace(self) -> bool:
        """Tells whether starting it may change the workspace, as a devcontainer's commands do."""

    async def start(self) -> None:
        """Start with a copy of the workspace, or with the workspace itself."""

    async def copy_in(self, paths: Sequence[str]) -> None:
        """Make these paths inside what they are in the workspace, where they may be absent."""

    async def copy_out(self, *, with_git: bool = False) -> None:
        """Make the workspace what it is inside. Installed dependencies need not come along."""

    async def is_only_files(self) -> bool:
        """Tells whether a copy of the workspace would be as good as this sandbox is now."""

    def shell(self) -> EntryCommand:
        """Returns a shell for a person, in the project's folder."""

    async def execute(
        self, script: str, *, timeout: float, on_output: Callable[[bytes], object]
    ) -> Completed:
        """Run a shell command in the project's folder, without credentials.

        Both of its outputs go to `on_output`, with secrets blanked. A time-out ends all that it
        started.
        """

    async def give_agent(self, folder: Path, name: str) -> None:
        """Copies a folder of this machine into `agent_home`, under this name."""

    async def enter(self, env: Mapping[str, str], files: Mapping[str, bytes]) -> EntryCommand:
        """Prepare for the agent: `env` is for it alone, and `files` go into `agent_home`."""

    async def end_agent(self) -> None:
        """End the agent and all that it started. What `setupCommand` started stays."""

    async def stop(self) -> None:
        """End everything. Safe at any point, and more than once."""
