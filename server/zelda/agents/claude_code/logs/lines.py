"""Decodes the lines of a log. Only the keys named here are built, which is what makes it quick."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

# These kinds of line are known, and tell nothing of what the agent did.
_BOOKKEEPING = """
    agent-color agent-name agent-setting ai-title api-request api-request-blob api-request-route
    api-request-shape atis-latch attribution-snapshot bridge-session call-started
    content-replacement cost-state custom-title file-history-delta file-history-snapshot
    fork-context-ref last-prompt mode permission-mode pr-link queue-operation summary system tag
    tools-used worktree-state
"""
KNOWN = frozenset(["user", "assistant", "progress", "attachment", *_BOOKKEEPING.split()])
_BUFFER = 1 << 18


class Text(msgspec.Struct, gc=False):
    text: str = ""


class Block(msgspec.Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: str | list[Text] | dict[str, Any] | None = None
    is_error: bool | None = None


class Message(msgspec.Struct, gc=False):
    content: str | list[Block] = ""


class _Progress(msgspec.Struct, gc=False):
    message: "Line | str | None" = None
    """Some versions repeat a sub-agent's lines here."""


class _Context(msgspec.Struct, rename="camel", gc=False):
    git_status: str | None = None


class _Attachment(msgspec.Struct, gc=False):
    context: _Context | str | list[Any] | None = None


class _Fork(msgspec.Struct, rename="camel", gc=False):
    session_id: str = ""


class Line(msgspec.Struct, rename="camel", gc=False):
    type: str
    session_id: str = ""
    uuid: str = ""
    parent_uuid: str | None = None
    timestamp: str = ""
    cwd: str = ""
    git_branch: str | None = None
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    is_api_error_message: bool = False
    forked_from: _Fork | None = None
    message: Message | str | None = None
    data: _Progress | str | list[Any] | None = None
    attachment: _Attachment | None = None
    parent_call: str | None = msgspec.field(default=None, name="parentToolUseID")

    @property
    def marks(self) -> list[str]:
        """A copy keeps the uuid of the line that starts a conversation, or its compacted form."""
        marks = [self.session_id] if self.session_id else []
        if self.uuid and not (self.parent_uuid or self.is_sidechain):
            marks.append(f"{self.uuid} {self.timestamp}")
        if self.forked_from and self.forked_from.session_id:
            marks.append(self.forked_from.session_id)
        return marks


_decode = msgspec.json.Decoder(Line).decode


def lines_of(file: str, unreadable: set[int]) -> Iterator[Line]:
    """Yields the lines of known kinds, and adds a hash of each other one to `unreadable`."""
    try:
        with open(file, "rb", _BUFFER) as log:  # noqa: PTH123
            for raw in log:
                line: Line | None
                try:
                    line = _decode(raw)
                except (ValueError, RecursionError):
                    line = _loosely(raw)
                if line and line.type in KNOWN:
                    yield line
                elif raw.strip():
                    unreadable.add(hash(raw))
    except OSError:
        unreadable.add(hash(file))


def _loosely(raw: bytes) -> Line | None:
    """JavaScript cuts long output between the halves of an emoji, which msgspec refuses."""
    try:
        value = json.loads(raw.decode("utf-8-sig", errors="replace"))
        return _decode(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        return None
