"""transcript.json: what the agent said and did."""

from collections.abc import Iterator
from typing import Any, Literal

from zelda.records.files import Record

Ending = Literal["finished", "max_turns", "timeout", "max_cost", "interrupted"]
LIMITS: dict[Ending, str] = {
    "max_turns": "the agent ran out of turns",
    "timeout": "the agent ran out of time",
    "max_cost": "the agent reached its cost limit",
}


class ToolCall(Record):
    tool_name: str
    input: Any = None
    id: str | None = None
    result: str | None = None
    is_error: bool = False

    def describe(self) -> str:
        """The tool and the argument that says most, such as `Edit basket.py`."""
        telling = ("command", "file_path", "pattern", "skill", "subagent_type", "url", "query")
        given = self.input if isinstance(self.input, dict) else {}
        return " ".join([self.tool_name, *[str(given[key]) for key in telling if key in given][:1]])


class Message(Record):
    role: str = "assistant"
    content: str = ""
    tool_calls: list[ToolCall] = []
    parent_tool_use_id: str | None = None
    """The call that started the sub-agent whose message this is."""


class Metadata(Record):
    """Totals of the session with its sub-agents. Cached tokens are counted apart."""

    cost_usd: float = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    turn_count: int = 0
    duration_ms: int = 0
    error_count: int = 0


class Loaded(Record):
    """What Claude Code reported having loaded. The names include its built-in ones."""

    instructions: list[str] = []
    skills: list[str] = []
    agents: list[str] = []
    commands: list[str] = []
    mcp_servers: list[str] = []


class Transcript(Record):
    format_version: Literal[0, 1] = 0
    messages: list[Message] = []
    metadata: Metadata = Metadata()
    ending: Ending = "finished"
    models: list[str] = []
    """Those that answered, which need not be the one asked for."""
    claude_code_version: str | None = None
    loaded: Loaded = Loaded()

    def tool_calls(self) -> Iterator[ToolCall]:
        return (call for message in self.messages for call in message.tool_calls)
