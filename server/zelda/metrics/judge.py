"""The judge: a Claude Code session with no tools and no settings, which answers in a schema."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import claude_agent_sdk as sdk

from zelda.agent.credentials import Credentials
from zelda.agent.recorder import Notify, Recorder
from zelda.agent.session import Session
from zelda.errors import Code, ZeldaError
from zelda.process import execute
from zelda.records.events import EventType
from zelda.sandbox.local import LocalSandbox

_SECONDS = 600
_TURNS = 4  # Claude Code spends one on each answer that does not fit the schema.


class Asks(Protocol):
    async def ask(self, instructions: str, question: str, schema: dict[str, Any]) -> Any: ...


@dataclass
class Judge:
    """It runs on this machine whatever the backend: without tools it can do nothing here."""

    model: str
    credentials: Credentials
    env: Mapping[str, str]
    notify: Notify
    cost_usd: float = 0
    models: set[str] = field(default_factory=set)

    async def ask(self, instructions: str, question: str, schema: dict[str, Any]) -> Any:
        """The structured answer, or None where the model gave none."""
        options = sdk.ClaudeAgentOptions(
            system_prompt=instructions,
            setting_sources=[],
            tools=[],
            model=self.model or None,
            max_turns=_TURNS,
            output_format={"type": "json_schema", "schema": schema},
            verbatim_prompts=True,  # Or an `@/path` in the evidence would read a file here.
        )
        recorder = Recorder(self.credentials, self._pass_on_retries)
        with tempfile.TemporaryDirectory(prefix="zelda-judge-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            sandbox = LocalSandbox(folder, folder, folder, self.env, execute)
            await sandbox.start()
            try:
                await Session(sandbox, self.credentials.judge, recorder, _SECONDS).run(
                    question, options, {}
                )
            except ZeldaError as error:
                if error.code == Code.API_KEY_REFUSED:
                    raise
                raise failed(error.message) from None
            finally:
                transcript = recorder.transcript()
                self.cost_usd += transcript.metadata.cost_usd
                self.models.update(transcript.models)
        return recorder.redact(recorder.result.structured_output) if recorder.result else None

    def _pass_on_retries(self, type: EventType, text: str) -> None:
        if type == "retry":
            self.notify(type, text)


def failed(cause: str) -> ZeldaError:
    return ZeldaError(
        Code.JUDGE_API_FAILED,
        f"The judge failed: {cause}",
        "The agent's work is stored. Check judgeModel and gatewayUrl, then `zelda rescore`.",
    )
