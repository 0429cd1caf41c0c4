"""What an agent did, in words that are the same for every agent.

Actions are derived from a transcript or a log by the agent that wrote it, so stored transcripts
have them. They are plain values, because past sessions yield a great many.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from zelda.records.transcript import ToolCall

ActionKind = Literal["ran", "read", "changed", "used", "said"]
ActionState = Literal["done", "failed", "stopped", "unanswered"]
Helper = Literal["skill", "agent", "mcp"]
Adherence = Literal["followed", "broken", "not_applicable", "unknown"]
Replacement = tuple[str | None, str]
"""This is a text and what took its place. The first is None where nobody saw it."""


@dataclass(frozen=True, slots=True)
class Action:
    kind: ActionKind
    subject: str
    """The command, the path, the name of what was used, or the words that were said."""
    call: "ToolCall | None" = None
    """The tool call behind it in a transcript. `said` has none, nor has an action from a log."""
    helper: Helper | None = None
    """What was used, where that is a skill, a sub-agent or an MCP server and no plain tool."""
    output: str = ""
    """This is the call's result, without a note that stands in for an empty one."""
    observes: bool = False
    """The result reports on the world. That of a to-do list or an edit only repeats the agent."""
    tool: str = ""
    state: ActionState = "done"
    """A hook, a permission or a person kept a `stopped` attempt from happening."""
    replacements: tuple[Replacement, ...] = ()
    """These are what a `changed` did to its file."""
    searched: str = ""
    """This is the path whose lines a search tool showed."""
    folder: str | None = None
    """This is where the shell stood, if that is on record. Otherwise its `cd`s are followed."""
    seen_changes: tuple[str, ...] | None = None
    """These paths were seen to change during the call. It is None if nobody looked."""
    by_sub_agent: bool = False
    timestamp: str = ""
