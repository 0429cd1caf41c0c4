"""Evaluates with an agent that is a function, so a test takes a fraction of a second.

The project, its snapshot, the workspace, the sandbox and the checks are all real.
"""

import os
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from tests.machine import LOCAL, commit_all, write
from zelda.agents.claude_code.agent import ClaudeCode
from zelda.config.project import load_project, load_suites
from zelda.evaluation import Host, evaluate
from zelda.process import execute
from zelda.records.evaluation import EvaluationSpec
from zelda.records.transcript import Message, Metadata, ToolCall, Transcript
from zelda.sandbox.detection import Runtime
from zelda.sandbox.sandboxes import Sandboxes
from zelda.worker.trials import TrialLoader
from zelda.workspace.project_snapshot import snapshot_project


@dataclass
class FakeAgent(ClaudeCode):
    """Runs a shell `script` in the workspace and `says` a last word."""

    script: str = "true"
    says: str = "Done."
    ending: str = "finished"
    raises: BaseException | None = None
    judge: object = None
    """A function from the judge's question to its answer."""
    questions: list = field(default_factory=list)
    sessions: int = 0

    def new_session(self, credentials, notify):
        return _Session(self, credentials)


class _Session:
    def __init__(self, agent, credentials):
        self.agent, self.redact = agent, credentials.redact
        self.recorded = Transcript(ending="interrupted")
        self.watcher = None

    def watch(self, watcher):
        self.watcher = watcher

    async def work(self, sandbox, suite, setup):
        agent, output = self.agent, bytearray()
        agent.sessions += 1
        await sandbox.execute(agent.script, timeout=60, on_output=output.extend)
        if self.watcher and self.watcher.looks_at_files:
            await self.watcher.after_call("script")
        call = ToolCall(
            id="script",
            tool_name="Bash",
            input={"command": self.redact(agent.script)},
            result=self.redact(output.decode()),
        )
        self.recorded = Transcript(
            messages=[Message(tool_calls=[call]), Message(content=agent.says)],
            metadata=Metadata(cost_usd=0.25, turn_count=2),
            ending="interrupted" if agent.raises else agent.ending,
            claude_code_version="fake",
        )
        if agent.raises:
            raise agent.raises

    async def answer(self, sandbox, question):
        self.agent.questions.append(question)
        self.recorded = Transcript(metadata=Metadata(cost_usd=0.5))
        return self.agent.judge(question)

    def transcript(self):
        return self.recorded


@dataclass
class Heard:
    """What an evaluation told its listener."""

    steps: list = field(default_factory=list)
    tracebacks: list = field(default_factory=list)
    transcript: Transcript | None = None
    patch: bytes | None = None

    def notify(self, type, text):
        self.steps.append(text)

    def keep(self, transcript, patch):
        self.transcript, self.patch = transcript, patch

    def keep_traceback(self, text):
        self.tracebacks.append(text)


def project_with(folder, files):
    """Commits a project with these files, on the local backend."""
    return commit_all(write(folder / "project", {"zelda.config.yaml": LOCAL, **files}))


async def evaluate_in(root, agent, record=None, stored=None, env=None):
    """Evaluates the project's one suite, or `record` again. Returns the record and a `Heard`."""
    project = load_project(root)
    snapshot = await snapshot_project(project, agent.layout, execute)
    if record is None:
        (suite,) = load_suites(project)
        with snapshot.history(print) as history:
            origin = await snapshot.provenance(suite, history)
        record = EvaluationSpec.of(origin, "local", scripted=False).new_evaluation("trial")
    environ = {"PATH": os.environ["PATH"], "HOME": str(root.parent), **(env or {})}
    credentials = agent.no_credentials(environ)
    sandboxes = Sandboxes(
        agent.program, root, root, Runtime(None), environ, {}, execute, secrets=credentials.secrets
    )
    with tempfile.TemporaryDirectory(dir=root.parent) as seeds:
        trial = await TrialLoader(snapshot.store, Path(seeds), Counter()).of(record, stored)
        heard = Heard()
        return await evaluate(trial, Host(agent, credentials, sandboxes, execute), heard), heard
