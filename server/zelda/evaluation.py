"""One evaluation from start to end. Nothing here knows where the project or its results lie."""

import asyncio
import contextlib
import functools
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from zelda.agent.agent import run_agent
from zelda.agent.credentials import Credentials
from zelda.agent.recorder import Recorder
from zelda.agent.script import in_a_script
from zelda.cleanup import to_the_end
from zelda.config.resolution import ResolvedSuite
from zelda.errors import explain
from zelda.metrics.bench import Bench
from zelda.metrics.checks import set_up
from zelda.metrics.grading import grade
from zelda.metrics.judge import Judge
from zelda.metrics.score import outcome
from zelda.metrics.tampering import steers_the_runner
from zelda.metrics.work import Work
from zelda.process import Executor
from zelda.records.evaluation import Evaluation, Failure
from zelda.records.events import EventType
from zelda.records.transcript import Transcript
from zelda.sandbox.sandboxes import Sandboxes
from zelda.setup.files import SetUp
from zelda.workspace.handover import handed_root
from zelda.workspace.prepared import Prepared
from zelda.workspace.workspace import File, Seed, Workspace, workspace_of

_PARTIAL_SECONDS = 2


@dataclass(frozen=True)
class Trial:
    """What to evaluate."""

    record: Evaluation
    suite: ResolvedSuite
    setup: SetUp
    seed: Seed
    hidden: Mapping[str, File | None]
    stored: Work | None
    """The agent's work, where it has been done and only the grading is left."""
    prepared: Prepared | None
    """Where other trials may have run `setupCommand` already."""


@dataclass(frozen=True)
class Host:
    """What the machine that evaluates provides."""

    credentials: Credentials
    sandboxes: Sandboxes
    execute: Executor


class Listener(Protocol):
    def notify(self, type: EventType, text: str) -> None: ...

    def keep(self, transcript: Transcript, patch: bytes | None) -> None:
        """Store the agent's work. There is no patch where its changes could not be had."""


async def evaluate(trial: Trial, host: Host, listener: Listener) -> Evaluation:
    """Give the agent one suite, keep what it did, and grade it.

    Never raises: a failure of ours gives an `error` record, and a cancel a `cancelled` one.
    """
    started = time.monotonic()
    workspace = workspace_of(trial.record, host.sandboxes.project, host.execute)
    if handed_root(workspace.folder):  # A person has worked there.
        workspace = workspace_of(trial.record, host.sandboxes.project, host.execute, aside=True)
    recorder = Recorder(host.credentials, listener.notify)
    judge = Judge(
        trial.suite.judge_model, host.credentials, host.sandboxes.local_env, listener.notify
    )
    known = trial.record.metrics if trial.stored else {}
    metrics, usage = dict(known), trial.record.usage
    cleanup = contextlib.AsyncExitStack()
    ending: dict[str, Any]
    try:
        bench = await _prepare(trial, workspace, host.sandboxes, listener, cleanup)
        if work := trial.stored:
            await bench.sandbox.copy_in(await workspace.apply(work.patch))
        else:
            work = await _work(trial, bench, host.credentials, recorder, listener)
        usage = {
            one.piece.id: one.as_record() for one in work.usage(trial.setup, trial.suite.prompt)
        }
        async for measurement in grade(work, trial.suite, trial.setup, bench, judge, known):
            metrics[measurement.metric] = measurement
        ending = {"status": "done", "outcome": outcome(work.transcript.ending, metrics)}
    except asyncio.CancelledError:
        ending = {"status": "cancelled"}
    except Exception as error:
        cause = in_a_script(explain(error)) if trial.record.scripted else explain(error)
        ending = {"status": "error", "error": Failure.of(cause)}
    # A cancel that comes this late has nothing left to stop.
    await to_the_end(asyncio.create_task(cleanup.aclose()))

    left_out = host.credentials.redact(workspace.left_out[:10])
    record = _with_session(trial, recorder, judge).with_(
        **ending,
        metrics={name: metrics[name] for name in trial.suite.metrics.enabled() if name in metrics},
        usage=usage,
        left_out=trial.record.left_out if trial.stored else left_out,
        workspace_path=str(workspace.root),
        duration_ms=trial.record.duration_ms + round((time.monotonic() - started) * 1000),
    )
    return Evaluation.model_validate(host.credentials.redact(record.as_json()))


async def _prepare(
    trial: Trial,
    workspace: Workspace,
    sandboxes: Sandboxes,
    listener: Listener,
    cleanup: contextlib.AsyncExitStack,
) -> Bench:
    progress = functools.partial(listener.notify, "step")
    progress("Preparing the workspace")
    backend = trial.record.execution_backend or trial.suite.execution.backend
    sandbox = await sandboxes.open(
        trial.suite, backend, workspace, progress, one_of_many=bool(trial.prepared)
    )
    if trial.record.started_at:  # A killed worker may have left it running.
        await sandbox.stop()
    cleanup.push_async_callback(workspace.remove)
    cleanup.push_async_callback(sandbox.stop)
    await workspace.create(trial.seed)
    await sandbox.start()

    async def run_setup_command() -> bool:
        await set_up(sandbox, trial.suite, progress)
        return await sandbox.is_only_files()

    if trial.prepared:
        await trial.prepared.provide(workspace, run_setup_command)
    else:
        await set_up(sandbox, trial.suite, progress)
    if trial.suite.setup_command or sandbox.changes_workspace:
        await sandbox.copy_out()
        await workspace.mark_baseline()
    return Bench(workspace, sandbox, trial.hidden, progress)


async def _work(
    trial: Trial,
    bench: Bench,
    credentials: Credentials,
    recorder: Recorder,
    listener: Listener,
) -> Work:
    listener.notify("step", "Starting Claude Code")

    async def take_diff() -> bytes:
        await bench.sandbox.copy_out()
        return credentials.redact(
            await bench.workspace.diff(steers_the_runner if trial.hidden else None)
        )

    patch = None
    try:
        await run_agent(bench.sandbox, trial.suite, trial.setup, credentials.agent, recorder)
        patch = await take_diff()
    except BaseException:
        # Its changes so far, if they can be had quickly.
        if recorder.answered and recorder.ending == "interrupted":
            with contextlib.suppress(Exception):
                patch = await asyncio.wait_for(take_diff(), _PARTIAL_SECONDS)
        raise
    finally:
        # Stored before grading, so that a failed grading never costs a second session.
        listener.keep(transcript := recorder.transcript(), patch)
    return Work(transcript, patch)


def _with_session(trial: Trial, recorder: Recorder, judge: Judge) -> Evaluation:
    """The cost adds to that of earlier attempts, which were paid for too."""
    record = trial.record
    transcript = trial.stored.transcript if trial.stored else recorder.transcript()
    assert record.provenance
    session_cost = transcript.metadata.cost_usd
    # Claude Code prices scripted tokens like any others, but nobody pays for them.
    paid = not record.scripted
    return record.with_(
        ending=transcript.ending if transcript.claude_code_version else None,
        cost_usd=record.cost_usd - record.session_cost_usd + paid * (session_cost + judge.cost_usd),
        session_cost_usd=paid * session_cost,
        turn_count=transcript.metadata.turn_count if transcript.messages else None,
        judge_cost_usd=record.judge_cost_usd + paid * judge.cost_usd,
        provenance=record.provenance.with_(
            loaded=transcript.loaded,
            models=transcript.models,
            judge_models=sorted(judge.models) or record.provenance.judge_models,
            claude_code_version=transcript.claude_code_version,
        ),
    )
