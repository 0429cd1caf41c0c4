"""Says what Zelda needs in order to read the sessions that a user had with an agent."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from zelda.agents.credentials import Credentials
from zelda.process import Command
from zelda.records.actions import Action
from zelda.setup.files import SetUp
from zelda.setup.pieces import Piece


@dataclass(frozen=True, slots=True)
class LogHead:
    """Holds what the first lines of a log tell. A file that is no log has none of it."""

    marks: tuple[str, ...] = ()
    """Logs that share a mark are parts or copies of one session."""
    folder: str = ""
    written: str = ""
    """This is the time of the first line. A copy is written after the log that it continues."""


@dataclass
class PastSession:
    """Holds one conversation, with its sub-agents. Times are in UTC, in the form of ISO 8601."""

    id: str = ""
    file: str = ""
    folder: str = ""
    """This is where it began, on the machine that it ran on."""
    branch: str = ""
    commit: str = ""
    """This is the commit that it began at, if the log says so."""
    started: str = ""
    ended: str = ""
    prompts: list[str] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)
    """These are in order. Of what the agent said, only the last message is among them."""
    gaps: list[str] = field(default_factory=list)
    """At these times it started a sub-agent that can change things, and whose log is missing."""
    marks: set[str] = field(default_factory=set)
    unreadable: int = 0
    """This many lines were damaged, or of an unknown kind."""


class Logs(Protocol):
    """Reads logs, and never changes one. A file that cannot be read counts as one damaged line."""

    def folder(self, environ: Mapping[str, str]) -> Path:
        """Returns the folder in which the agent keeps the logs of all projects."""

    def files(self, folder: Path, begun_in: Sequence[Path] | None = None) -> Iterable[str]:
        """Lists the logs in a folder. With `begun_in`, it may leave out those begun elsewhere."""

    def head(self, file: str) -> LogHead: ...

    def read(self, files: Sequence[str]) -> PastSession:
        """Reads the logs of one session, the oldest first. What they repeat is taken once."""

    def calls_of(self, piece: Piece, setup: SetUp) -> Callable[[str, str], bool]:
        """Returns a test of whether an action's `helper` and `subject` show a use of the piece."""

    def resume_command(self, session: str) -> list[str]:
        """Returns the command with which a user opens a session."""

    def demo_command(self, prompt: str, cwd: Path, home: Path, scripted: Credentials) -> Command:
        """Returns a command that has a scripted session, and logs it as a user with this home."""
