"""Models the script that stands in for a model. See docs/guides/scripted-model.md."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from zelda.config.loading import load_model
from zelda.errors import Code, ZeldaError
from zelda.records.files import Record

StopReason = Literal[
    "end_turn",
    "tool_use",
    "stop_sequence",
    "pause_turn",
    "max_tokens",
    "refusal",
    "model_context_window_exceeded",
]


class _Strict(Record):
    model_config = ConfigDict(extra="forbid")


class Call(_Strict):
    tool: str
    input: dict[str, Any] = {}


class ApiError(_Strict):
    """Takes the place of a reply. With the status 200 it breaks a stream that has begun."""

    status: Annotated[int, Field(ge=400, le=599)] | Literal[200]
    message: str = "Scripted."
    type: str = "api_error"


class Step(_Strict):
    """Describes one reply of the model. A reply without a tool ends the session."""

    say: str = ""
    tool: str | None = None
    input: dict[str, Any] = {}
    tools: list[Call] = []
    """These are called in the same reply, after `tool`."""
    stop_reason: StopReason | None = None
    cache_read_tokens: int = Field(0, ge=0)
    cache_write_tokens: int = Field(0, ge=0)
    error: ApiError | None = None
    delay: float = Field(0, ge=0)
    stall: float = Field(0, ge=0)
    """The stream begins, and then stands still for this many seconds."""
    writing: float = Field(0, ge=0)
    """The reply arrives bit by bit over this many seconds."""

    @property
    def calls(self) -> list[Call]:
        if self.tool:
            return [Call(tool=self.tool, input=self.input), *self.tools]
        return self.tools


class ScriptedRuling(_Strict):
    verdict: Literal["pass", "fail", "unknown"]
    reason: str = "Scripted."
    quote: str = ""


class Parts(_Strict):
    agent: list[Step] = []
    subagent: list[Step] = []
    judge: list[ScriptedRuling] = []
    tool_usage: dict[str, Literal["followed", "broken", "missed", "not_applicable"]] = {}


class Case(Parts):
    when: str = Field(min_length=1)


class Script(Parts):
    cases: list[Case] = []

    def part(self, name: str, opening: str) -> Any:
        """Takes it from the first case that has this part and whose text opens the session."""
        matching = (case for case in self.cases if case.when in opening and getattr(case, name))
        return getattr(next(matching, self), name)


def load_script(path: Path) -> Script:
    return load_model(path, Script, Code.SCRIPT_INVALID)


def in_a_script(error: ZeldaError) -> ZeldaError:
    """Gives a model's error a remedy that fits a scripted model."""
    if error.code == Code.JUDGE_API_FAILED:
        return ZeldaError(
            error.code, error.message, "Give the script's `judge` a ruling for each criterion."
        )
    if error.code == Code.EXECUTION_SESSION_FAILED and "The script has no" in error.message:
        return ZeldaError(error.code, error.message, "Complete the script, and start a new run.")
    return error
