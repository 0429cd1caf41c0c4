"""One evaluation from start to end. Nothing here knows where the project or its results lie."""

import asyncio
import contextlib
import functools
import time
from dataclasses import dataclass
from typing import Any, Protocol

from zelda.agent.agent import run_agent
from zelda.agent.credentials import Credentials
from zelda.agent.recorder import Recorder
from zelda.config.resolution import ResolvedSuite
from zelda.errors import explain
from zelda.metrics.checks import set_up
from zelda.metrics.grading import Work, grade
from zelda.metrics.judge import Judge
from zelda.metrics.score import outcome
from zelda.process import Executor
from zelda.records.evaluation import Evaluation, Failure, Measurement
from zelda.records.events import EventType
from zelda.records.transcript import Transcript
from zelda.sandbox.protocol import Sandbox
from zelda.sandbox.sandboxes import Sandboxes
from zelda.setup.files import SetUp
from zelda.setup.mcp import chosen_servers
from zelda.workspace.workspace import Seed, Workspace, workspace_of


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
    sandboxes: Sandboxes
    execute: Executor


class Listener(Protocol):
    def notify(self, type: EventType, text: str) -> None: ...

    def keep(self, transcript: Transcript, patch: bytes | None) -> None:
        """Store the agent's work. There is no patch when the session was cut short."""


async def evaluate(trial: Trial, host: Host, listener: Listener) -> Evaluation:
    """Give the agent one suite, keep what it did, and grade it.

    Never raises: a failure of ours gives an `error` record, and a cancel a `cancelled` one.
    """
    started = time.monotonic()
    workspace = workspace_of(trial.record, host.sandboxes.project, host.execute)
    recorder = Recorder(host.credentials, listener.notify)
    judge = Judge(
        trial.suite.judge_model, host.credentials, host.sandboxes.local_env, listener.notify
    )
    metrics: dict[str, Measurement] = {}
    cleanup = contextlib.AsyncExitStack()
    ending: dict[str, Any]
    try:
        sandbox = await _prepare(trial, workspace, host.sandboxes, listener, cleanup)
        work = await _work(trial, workspace, sandbox, host.credentials, recorder, listener)
        async for measurement in grade(work, trial.suite, trial.setup, sandbox, judge):
            metrics[measurement.metric] = measurement
        ending = {"status": "done", "outcome": outcome(recorder.ending, metrics)}
    except asyncio.CancelledError:
        ending = {"status": "cancelled"}
    except Exception as error:
        ending = {"status": "error", "error": Failure.of(explain(error))}
    await _to_the_end(asyncio.create_task(cleanup.aclose()))

    record = _with_session(trial.record, recorder.transcript(), judge).with_(
        **ending,
        metrics=metrics,
        workspace_path=str(workspace.root),
        duration_ms=round((time.monotonic() - started) * 1000),
    )
    return Evaluation.model_validate(host.credentials.redact(record.as_json()))


async def _prepare(
    trial: Trial,
    workspace: Workspace,
    sandboxes: Sandboxes,
    listener: Listener,
    cleanup: contextlib.AsyncExitStack,
) -> Sandbox:
    progress = functools.partial(listener.notify, "step")
    progress("Preparing the workspace")
    cleanup.push_async_callback(workspace.remove)
    await workspace.create(trial.seed)
    backend = trial.record.execution_backend or trial.suite.execution.backend
    sandbox = await sandboxes.open(trial.suite, backend, workspace, progress)
    cleanup.push_async_callback(sandbox.stop)
    await sandbox.start()
    await set_up(sandbox, trial.suite, progress)
    if trial.suite.setup_command or sandbox.changes_workspace:
        await sandbox.copy_out()
        await workspace.mark_baseline()
    return sandbox


async def _work(
    trial: Trial,
    workspace: Workspace,
    sandbox: Sandbox,
    credentials: Credentials,
    recorder: Recorder,
    listener: Listener,
) -> Work:
    listener.notify("step", "Starting Claude Code")
    chosen = chosen_servers(trial.setup, trial.suite.execution.mcp_servers)
    servers = {server.name: server.config for server in chosen}
    patch = None
    try:
        await run_agent(sandbox, trial.suite, servers, credentials.agent, recorder)
        await sandbox.copy_out()
        patch = credentials.redact(await workspace.diff())
    finally:
        # Stored before grading, so that a failed grading never costs a second session.
        listener.keep(transcript := recorder.transcript(), patch)
    return Work(transcript, patch)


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
