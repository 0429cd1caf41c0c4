"""Describes what an agent makes of a set-up's files: what reaches the model, and what does not.

Paths are relative to the repository. A span counts characters of `SetUp.text`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from zelda.setup.layout import Download, McpServer

Cause = Literal[
    # An import is written, and does not load.
    "import-missing",
    "import-too-deep",
    "import-cut-by-space",
    "import-punctuation",
    "import-not-text",
    # A file does not load, or a part of it is lost.
    "front-matter-broken",
    "front-matter-misplaced",
    "no-description",
    "no-name",
    "description-cut",
    "paths-never-match",
    "misplaced",
    "shadowed",
    "too-large",
    "nothing-leads-to-it",
    # The file is sound, but is for another agent or for sessions that start in another folder.
    "for-another-agent",
    "below-the-project",
]


@dataclass(frozen=True)
class Import:
    """Is one place where instructions name a file that the agent should load with them."""

    target: str
    span: range
    """This covers the path as it is written, without the sign before it."""


@dataclass(frozen=True)
class Fault:
    """Says why a file, a part of one or an import does not reach the model as it was meant to."""

    file: str
    cause: Cause
    message: str
    """This continues a sentence that starts with the file's name, and gives the remedy."""
    span: range = range(0)
    """This is empty where the fault is the whole file's."""
    target: str | None = None
    """This is the file that a faulty import means."""
    replacement: str | None = None
    """This text in place of the span mends the fault."""


@dataclass(frozen=True)
class Reach:
    """Says whether and when a file or a piece gets to the model.

    `later` follows from the agent's own work. `asked` needs a prompt that calls the piece, or
    instructions that send the agent to read the file.
    """

    when: Literal["start", "later", "asked", "never"]
    detail: str = ""
    """This is a few words on when it loads, or on why it never does."""
    globs: tuple[str, ...] = ()
    """It loads once the agent reads a file that matches these, relative to `folder`."""
    folder: str = ""
    commands: tuple[str, ...] = ()
    """A prompt that starts with one of these words calls it."""

    @property
    def unprompted(self) -> bool:
        """Tells whether it can reach the model in a session with any task."""
        return self.when in ("start", "later")


AT_START = Reach("start")


@dataclass(frozen=True)
class Additions:
    """Holds what plugins and sub-agents add to the files in the agent's usual places."""

    paths: frozenset[str] = frozenset()
    """These files and folders are part of the set-up too."""
    servers: Sequence["McpServer"] = ()
    downloads: Sequence["Download"] = ()
    unreachable: Sequence[str] = ()
    """There is a sentence for each thing that is sound, and that Zelda cannot give the agent."""


@dataclass(frozen=True)
class Reading:
    reach: Mapping[str, Reach] = field(default_factory=dict)
    """This has every file that looks like instructions, a rule, a skill, a sub-agent or command."""
    imports: Mapping[str, Sequence[Import]] = field(default_factory=dict)
    """These are the imports that the agent follows in each file, whether or not they exist."""
    listings: Mapping[str, str] = field(default_factory=dict)
    """This holds the line by which each skill, sub-agent or command is offered to the model."""
    faults: Sequence[Fault] = ()
    looked_for: frozenset[str] = frozenset()
    """The reading depends on whether these files exist, although the agent does not load them."""
    additions: Additions = Additions()
