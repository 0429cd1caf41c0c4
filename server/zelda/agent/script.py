"""The script that stands in for a model. docs/scripted-model.md describes the file."""

from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field

from zelda.config.loading import load_model
from zelda.errors import Code, ZeldaError
from zelda.records.files import Record


class _Strict(Record):
    model_config = ConfigDict(extra="forbid")


class Step(_Strict):
    """One reply of the model. A reply without a tool ends the session."""

    say: str = ""
    tool: str | None = None
    input: dict[str, Any] = {}
    delay: float = Field(0, ge=0)


class Ruling(_Strict):
    verdict: Literal["pass", "fail", "unknown"]
    reason: str = "Scripted."
    quote: str = ""


class Parts(_Strict):
    agent: list[Step] = []
    subagent: list[Step] = []
    judge: list[Ruling] = []
    tool_usage: dict[str, Literal["followed", "broken", "missed", "not_applicable"]] = {}


class Case(Parts):
    when: str = Field(min_length=1)


class Script(Parts):
    cases: list[Case] = []

    def part(self, name: str, opening: str) -> Any:
        """From the first case that has this part and whose text opens the session."""
        matching = (case for case in self.cases if case.when in opening and getattr(case, name))
        return getattr(next(matching, self), name)


def load_script(path: Path) -> Script:
    return load_model(path, Script, Code.SCRIPT_INVALID)


def in_a_script(error: ZeldaError) -> ZeldaError:
    """With a remedy that fits a scripted model, where the error is a model's."""
    if error.code == Code.JUDGE_API_FAILED:
        return ZeldaError(
            error.code, error.message, "Give the script's `judge` a ruling for each criterion."
        )
    if error.code == Code.EXECUTION_SESSION_FAILED and "The script has no" in error.message:
        return ZeldaError(error.code, error.message, "Complete the script, and start a new run.")
    return error
