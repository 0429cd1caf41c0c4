"""Models one evaluation, as result.json holds it.

The defaults describe a result stored by the original, the TypeScript command that Zelda replaces.
The file is flat, but it has three parts: what is to be evaluated, where it stands in its run, and
what came of it. An evaluation moves from one state to the next only through the methods here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import Field

from zelda.config.models import Backend
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.git import Entry
from zelda.records.actions import Adherence
from zelda.records.files import FORMAT_VERSION, Record, timestamp
from zelda.records.measurements import JudgeAnswer, Measurements
from zelda.records.procedure import Procedure
from zelda.records.transcript import Ending, HookFailure, Loaded, PatchSeal, Transcript
from zelda.records.trim import TrimTrial
from zelda.records.variant import WORKING_TREE, Variant

Status = Literal["pending", "in_progress", "done", "error", "cancelled"]
Outcome = Literal["passed", "failed", "ungraded"]


class Failure(Record):
    code: str
    message: str
    user_message: str

    @classmethod
    def of(cls, error: ZeldaError) -> Self:
        return cls(code=error.code.value, message=error.message, user_message=error.user_message)

    def as_error(self) -> ZeldaError:
        return ZeldaError(Code(self.code), self.message, self.user_message)


class PieceUse(Record):
    """Holds what the transcript shows of one piece of the set-up."""

    kind: str
    tokens: int
    loaded: bool
    uses: int | None = None


class ExpectationResult(Record):
    name: str
    result: Adherence
    evidence: str = ""
    """This is the command or the line that shows it."""


class SuiteSummary(Record):
    name: str
    prompt: str = ""
    acceptance_criteria: list[str] = []
    execution: dict[str, Any] = {}
    metrics: dict[str, bool] = {}

    @classmethod
    def of(cls, resolved: dict[str, Any]) -> Self:
        return cls.model_validate({"name": resolved["testSuiteName"], **resolved})


class Provenance(Record):
    """Holds what is needed to make the evaluation's workspace again, and to say what ran in it."""

    suite: dict[str, Any]
    """The resolved suite is plain data, so that no later rule for suites can refuse a result."""
    snapshot: str
    """This is the git tree of the whole repository at the launch, kept in the snapshot store."""
    workspace_tree: str
    """This is the git tree that the agent was given."""
    code: str | None = None
    """This is a hash of that tree without its set-up, so a change of set-up leaves it the same."""
    hidden_tests: dict[str, Entry | None] = {}
    """Their blobs are in the snapshot store. None stands for a file that the solution removes."""
    blinding: str | None = None
    """This blob of the snapshot store has the text of all variants, which the judge must not see.

    Without it, the judge is kept only from the evaluation's own set-up.
    """
    solution_tree: str | None = None
    """This is the git tree of the suite's solution, which shows which hidden tests decide."""
    repository_name: str
    project_folder: str
    """This is the project's folder in the repository. It is empty for a project at the root."""
    setup_paths: list[str] = []
    """These are the project's `setupPaths`, relative to the repository."""
    commit: str | None = None
    branch: str | None = None
    dirty: bool | None = None
    pieces: dict[str, str] = {}
    """This holds the SHA-256 of each piece of the set-up."""
    loaded: Loaded | None = None
    models: list[str] = []
    judge_models: list[str] = []
    claude_code_version: str | None = None
    zelda_version: str

    @property
    def agent(self) -> str | None:
        """This is the name of the suite's agent, or None for the default one."""
        name: str | None = self.suite.get("execution", {}).get("agent")
        return name

    def resolved_suite(self) -> ResolvedSuite:
        return ResolvedSuite.model_validate(self.suite)

    def with_suite(self, suite: dict[str, Any]) -> Self:
        return self._with(suite=suite)

    def with_blinding(self, blob: str) -> Self:
        return self._with(blinding=blob)

    def with_solution(self, tree: str) -> Self:
        return self._with(solution_tree=tree)

    def with_setup(self, workspace_tree: str, pieces: Mapping[str, str]) -> Self:
        return self._with(workspace_tree=workspace_tree, pieces=pieces)

    def with_session(self, transcript: Transcript, judge_models: list[str]) -> Self:
        return self._with(
            loaded=transcript.loaded,
            models=transcript.models,
            judge_models=judge_models or self.judge_models,
            claude_code_version=transcript.claude_code_version,
        )


