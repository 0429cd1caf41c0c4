"""One evaluation from start to end. Nothing here knows where the project or its results lie."""

import asyncio
import contextlib
import time
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from zelda.agents.credentials import Credentials
from zelda.agents.installs import Installs
from zelda.agents.protocol import Agent
from zelda.agents.scripted.script import in_a_script
from zelda.blanking import Secrets
from zelda.concurrency import wait_despite_cancel
from zelda.errors import ZeldaError, explain
from zelda.grading.checks.deciding_tests import Reference
from zelda.grading.checks.hidden_tests import CheckContext
from zelda.grading.checks.tampering import steers_the_runner
from zelda.grading.expectations import evaluating
from zelda.grading.expectations.watching import ExpectationWatcher
from zelda.grading.grade import grade
from zelda.grading.judge.blinding import Blinding
from zelda.grading.judge.judge import Judge
from zelda.grading.score import outcome
from zelda.preparation import SandboxPlan, SharedReference, SuiteChecks, prepare_sandbox
from zelda.process import Executor
from zelda.records.evaluation import Attempt, Evaluation, ExpectationResult, Failure, Outcome
from zelda.records.events import EventType
from zelda.records.measurements import Measurements
from zelda.records.transcript import PatchSeal, Transcript, Work
from zelda.sandbox.protocol import Sandbox
from zelda.sandbox.sandboxes import Sandboxes
from zelda.setup.files import SetUp
from zelda.workspace.handover import handed_root
from zelda.workspace.patch import read_patch
from zelda.workspace.patch_secrets import applicable, seal
from zelda.workspace.workspace import File, Workspace, workspace_of

# How long a session that was cut short may take to give up its changes so far.
_PARTIAL_DIFF_SECONDS = 2
# These parts of a grade repeat the suite or the set-up, and are matched against them later.
_GIVEN = {"criterion", "command", "buildCommand", "testCommand", "piece"}


@dataclass(frozen=True)
class Trial:
    """All that one evaluation needs of the project."""

    record: Evaluation
    plan: SandboxPlan
    setup: SetUp
    blinding: Blinding
    hidden_tests: Mapping[str, File | None]
    reference: SharedReference
    stored: Work | None = None
    """Where the agent has done its work already, only the grading is left."""


@dataclass(frozen=True)
class Host:
    """What the machine that evaluates provides."""

    agent: Agent
    credentials: Credentials
    sandboxes: Sandboxes
    execute: Executor
    installs: Installs | None = None
    """Without this, nothing is downloaded for the set-up."""
    judge: Agent | None = None
    """This agent asks the judge's model. Without it, the one that works does."""


class Listener(Protocol):
    def notify(self, type: EventType, text: str) -> None: ...

    def keep(self, transcript: Transcript, patch: bytes | None) -> None:
        """Stores the agent's work. There is no patch where its changes could not be had."""

    def keep_traceback(self, text: str) -> None:
        """Stores the traceback of a fault in Zelda."""


async def evaluate(trial: Trial, host: Host, listener: Listener) -> Evaluation:
    """Gives the agent one suite, keeps what it did, and grades it.

    It never raises: a failure of ours gives an `error` record, and a cancel a `cancelled` one.
    """
    steps, cleanup = _Steps(trial, host, listener), contextlib.AsyncExitStack()
    end: Outcome | Failure | Literal["cancelled"]
    try:
        sandbox = await steps.prepare(cleanup)
        work = await steps.restore_work(sandbox) or await steps.run_agent(sandbox)
        end = await steps.grade(sandbox, work)
    except asyncio.CancelledError:
        end = "cancelled"
    except Exception as error:
        end = steps.failure_of(error)
    # A cancel that comes this late has nothing left to stop.
    await wait_despite_cancel(asyncio.create_task(cleanup.aclose()))
    return trial.record.after(_blanked(steps.attempt(end), host.credentials.secrets))


def _blanked(attempt: Attempt, secrets: Secrets) -> Attempt:
    """Blanks what programs and models have said. What the suite and the set-up say stays whole."""
    end = attempt.end
    if isinstance(end, Failure):
        end = Failure.model_validate(secrets.blank(end.as_json(), but={"code"}))
    metrics = Measurements.model_validate(secrets.blank(attempt.metrics.as_json(), but=_GIVEN))
    results = [
        ExpectationResult(name=one.name, result=one.result, evidence=secrets.blank(one.evidence))
        for one in attempt.expectations
    ]
    left_out = secrets.blank(attempt.left_out)
    return replace(attempt, end=end, metrics=metrics, expectations=results, left_out=left_out)


