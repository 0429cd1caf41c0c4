"""Describes where an agent looks for its set-up, and how it reads what it finds there.

Each agent has its own rules, in its package under `agents/`. Paths are relative to the repository.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol

from zelda.setup.json_edits import Key
from zelda.setup.reading import AT_START, Import, Reach, Reading

if TYPE_CHECKING:
    from zelda.setup.files import SetUp

PieceKind = Literal["section", "rule", "skill", "agent", "command", "mcp", "hook", "plugin", "file"]

Edits = dict[str, bytes | None]
"""Gives each path its new content. None removes the file."""


@dataclass(frozen=True)
class McpServer:
    name: str
    file: str
    config: dict[str, Any]

    def describe(self) -> str:
        """Says what it starts or connects to, without arguments, which can hold tokens."""
        target = self.config.get("command") or str(self.config.get("url", "")).split("?")[0]
        return f"{self.name} ({target})"


@dataclass(frozen=True)
class Download:
    """Is a plugin that is fetched from outside the repository."""

    name: str
    origin: str

    def describe(self) -> str:
        return f"{self.name} ({self.origin})"


Outsider = McpServer | Download
"""Is a part of a set-up that a person is asked about, because it reaches beyond the repository."""


@dataclass(frozen=True)
class ConfigEntry:
    """Is a piece that is one entry of a file of settings: a server, a hook or a plugin."""

    id: str
    kind: PieceKind
    name: str
    file: str
    key: Key
    value: Any
    reach: Reach = AT_START


class Layout(Protocol):
    @property
    def entry_names(self) -> tuple[str, ...]:
        """These are the names of the files and folders that the agent looks for in a folder."""

    @property
    def servers_file(self) -> str:
        """This is the name of the file that declares MCP servers."""

    def home_of(self, path: str) -> str | None:
        """Returns the folder whose set-up this path belongs to, or None for any other path."""

    def is_personal(self, path: str) -> bool:
        """Tells whether this is one person's own, and so never part of a team's set-up."""

    def is_instructions(self, path: str) -> bool:
        """Tells whether the agent reads this file as instructions, and follows its imports."""

    def reads(self, path: str) -> bool:
        """Tells whether the agent reads a file at this path without being told to."""

    def read(self, setup: "SetUp") -> Reading:
        """Works out what reaches the model. It never raises. `SetUp.reading` keeps the result."""

    def imports(self, path: str, text: str) -> Iterator[Import]:
        """Yields what these instructions import, whether or not it exists."""

    def unsent_spans(self, text: str) -> Sequence[range]:
        """Returns, in order, the parts of instructions that the model does not get."""

    def sent_text(self, text: str) -> str:
        """Returns instructions without their `unsent_spans`."""

    def triggers(self, reach: Reach, path: str) -> bool:
        """Tells whether reading this file makes the agent load what it holds back until `later`."""

    def classify(self, path: str) -> tuple[PieceKind, str] | None:
        """Returns the kind and the name of the piece that the agent finds at this path."""

    def read_servers(self, text: str) -> dict[str, dict[str, Any]]:
        """Reads the text of a `servers_file`. Raises ValueError, with the cause, if it cannot."""

    def mcp_servers(self, setup: "SetUp") -> list[McpServer]:
        """Returns the servers that the agent would start."""

    def entries(self, setup: "SetUp") -> Iterator[ConfigEntry]:
        """Yields the set-up's servers, hooks and plugins."""

    def without_entries(self, content: bytes, keys: Iterable[Key]) -> bytes:
        """Returns a file without some of its entries, and otherwise byte for byte."""

    def conditions(self, setup: "SetUp") -> dict[str, Any]:
        """Returns the settings that choose the model, the effort and the endpoint, by name."""

    def with_conditions_of(self, working: "SetUp", other: "SetUp") -> Edits:
        """Returns the edits that give the other set-up the working tree's `conditions`."""

    def forbidden_tools(self, setup: "SetUp") -> list[str]:
        """Returns the rules by which the set-up keeps tools from the agent."""

    def safeguards(self, setup: "SetUp") -> Edits:
        """Returns what must stay when all else goes: the `conditions` and `forbidden_tools`."""
