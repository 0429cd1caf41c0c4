"""Models transcript.json, which holds what the agent said and did."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, Self

from zelda.blanking import MARK
from zelda.records.files import Record

Ending = Literal[
    "finished",
    "max_turns",
    "timeout",
    "max_cost",
    "context_full",
    "max_tokens",
    "refusal",
    "malformed_calls",
    "interrupted",
    "settled",
]
# These endings fail a trial, whatever its work is worth.
LIMITS: dict[Ending, str] = {
    "max_turns": "the agent ran out of turns",
    "timeout": "the agent ran out of time",
    "max_cost": "the agent reached its cost limit",
    "context_full": "the conversation grew too long for the model",
    "max_tokens": "the agent's replies kept running past the output limit",
    "refusal": "the model refused to go on",
    "malformed_calls": "the agent kept making malformed tool calls",
}


class ToolCall(Record):
    tool_name: str
    input: Any = None
    id: str | None = None
    result: str | None = None
    is_error: bool = False

    @property
    def arguments(self) -> dict[str, Any]:
        return self.input if isinstance(self.input, dict) else {}

    def answered(self, result: str, *, is_error: bool) -> Self:
        return self._with(result=result, is_error=is_error)


class Message(Record):
    role: str = "assistant"
    content: str = ""
    tool_calls: list[ToolCall] = []
    parent_tool_use_id: str | None = None
    """This is the call that started the sub-agent whose message this is."""


class Metadata(Record):
    """Holds the totals of the session with its sub-agents. Cached tokens are counted apart."""

    cost_usd: float = 0
    cost_unknown: bool = False
    """A model without a known price answered, so `cost_usd` is only a part of the cost."""
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    turn_count: int = 0
    duration_ms: int = 0
    error_count: int = 0


class Loaded(Record):
    """Holds what the agent reported having loaded. The names include its built-in ones."""

    instructions: list[str] = []
    skills: list[str] = []
    agents: list[str] = []
    commands: list[str] = []
    mcp_servers: list[str] = []
    plugins: list[str] = []


class HookFailure(Record):
    """Says that a hook could not do its job, and that the agent carried on without it."""

    hook: str
    """This is the event, with what set it off, as in `PreToolUse:Bash`."""
    cause: str
    times: int = 1


class PatchSeal(Record):
    """Says what was blanked in the stored patch. The lists hold the names of variables."""

    sha256: str
    written: list[str] = []
    """The agent wrote these credentials into its work, so the patch is no longer that work."""
    nearby: list[str] = []
    """These are only in lines that the files had before, from which they can be put back."""


def is_altered(patch: bytes, seal: PatchSeal | None) -> bool:
    """Tells whether a blank in a patch stands for text that is lost.

    Earlier versions blanked patches without a record, so only a seal can vouch for the mark.
    """
    if MARK not in patch:
        return False
    return not seal or bool(seal.written) or seal.sha256 != hashlib.sha256(patch).hexdigest()


class Watched(Record):
    """Holds what Zelda saw of the workspace between the agent's calls."""

    root: str = ""
    """This is the workspace as the agent saw it."""
    globs: list[str] = []
    changes: dict[str, list[str]] = {}
    """Each call after which Zelda looked is here by its id, with the matches that had changed."""
    duration_ms: int = 0


class Transcript(Record):
    format_version: Literal[0, 1] = 0
    messages: list[Message] = []
    metadata: Metadata = Metadata()
    ending: Ending = "finished"
    models: list[str] = []
    """These are the models that answered, which need not be the one asked for."""
    agent: str | None = None
    """This names the agent that wrote it, unless that is the default one."""
    claude_code_version: str | None = None
    """This is the version of whichever agent wrote it."""
    loaded: Loaded = Loaded()
    hook_failures: list[HookFailure] = []
    patch_seal: PatchSeal | None = None
    watched: Watched = Watched()

    def with_watched(self, watched: Watched) -> Self:
        """The time for which the agent waited on Zelda's looks is not its own."""
        own_ms = max(self.metadata.duration_ms - watched.duration_ms, 0)
        return self._with(watched=watched, metadata=self.metadata._with(duration_ms=own_ms))

    def sealing(self, seal: PatchSeal | None) -> Self:
        return self._with(patch_seal=seal)

    def tool_calls(self) -> Iterator[ToolCall]:
        return (call for message in self.messages for call in message.tool_calls)


@dataclass(frozen=True)
class Work:
    """Holds all that the agent left behind. With it, grading can be repeated."""

    transcript: Transcript
    patch: bytes