class EvaluationSpec(Record):
    """Says what is to be evaluated: one suite with one variant. All their trials share it."""

    test_suite: SuiteSummary
    variant: Variant = WORKING_TREE
    scripted: bool = False
    requested_backend: Backend | None = None
    execution_backend: Backend | None = None
    provenance: Provenance | None = None
    procedure: Procedure | None = None
    """How it is compared with others. The first release stored none."""
    trim: TrimTrial | None = None

    @staticmethod
    def of(
        origin: Provenance,
        backend: Backend,
        variant: Variant = WORKING_TREE,
        *,
        scripted: bool,
        procedure: Procedure | None = None,
    ) -> "EvaluationSpec":
        return EvaluationSpec(
            test_suite=SuiteSummary.of(origin.suite),
            variant=variant,
            scripted=scripted,
            requested_backend=origin.suite["execution"]["backend"],
            execution_backend=backend,
            provenance=origin,
            procedure=procedure or Procedure(),
        )

    @property
    def suite(self) -> str:
        return self.test_suite.name

    def as_it_ran(self) -> ResolvedSuite:
        """Returns its suite, held to the backend that it had: contained work stays contained."""
        assert self.provenance
        held = {"backend": self.execution_backend, "requireContainer": True}
        stored = self.provenance.suite
        return ResolvedSuite.model_validate(stored | {"execution": stored["execution"] | held})

    def with_suite(self, suite: dict[str, Any]) -> Self:
        """Returns the same task, to be graded as this resolved suite says."""
        assert self.provenance
        origin = self.provenance.with_suite(suite)
        return self._with(test_suite=SuiteSummary.of(suite), provenance=origin)

    def with_blinding(self, blob: str) -> Self:
        assert self.provenance
        return self._with(provenance=self.provenance.with_blinding(blob))

    def with_solution(self, tree: str) -> Self:
        assert self.provenance
        return self._with(provenance=self.provenance.with_solution(tree))

    def in_trim(self, variant: Variant, trial: TrimTrial, origin: Provenance) -> Self:
        return self._with(variant=variant, trim=trial, provenance=origin)

    def new_evaluation(
        self, id: str, run_id: str | None = None, *, trial: int = 1, batch: int = 1
    ) -> "Evaluation":
        return Evaluation(
            **{name: getattr(self, name) for name in EvaluationSpec.model_fields},
            format_version=FORMAT_VERSION,
            id=id,
            timestamp=timestamp(),
            trial=trial,
            batch=batch,
            run_id=run_id,
            status="pending",
        )


class QueueState(Record):
    """Says where an evaluation stands in the run that carries it out."""

    run_id: str | None = None
    """This is the run whose worker had it last. Other runs may refer to it too."""
    status: Status = "done"
    error: Failure | None = None
    skipped: str | None = None
    """This says why it was cancelled, if no person asked for that."""
    regrading: bool = False
    """Its earlier grades are in result.previous.json, and come back if this grading fails."""
    regrading_error: Failure | None = None
    worker: str | None = None
    """This is the cluster's worker that had it last."""
    started_at: str | None = None
    event_count: int = 0

    @property
    def unfinished(self) -> bool:
        return self.status in ("pending", "in_progress")


class Result(Record):
    """Holds what came of an evaluation, and what it cost."""

    outcome: Outcome | None = None
    ending: Ending | None = None
    metrics: Measurements = Field(default_factory=Measurements)
    expectations: list[ExpectationResult] = []
    ended_early: bool = False
    """Zelda cut this probe short, so its time and cost say nothing of the agent."""
    grading: int = 1
    """This numbers the grading that gave these metrics. The others are in `gradings/`."""
    judge_answers: list[JudgeAnswer] = []
    usage: dict[str, PieceUse] = {}
    left_out: list[str] = []
    """The agent made these in ignored paths, so the patch lacks them."""
    hook_failures: list[HookFailure] = []
    patch_seal: PatchSeal | None = None
    workspace_path: str | None = None
    cost_usd: float = 0
    """This is the cost of the agent and the judge, over every attempt."""
    cost_unknown: bool = False
    """A model without a known price answered, so the costs here are only a part of the whole."""
    session_tokens: int | None = None
    """These are all the tokens of the stored transcript, which can stand in for its cost."""
    session_cost_usd: float = 0
    """This is the part of the cost that paid for the stored transcript."""
    session_duration_ms: int | None = None
    """This is the agent's own time in that session, without set-up, retries or grading."""
    judge_cost_usd: float = 0
    duration_ms: int = 0
    turn_count: int | None = None


@dataclass(frozen=True)
class Attempt:
    """Holds what came of one attempt at an evaluation. It adds to the attempts before it."""

    end: Outcome | Failure | Literal["cancelled"]
    transcript: Transcript
    metrics: Measurements
    usage: dict[str, PieceUse]
    left_out: list[str]
    workspace_path: str
    duration_ms: int
    judge_cost_usd: float
    judge_cost_unknown: bool
    judge_models: list[str]
    judge_answers: list[JudgeAnswer]
    expectations: Sequence[ExpectationResult] = ()
    ended_early: bool = False


class _Identity(Record):
    format_version: Literal[0, 1] = 0
    id: str
    timestamp: str
    """This is when it was planned. It is empty in the stand-in for a result that cannot be read."""
    trial: int = 1
    batch: int = 1
    """It is 1 for the trials planned at the launch, and rises whenever trials are added."""


