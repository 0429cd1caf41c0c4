"""The judge is a session with no tools and no set-up, which answers in a given schema."""

import hashlib
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from zelda.agents.credentials import Credentials
from zelda.agents.protocol import Agent, JudgeQuestion, Notify
from zelda.config.models import MetricName
from zelda.errors import Code, ZeldaError
from zelda.process import execute
from zelda.records.events import EventType
from zelda.records.measurements import JudgeAnswer
from zelda.sandbox.local import LocalSandbox

_SECONDS = 600
# These keep their codes, by which the worker knows to stop the run.
_ABOUT_THE_ACCOUNT = (Code.API_KEY_REFUSED, Code.API_FORBIDDEN, Code.SPEND_LIMIT_REACHED)


@dataclass(frozen=True)
class Prompt:
    """Holds the judge's standing instructions for one metric."""

    metric: MetricName | Literal["expectations"]
    instructions: str

    @property
    def version(self) -> str:
        """It is a hash, so that the instructions cannot change without it."""
        return hashlib.sha256(self.instructions.encode()).hexdigest()[:12]


class Asks(Protocol):
    async def ask(self, prompt: Prompt, question: str, schema: dict[str, Any]) -> Any: ...


@dataclass
class Judge:
    """It runs on this machine whatever the backend: without tools it can do nothing here."""

    agent: Agent
    model: str
    credentials: Credentials
    env: Mapping[str, str]
    notify: Notify
    cost_usd: float = 0
    cost_unknown: bool = False
    models: set[str] = field(default_factory=set)
    answers: list[JudgeAnswer] = field(default_factory=list)

    async def ask(self, prompt: Prompt, question: str, schema: dict[str, Any]) -> Any:
        """Returns the structured answer, or None where the model gave none."""
        session = self.agent.new_session(self.credentials, self._pass_on_retries)
        asked = JudgeQuestion(self.model, prompt.instructions, question, schema, _SECONDS)
        with tempfile.TemporaryDirectory(prefix="zelda-judge-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            sandbox = LocalSandbox(self.agent.program, folder, folder, folder, self.env, execute)
            await sandbox.start()
            try:
                answer = await session.answer(sandbox, asked)
            except ZeldaError as error:
                if error.code in _ABOUT_THE_ACCOUNT:
                    raise
                raise failed(error.message) from None
            finally:
                transcript = session.transcript()
                self.cost_usd += transcript.metadata.cost_usd
                self.cost_unknown |= transcript.metadata.cost_unknown
                self.models.update(transcript.models)
        self.answers.append(
            JudgeAnswer(
                metric=prompt.metric,
                prompt_version=prompt.version,
                models=transcript.models,
                answer=answer,
                text="\n".join(one.content for one in transcript.messages if one.content),
            )
        )
        return answer

    def _pass_on_retries(self, type: EventType, text: str) -> None:
        if type == "retry":
            self.notify(type, text)


def failed(cause: str) -> ZeldaError:
    return ZeldaError(
        Code.JUDGE_API_FAILED,
        f"The judge failed: {cause}",
        "The agent's work is stored. Check judgeModel and gatewayUrl, then `zelda rescore`.",
    )
