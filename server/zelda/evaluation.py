"""One evaluation from start to end. Nothing here knows where the project or its results lie."""

import asyncio
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from zelda.agent.agent import run_agent
from zelda.agent.credentials import Credentials
from zelda.agent.recorder import Recorder
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError, explain
from zelda.metrics.checks import run_check
from zelda.metrics.grading import Work, grade
from zelda.metrics.judge import Judge
from zelda.metrics.score import outcome
from zelda.records.evaluation import Evaluation, Failure, Measurement
from zelda.records.events import EventType
from zelda.records.transcript import Transcript
from zelda.sandbox.protocol import Sandbox
from zelda.setup.files import SetUp
from zelda.setup.mcp import mcp_servers
from zelda.workspace.workspace import Seed, Workspace


@dataclass(frozen=True)
class Trial:
    """What to evaluate."""

    record: Evaluation
    suite: ResolvedSuite
    setup: SetUp
    seed: Seed


@dataclass(frozen=True)
class Host:
    """What the machine that evaluates provides."""

    credentials: Credentials
    env: Mapping[str, str]
    """Its environment, without credentials."""
    workspace: Callable[[Trial], Workspace]
    sandbox: Callable[[Trial, Workspace], Sandbox]


class Listener(Protocol):
    def notify(self, type: EventType, text: str) -> None: ...

    def keep(self, transcript: Transcript, patch: bytes | None) -> None:
        """Store the agent's work. There is no patch when the session was cut short."""


async def evaluate(trial: Trial, host: Host, listener: Listener) -> Evaluation:
    """Give the agent one suite, keep what it did, and grade it.

    Never raises: a failure of ours gives an `error` record, and a cancel a `cancelled` one.
    """
    started = time.monotonic()
    workspace = host.workspace(trial)
    sandbox = host.sandbox(trial, workspace)
    recorder = Recorder(host.credentials, listener.notify, sandbox.root)
    judge = Judge(trial.suite.judge_model, host.credentials, host.env, listener.notify)
    metrics: dict[str, Measurement] = {}
    ending: dict[str, Any]
    try:
        await _prepare(trial, workspace, sandbox, listener)
        work = await _work(trial, workspace, sandbox, host.credentials, recorder, listener)
        async for measurement in grade(work, trial.suite, trial.setup, sandbox, judge):
            metrics[measurement.metric] = measurement
        ending = {"status": "done", "outcome": outcome(recorder.ending, metrics)}
    except asyncio.CancelledError:
        ending = {"status": "cancelled"}
    except Exception as error:
        ending = {"status": "error", "error": Failure.of(explain(error))}
    await _to_the_end(asyncio.create_task(_tidy(workspace, sandbox)))

    record = _with_session(trial.record, recorder.transcript(), judge).with_(
        **ending,
        metrics=metrics,
        workspace_path=str(workspace.root),
        duration_ms=round((time.monotonic() - started) * 1000),
    )
    return Evaluation.model_validate(host.credentials.redact(record.as_json()))


async def _prepare(
    trial: Trial, workspace: Workspace, sandbox: Sandbox, listener: Listener
) -> None:
    listener.notify("step", "Preparing the workspace")
    await workspace.create(trial.seed)
    await sandbox.start()
    if command := trial.suite.setup_command:
        listener.notify("step", "Running setupCommand")
        check = await run_check(sandbox, command, trial.suite.execution.timeout_seconds)
        if not check.ok:
            last_lines = "\n".join(check.output.strip().splitlines()[-15:])
            raise ZeldaError(
                Code.SETUP_COMMAND_FAILED,
                f"setupCommand {check.ending}: {command}\n{last_lines}".strip(),
                "Make it work in a fresh clone: ignored files, such as node_modules, .venv and "
                ".env, are not in the workspace.",
            )
        await workspace.mark_baseline()


async def _work(
    trial: Trial,
    workspace: Workspace,
    sandbox: Sandbox,
    credentials: Credentials,
    recorder: Recorder,
    listener: Listener,
) -> Work:
    listener.notify("step", "Starting Claude Code")
    servers = {server.name: server.config for server in mcp_servers(trial.setup)}
    patch = None
    try:
        await run_agent(sandbox, trial.suite, servers, credentials.agent, recorder)
        patch = credentials.redact(await workspace.diff())
    finally:
        # Stored before grading, so that a failed grading never costs a second session.
        listener.keep(transcript := recorder.transcript(), patch)
    return Work(transcript, patch)


async def _tidy(workspace: Workspace, sandbox: Sandbox) -> None:
    await sandbox.stop()
    await workspace.remove()


async def _to_the_end(task: asyncio.Task[None]) -> None:
    """A cancel that comes this late has nothing left to stop, and must leave no process behind."""
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            continue


def _with_session(record: Evaluation, transcript: Transcript, judge: Judge) -> Evaluation:
    assert record.provenance
    # Claude Code prices scripted tokens like any others, but nobody pays for them.
    agent_cost, judge_cost = (
        (0, 0) if record.scripted else (transcript.metadata.cost_usd, judge.cost_usd)
    )
    return record.with_(
        ending=transcript.ending if transcript.claude_code_version else None,
        cost_usd=agent_cost + judge_cost,
        judge_cost_usd=judge_cost,
        provenance=record.provenance.with_(
            loaded=transcript.loaded,
            models=transcript.models,
            judge_models=sorted(judge.models),
            claude_code_version=transcript.claude_code_version,
        ),
    )
