"""Turn the SDK's messages into a transcript, which is whole at any moment."""

import time
from collections.abc import Callable
from typing import Any

import claude_agent_sdk as sdk

from zelda.agent.credentials import Credentials
from zelda.records.events import EventType
from zelda.records.files import FORMAT_VERSION
from zelda.records.transcript import LIMITS, Ending, Loaded, Message, Metadata, ToolCall, Transcript

Notify = Callable[[EventType, str], None]
_LIMIT_SUBTYPES: dict[str, Ending] = {
    "error_max_turns": "max_turns",
    "error_max_budget_usd": "max_cost",
}


class Recorder:
    def __init__(self, credentials: Credentials, notify: Notify) -> None:
        self.notify = notify
        self.redact = credentials.redact
        self.result: sdk.ResultMessage | None = None
        self.ending: Ending = "interrupted"
        self.root = ""
        """The workspace as the session sees it, which paths are shown without."""
        self._started = time.monotonic()
        self._replies: dict[str, list[sdk.AssistantMessage]] = {}
        self._tool_results: dict[str, sdk.ToolResultBlock] = {}
        self._instructions: list[str] = []
        self._init: dict[str, Any] = {}

    @property
    def answered(self) -> bool:
        return bool(self._replies)

    @property
    def heard_of_instructions(self) -> bool:
        return bool(self._instructions)

    def record(self, message: sdk.Message) -> None:
        match message:
            case sdk.AssistantMessage(error=None) if message.model != "<synthetic>":
                # Each block of a reply arrives as a message of its own.
                reply = message.message_id or str(len(self._replies))
                self._replies.setdefault(reply, []).append(message)
                self._announce(self._message([message]))
            case sdk.UserMessage(content=list(blocks)):
                self._tool_results |= {
                    block.tool_use_id: block
                    for block in blocks
                    if isinstance(block, sdk.ToolResultBlock)
                }
            case sdk.SystemMessage(subtype="init"):
                self._init = message.data
            case sdk.ResultMessage():
                self.result = message

    def conclude(self) -> None:
        """The session came to its end by itself."""
        assert self.result
        self.ending = _LIMIT_SUBTYPES.get(self.result.subtype, "finished")

    def note_instructions(self, path: str) -> None:
        self._instructions.append(self._shorten(path).replace("\\", "/"))

    def transcript(self) -> Transcript:
        return Transcript(
            format_version=FORMAT_VERSION,
            messages=[self._message(parts) for parts in self._replies.values()],
            metadata=self._metadata(),
            ending=self.ending,
            models=sorted({parts[0].model for parts in self._replies.values()}),
            claude_code_version=self._init.get("claude_code_version"),
            loaded=Loaded(
                instructions=sorted(set(self._instructions)),
                skills=self._init.get("skills", []),
                agents=self._init.get("agents", []),
                commands=self._init.get("slash_commands", []),
                mcp_servers=[server["name"] for server in self._init.get("mcp_servers", [])],
            ),
        )

    def _announce(self, message: Message) -> None:
        if message.content:
            self.notify("agent_said", message.content)
        for call in message.tool_calls:
            self.notify("tool_used", self._shorten(call.describe()))

    def _shorten(self, text: str) -> str:
        return text.replace(f"{self.root}/", "").replace(f"{self.root}\\", "")

    def _message(self, parts: list[sdk.AssistantMessage]) -> Message:
        blocks = [block for part in parts for block in part.content]
        texts = [block.text for block in blocks if isinstance(block, sdk.TextBlock)]
        return Message(
            content=self.redact("\n".join(texts)),
            tool_calls=[self._call(b) for b in blocks if isinstance(b, sdk.ToolUseBlock)],
            parent_tool_use_id=parts[0].parent_tool_use_id,
        )

    def _call(self, use: sdk.ToolUseBlock) -> ToolCall:
        call = ToolCall(tool_name=use.name, input=self.redact(use.input), id=use.id)
        if not (result := self._tool_results.get(use.id)):
            return call
        text = result.content or ""
        if isinstance(text, list):
            text = "\n".join(part.get("text", f"[{part.get('type')}]") for part in text)
        return call.with_(result=self.redact(text), is_error=bool(result.is_error))

    def _metadata(self) -> Metadata:
        errors = int(self.ending in LIMITS)
        if not self.result:  # Killed before its totals came; the replies give a lower bound.
            usages = [parts[-1].usage or {} for parts in self._replies.values()]
            return Metadata(
                input_tokens=sum(usage.get("input_tokens", 0) for usage in usages),
                output_tokens=sum(usage.get("output_tokens", 0) for usage in usages),
                turn_count=sum(not parts[0].parent_tool_use_id for parts in self._replies.values()),
                duration_ms=round((time.monotonic() - self._started) * 1000),
                error_count=errors,
            )
        models = (self.result.model_usage or {}).values()  # `usage` would leave out sub-agents.
        return Metadata(
            cost_usd=self.result.total_cost_usd or 0,
            input_tokens=sum(model["inputTokens"] for model in models),
            output_tokens=sum(model["outputTokens"] for model in models),
            cached_tokens=sum(
                model["cacheReadInputTokens"] + model["cacheCreationInputTokens"]
                for model in models
            ),
            turn_count=self.result.num_turns,
            duration_ms=self.result.duration_ms,
            error_count=errors,
        )