class _Steps:
    """The steps of one evaluation. It keeps what each has found, so a later failure loses none."""

    def __init__(self, trial: Trial, host: Host, listener: Listener) -> None:
        self._trial, self._host, self._listener = trial, host, listener
        self._suite = trial.plan.suite
        self._started = time.monotonic()
        self._workspace = _workspace_for(trial.record, host)
        self._session = host.agent.new_session(host.credentials, self._notify)
        self._judge = Judge(
            host.judge or host.agent,
            self._suite.judge_model,
            host.credentials,
            host.sandboxes.local_env,
            self._notify,
        )
        self._metrics = trial.record.metrics if trial.stored else Measurements()
        self._usage = trial.record.usage
        self._expectations: list[ExpectationResult] = []
        self._watcher: ExpectationWatcher | None = None
        self._reference = Reference()
        self._seal: PatchSeal | None = None

    async def prepare(self, cleanup: contextlib.AsyncExitStack) -> Sandbox:
        trial, may_be_running = self._trial, bool(self._trial.record.started_at)
        if self._suite.metrics.functional_correctness and not self._metrics.functional_correctness:
            # This comes first, so that a failure of it costs no session.
            checks = SuiteChecks(
                trial.plan,
                self._host.sandboxes,
                self._workspace,
                trial.hidden_tests,
                may_be_running,
            )
            self._reference = await trial.reference.get(checks, self._progress)
        self._progress("Preparing the workspace")
        cleanup.push_async_callback(self._workspace.remove)
        return await prepare_sandbox(
            self._trial.plan,
            self._workspace,
            self._host.sandboxes,
            cleanup,
            self._progress,
            may_be_running=may_be_running,
        )

    async def restore_work(self, sandbox: Sandbox) -> Work | None:
        if work := self._trial.stored:
            patch = applicable(work.patch, self._workspace.root)
            await sandbox.copy_in(await self._workspace.apply(patch))
        return work

    async def run_agent(self, sandbox: Sandbox) -> Work:
        if installs := self._host.installs:
            await self._host.agent.install(self._trial.setup, sandbox, installs, self._progress)
        self._progress(f"Starting {self._host.agent.program.title}")
        self._watcher = ExpectationWatcher(self._suite, self._host.agent, sandbox, self._workspace)
        if self._suite.expectations:
            await self._watcher.start()
            self._session.watch(self._watcher)
        patch = None
        try:
            await self._session.work(sandbox, self._suite, self._trial.setup)
            patch = await self._take_diff(sandbox)
        except BaseException:
            so_far = self._session.transcript()
            if so_far.messages and so_far.ending == "interrupted":
                with contextlib.suppress(Exception):
                    patch = await asyncio.wait_for(self._take_diff(sandbox), _PARTIAL_DIFF_SECONDS)
            raise
        finally:
            # It is stored before it is graded, so a failed grading never costs a second session.
            self._listener.keep(transcript := self._transcript(), patch)
        return Work(transcript, patch)

    async def grade(self, sandbox: Sandbox, work: Work) -> Outcome:
        suite, setup = self._suite, self._trial.setup
        changed = [change.path for change in await asyncio.to_thread(read_patch, work.patch)]
        usage = await asyncio.to_thread(
            self._host.agent.usage, work.transcript, setup, suite.prompt, changed
        )
        self._usage = {one.piece.id: one.as_record() for one in usage}
        context = CheckContext(
            self._workspace, sandbox, self._trial.hidden_tests, self._progress, self._reference
        )
        blinding = self._trial.blinding
        async for found in grade(work, suite, blinding, usage, context, self._judge, self._metrics):
            self._metrics = self._metrics.adding(found)
        if suite.expectations:
            await self._check_expectations(sandbox, work)
        own = self._expectations[: len(suite.expect or ())]
        return outcome(work.transcript.ending, self._metrics, own, is_probe=suite.is_probe)

    async def _check_expectations(self, sandbox: Sandbox, work: Work) -> None:
        suite, agent, folder = self._suite, self._host.agent, self._workspace.project_folder
        conduct = await asyncio.to_thread(
            evaluating.conduct_of, work.transcript, work.patch, agent, suite, folder, sandbox.root
        )
        self._expectations = await asyncio.to_thread(
            evaluating.results_of, suite, conduct, work.transcript.ending
        )
        if evaluating.for_the_judge(suite, self._expectations):
            self._progress("Judging the expectations")
            self._expectations = await evaluating.with_rulings(
                self._expectations, suite, work, conduct.actions, self._trial.blinding, self._judge
            )

    def failure_of(self, error: Exception) -> Failure:
        if not isinstance(error, ZeldaError):
            text = "".join(traceback.format_exception(error))
            self._listener.keep_traceback(self._host.credentials.redact(text))
        cause = explain(error)
        return Failure.of(in_a_script(cause) if self._trial.record.scripted else cause)

    def attempt(self, end: Outcome | Failure | Literal["cancelled"]) -> Attempt:
        record, stored = self._trial.record, self._trial.stored
        transcript = stored.transcript if stored else self._transcript()
        return Attempt(
            end=end,
            transcript=transcript,
            expectations=self._expectations,
            ended_early=evaluating.ended_early(self._suite, transcript.ending)
            or bool(stored and record.ended_early),
            metrics=self._metrics.only(self._suite.metrics.enabled()),
            usage=self._usage,
            left_out=record.left_out if stored else self._workspace.left_out[:10],
            workspace_path=str(self._workspace.root),
            duration_ms=round((time.monotonic() - self._started) * 1000),
            judge_cost_usd=self._judge.cost_usd,
            judge_cost_unknown=self._judge.cost_unknown,
            judge_models=sorted(self._judge.models),
            judge_answers=self._judge.answers,
        )

    async def _take_diff(self, sandbox: Sandbox) -> bytes:
        await sandbox.copy_out()
        # They leave the sandbox too, or a test runner would find every test twice.
        if removed := await self._workspace.discard(self._host.agent.scratch_folders):
            await sandbox.copy_in(removed)
        even_if_ignored = steers_the_runner if self._trial.hidden_tests else None
        diff = await self._workspace.diff(even_if_ignored)
        patch, self._seal = await seal(diff, self._workspace, self._host.credentials.secrets)
        return patch

    def _transcript(self) -> Transcript:
        transcript = self._session.transcript().sealing(self._seal)
        return transcript.with_watched(self._watcher.watched()) if self._watcher else transcript

    def _notify(self, type: EventType, text: str) -> None:
        self._listener.notify(type, self._host.credentials.redact(text))

    def _progress(self, step: str) -> None:
        self._notify("step", step)


def _workspace_for(record: Evaluation, host: Host) -> Workspace:
    """Keeps out of the evaluation's usual workspace if a person has worked there."""
    usual = workspace_of(record, host.sandboxes.project, host.execute)
    if handed_root(usual.folder):
        return workspace_of(record, host.sandboxes.project, host.execute, aside=True)
    return usual