# The fields of the last base come first in the file.
class Evaluation(Result, QueueState, EvaluationSpec, _Identity):
    """Records one trial of one suite with one variant."""

    @property
    def state(self) -> str:
        """Returns the outcome if there is one, and otherwise the status."""
        return self.outcome or self.status

    @property
    def flags(self) -> list[str]:
        """These sentences cast doubt on a pass, such as that the agent weakened a test."""
        return self.metrics.checks.flags

    @property
    def own_expectations(self) -> list[ExpectationResult]:
        """Returns the results that decide the outcome. The project's only inform."""
        suite = self.provenance.suite if self.provenance else {}
        names = {one["name"] for one in suite.get("expect", ())}
        return [one for one in self.expectations if one.name in names]

    @property
    def is_flagged_pass(self) -> bool:
        return self.outcome == "passed" and bool(self.flags)

    @property
    def missing_program(self) -> str | None:
        """Warns of a check that failed as the shell fails when it cannot start a program."""
        checks = self.metrics.checks
        for name, code in (("build", checks.build_exit_code), ("test", checks.test_exit_code)):
            if code in (126, 127):
                return (
                    f"{name}Command exited with {code}: the sandbox may lack a program. "
                    f"`zelda verify {self.suite}` shows whether the checks can pass."
                )
        return None

    @property
    def secrets_in_work(self) -> list[str]:
        """Names the variables whose credentials the agent wrote into its changes."""
        return self.patch_seal.written if self.patch_seal else []

    def renamed(self, id: str) -> Self:
        return self._with(id=id)

    def with_implied(self, result: Result) -> Self:
        """Fills in what a result of the original's implies and does not state."""
        return self._with(**{name: getattr(result, name) for name in result.model_fields_set})

    def queued_in(self, run_id: str) -> Self:
        return self._with(
            run_id=run_id,
            status="pending",
            outcome=None,
            error=None,
            regrading_error=None,
            skipped=None,
            worker=None,
        )

    def to_be_graded_again(self, kept: Measurements, number: int) -> Self:
        return self._with(
            metrics=kept,
            expectations=[],
            grading=number,
            judge_answers=[one for one in self.judge_answers if one.metric in kept.by_name()],
            regrading=self.regrading or self.status == "done",
        )

    def without_session(self) -> Self:
        """Forgets the last session, which a new one is to replace. Its cost stays in the total."""
        return self._with(session_cost_usd=0, session_duration_ms=None, turn_count=None)

    def started(self) -> Self:
        return self._with(status="in_progress", started_at=timestamp())

    def on_worker(self, name: str | None) -> Self:
        return self._with(worker=name)

    def as_logged(self, started_at: str | None, event_count: int) -> Self:
        """Adds what only the writer of the run's events knows."""
        return self._with(started_at=started_at, event_count=event_count)

    def put_back(self) -> Self:
        return self._with(status="pending", error=None)

    def cancelled(self, reason: str | None = None) -> Self:
        return self._with(status="cancelled", skipped=reason)

    def failed_with(self, error: ZeldaError) -> Self:
        return self._with(status="error", outcome=None, error=Failure.of(error))

    def after(self, attempt: Attempt) -> Self:
        """Returns the record after an attempt. Its cost adds to that of the earlier attempts."""
        assert self.provenance
        transcript = attempt.transcript
        session_cost, judge_cost = transcript.metadata.cost_usd, attempt.judge_cost_usd
        totals = transcript.metadata
        is_unknown = self.cost_unknown or totals.cost_unknown or attempt.judge_cost_unknown
        if self.scripted:  # The agent prices scripted tokens like any others, but nobody pays.
            session_cost, judge_cost, is_unknown = 0, 0, False
        record = self._with(
            ending=transcript.ending if transcript.claude_code_version else None,
            metrics=attempt.metrics,
            expectations=list(attempt.expectations),
            ended_early=attempt.ended_early,
            judge_answers=[*self.judge_answers, *attempt.judge_answers],
            usage=attempt.usage,
            left_out=attempt.left_out,
            hook_failures=transcript.hook_failures,
            patch_seal=transcript.patch_seal,
            workspace_path=attempt.workspace_path,
            cost_usd=self.cost_usd - self.session_cost_usd + session_cost + judge_cost,
            cost_unknown=is_unknown,
            session_tokens=totals.input_tokens + totals.output_tokens + totals.cached_tokens
            or None,
            session_cost_usd=session_cost,
            session_duration_ms=transcript.metadata.duration_ms if transcript.messages else None,
            judge_cost_usd=self.judge_cost_usd + judge_cost,
            duration_ms=self.duration_ms + attempt.duration_ms,
            turn_count=transcript.metadata.turn_count if transcript.messages else None,
            provenance=self.provenance.with_session(transcript, attempt.judge_models),
        )
        if isinstance(attempt.end, Failure):
            return record._with(status="error", error=attempt.end)
        if attempt.end == "cancelled":
            return record.cancelled()
        return record._with(status="done", outcome=attempt.end)

    def overruled(self, metrics: Measurements, outcome: Outcome) -> Self:
        return self._with(metrics=metrics, outcome=outcome)

    def regraded(self, earlier: "Evaluation") -> "Evaluation":
        """Ends a second grading. If that failed, the `earlier` grades stand, with its cost."""
        if self.status == "done":
            return self._with(regrading=False)
        return earlier._with(
            run_id=self.run_id,
            cost_usd=self.cost_usd,
            cost_unknown=self.cost_unknown,
            judge_cost_usd=self.judge_cost_usd,
            duration_ms=self.duration_ms,
            regrading=False,
            regrading_error=self.error,
        )
