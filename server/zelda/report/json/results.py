"""The JSON of evaluations, runs and comparisons."""

from typing import Any, Self

from pydantic import Field, GetJsonSchemaHandler
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from zelda.config.models import Backend
from zelda.experiment.advice import Advice
from zelda.experiment.comparison import Change, Comparison, PassRateVerdict
from zelda.experiment.coverage import PieceCoverage
from zelda.experiment.differences import other_differences, piece_differences
from zelda.experiment.measure import Measure, Verdict
from zelda.experiment.tally import Tally
from zelda.records.actions import Adherence
from zelda.records.evaluation import Evaluation, Outcome, Status
from zelda.records.procedure import MeasureName
from zelda.report.json.base import ErrorJson, Number, PublicJson
from zelda.report.json.trim import TrimJson
from zelda.runs.status import Run, RunStatus


class HookFailureJson(PublicJson):
    """A hook could not do its job, and the agent carried on without it."""

    hook: str = Field(description="The event, with what set it off, as in `PreToolUse:Bash`.")
    cause: str = Field(description="Its exit code and last line, or that it ran out of time.")
    times: int = Field(description="How often it failed in this way.")


class ExpectationJson(PublicJson):
    name: str = Field(description="The expectation's name.")
    result: Adherence = Field(description="Whether the agent followed it.")
    evidence: str = Field(description="The command or line that shows it. It may be empty.")


class EvaluationJson(PublicJson):
    """An evaluation is one trial of one suite with one variant."""

    id: str = Field(description="The evaluation's id.")
    timestamp: str = Field(
        description="When it was made, in ISO 8601. Empty if it has no stored record."
    )
    suite: str = Field(description="The suite's name.")
    variant: str = Field(description="What was tested, such as `working-tree`.")
    trial: int = Field(description="Which trial of this suite and variant it is, from 1.")
    status: Status = Field(description="How far it got.")
    outcome: Outcome | None = Field(description="Its grade, once it has one.")
    requested_backend: Backend | None = Field(description="The backend that was asked for.")
    execution_backend: Backend | None = Field(description="The backend that it ran on.")
    scores: dict[str, Number | None] = Field(
        description="Each metric's score, or null where it could not be measured."
    )
    cost_usd: Number = Field(description="What the agent and the judge cost, in US dollars.")
    cost_unknown: bool = Field(
        description="Whether a model without a known price answered. `costUsd` then lacks its part."
    )
    scripted: bool = Field(description="Whether a script stood in for the model.")
    error: ErrorJson | None = Field(description="What went wrong, if the status is `error`.")
    flags: list[str] = Field(description="Sentences that cast doubt on a pass.")
    hook_failures: list[HookFailureJson] = Field(description="The set-up's hooks that failed.")
    expectations: list[ExpectationJson] = Field(
        description="The suite's own expectations, and then the project's."
    )
    secrets_in_work: list[str] = Field(
        description="The variables whose credentials the agent wrote into its changes. They are "
        "blanked there, so `apply` and `rescore` refuse the evaluation."
    )

    @classmethod
    def of(cls, evaluation: Evaluation) -> Self:
        return cls(
            id=evaluation.id,
            timestamp=evaluation.timestamp,
            suite=evaluation.suite,
            variant=evaluation.variant.name,
            trial=evaluation.trial,
            status=evaluation.status,
            outcome=evaluation.outcome,
            requested_backend=evaluation.requested_backend,
            execution_backend=evaluation.execution_backend,
            scores={name: metric.score for name, metric in evaluation.metrics.by_name().items()},
            cost_usd=evaluation.cost_usd,
            cost_unknown=evaluation.cost_unknown,
            scripted=evaluation.scripted,
            flags=evaluation.flags,
            expectations=[
                ExpectationJson(name=one.name, result=one.result, evidence=one.evidence)
                for one in evaluation.expectations
            ],
            hook_failures=[
                HookFailureJson.model_validate(one.as_json()) for one in evaluation.hook_failures
            ],
            secrets_in_work=evaluation.secrets_in_work,
            error=ErrorJson.model_validate(evaluation.error.as_json())
            if evaluation.error
            else None,
        )


class WholeEvaluationJson(PublicJson):
    """One object holds the keys of an evaluation and all those of its result.json."""

    stored: Evaluation
    summary: EvaluationJson

    @classmethod
    def of(cls, evaluation: Evaluation) -> Self:
        return cls(stored=evaluation, summary=EvaluationJson.of(evaluation))

    def as_json(self) -> dict[str, Any]:
        return self.stored.as_json() | self.summary.as_json()

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        schema = handler.resolve_ref_schema(handler(core_schema))
        del schema["required"]
        schema["allOf"] = list(schema.pop("properties").values())
        return schema


class FailingCriterionJson(PublicJson):
    """The judge failed this criterion at least once."""

    criterion: str = Field(description="The criterion's text.")
    failed: int = Field(description="In how many trials it failed.")


class TallyJson(PublicJson):
    """A tally says how one suite fared with one variant."""

    suite: str = Field(description="The suite's name.")
    variant: str = Field(description="What was tested.")
    passed: int = Field(description="The trials that passed.")
    n: int = Field(description="The trials that passed or failed.")
    interval: tuple[Number, Number] | None = Field(
        description="The pass rate's 95% interval, in shares of 1."
    )
    pass_pow_k: dict[str, Number | None] = Field(
        description="The chance that k trials all pass, for k from 1 to 3."
    )
    ungraded: int = Field(description="The trials that could not be graded.")
    errors: int = Field(description="The trials that ended in an error.")
    flagged: int = Field(description="The passes that a flag casts doubt on.")
    cost_usd: Number = Field(description="What all the trials cost, in US dollars.")
    duration_ms: int = Field(description="The sum of the trials' durations.")
    failing_criteria: list[FailingCriterionJson] = Field(
        description="The criteria that failed, the most frequent first."
    )

    @classmethod
    def of(cls, tally: Tally) -> Self:
        return cls(
            suite=tally.suite,
            variant=tally.variant.name,
            passed=tally.passed,
            n=tally.n,
            interval=tally.interval,
            pass_pow_k={str(k): tally.all_pass(k) for k in (1, 2, 3)},
            ungraded=tally.count("ungraded"),
            errors=tally.count("error"),
            flagged=tally.flagged,
            cost_usd=tally.cost_usd,
            duration_ms=tally.duration_ms,
            failing_criteria=[
                FailingCriterionJson(criterion=text, failed=n) for text, n in tally.failing_criteria
            ],
        )


class ChangeJson(PublicJson):
    """A change says how far a mean moved from the baseline to the variant."""

    difference: Number = Field(description="The variant's mean minus the baseline's.")
    interval: tuple[Number, Number] | None = Field(description="The difference's 95% interval.")

    @classmethod
    def of(cls, change: Change) -> Self:
        return cls(difference=change.difference, interval=change.interval)


class CriterionChangeJson(PublicJson):
    """This says how far one criterion's pass rate moved."""

    criterion: str = Field(description="The criterion's text.")
    difference: Number = Field(
        description="The variant's rate minus the baseline's, as a share of 1."
    )
    interval: tuple[Number, Number] | None = Field(description="The difference's 95% interval.")

    @classmethod
    def of(cls, change: Change) -> Self:
        return cls(criterion=change.what, difference=change.difference, interval=change.interval)


class MeasureJson(PublicJson):
    """A measure is something that the variant and its baseline are compared on."""

    measure: MeasureName = Field(description="`passRate`, `time`, `cost` or `expect:<name>`.")
    estimate: Number | None = Field(
        description="For a rate the difference, as a share of 1. For `time` and `cost` the "
        "variant divided by the baseline, in tokens where a price is unknown. Null if it could not "
        "be measured."
    )
    interval: tuple[Number, Number] | None = Field(
        description="The estimate's 95% interval, widened where it would contradict the verdict."
    )
    verdict: Verdict = Field(description="The verdict on the variant against its baseline.")

    @classmethod
    def of(cls, found: Measure) -> Self:
        return cls(
            measure=found.name,
            estimate=found.estimate,
            interval=found.interval,
            verdict=found.verdict,
        )


class ComparisonJson(PublicJson):
    """A comparison holds a variant against its baseline, on the suites that both ran."""

    variant: str = Field(description="What was tested.")
    baseline: str = Field(description="What it was held against.")
    passed: int = Field(description="The variant's trials that passed.")
    n: int = Field(description="The variant's trials that passed or failed.")
    baseline_passed: int = Field(description="The baseline's trials that passed.")
    baseline_n: int = Field(description="The baseline's trials that passed or failed.")
    errors: int = Field(description="The trials of both sides that ended in an error.")
    ungraded: int = Field(description="The trials of both sides that could not be graded.")
    baseline_errors: int = Field(description="Of those errors, the baseline's.")
    baseline_ungraded: int = Field(description="Of those ungraded trials, the baseline's.")
    flagged: int = Field(description="The variant's passes that a flag casts doubt on.")
    baseline_flagged: int = Field(description="The baseline's passes that a flag casts doubt on.")
    difference: Number | None = Field(
        description="The variant's pass rate minus the baseline's, as a share of 1."
    )
    interval: tuple[Number, Number] | None = Field(description="The difference's 95% interval.")
    p: Number = Field(description="The p-value of the difference.")
    alpha: Number = Field(description="The level that the p-value must reach for a verdict.")
    verdict: PassRateVerdict = Field(description="The verdict on the variant's pass rate.")
    measures: list[MeasureJson] = Field(description="The verdict on each measure.")
    advice: Advice = Field(
        description="What to do, given all verdicts. In an ablation it is about the piece."
    )
    stopped_early: bool = Field(description="Whether the run ended before its planned size.")
    piece: str | None = Field(
        default=None, description="Only in an ablation: the piece that the variant lacks."
    )
    effect: str | None = Field(
        default=None, description="Only in an ablation: what the piece does, such as `helps`."
    )
    tokens: int | None = Field(
        default=None, description="Only in an ablation: the piece's tokens, if they are known."
    )
    cost_usd: ChangeJson | None = Field(
        description="The change in the agent's cost for a trial, in US dollars."
    )
    turns: ChangeJson | None = Field(description="The change in a trial's number of turns.")
    criteria: list[CriterionChangeJson] = Field(description="The change for each criterion.")
    moved_suites: list[str] = Field(
        description="The suites whose pass rates differ between the sides."
    )
    pieces: dict[str, str] | None = Field(
        description="Each piece that is `added`, `removed` or `changed`. Null if unknown."
    )
    warnings: list[str] = Field(description="Other differences that could explain the result.")

    @classmethod
    def of(cls, comparison: Comparison) -> Self:
        total, change = comparison.total, comparison.change
        cost, turns = comparison.cost, comparison.turns
        ablation: dict[str, Any] = {}
        if comparison.piece:
            ablation = {
                "piece": comparison.piece,
                "effect": comparison.effect,
                "tokens": comparison.tokens,
            }
        return cls(
            variant=comparison.variant.name,
            baseline=comparison.baseline.name,
            passed=total.passed,
            n=total.n,
            baseline_passed=total.baseline_passed,
            baseline_n=total.baseline_n,
            errors=sum(comparison.count("error")),
            ungraded=sum(comparison.count("ungraded")),
            baseline_errors=comparison.count("error")[1],
            baseline_ungraded=comparison.count("ungraded")[1],
            flagged=comparison.flagged,
            baseline_flagged=comparison.baseline_flagged,
            difference=change.difference if change else None,
            interval=change.interval if change else None,
            p=comparison.p,
            alpha=comparison.alpha,
            verdict=comparison.verdict,
            measures=[MeasureJson.of(one) for one in comparison.measures],
            advice=comparison.advice,
            stopped_early=comparison.stopped_early,
            cost_usd=ChangeJson.of(cost) if cost else None,
            turns=ChangeJson.of(turns) if turns else None,
            criteria=[CriterionChangeJson.of(one) for one in comparison.criteria],
            moved_suites=[ours.suite for ours, _ in comparison.moved],
            pieces=comparison.piece_differences,
            warnings=comparison.other_differences,
            **ablation,
        )


class JudgeOpinionJson(PublicJson):
    """The judge gave its opinion on whether the agent followed a piece."""

    evaluations: int = Field(description="The evaluations in which the piece was judged.")
    followed: int = Field(description="Those in which the agent followed it.")
    broken: int = Field(description="Those in which the agent went against it.")
    missed: int = Field(description="Those in which the agent should have used it and did not.")


class CoverageJson(PublicJson):
    """Coverage says how far a run exercised one piece of the set-up."""

    piece: str = Field(description="The piece's id.")
    kind: str = Field(description="What it is, such as `section` or `skill`.")
    tokens: int = Field(
        description="An estimate of what it adds to every session, or 0 if unknown."
    )
    evaluations: int = Field(description="The evaluations whose set-up had it.")
    loaded: int = Field(description="The evaluations that loaded it.")
    used: int | None = Field(
        description="The evaluations that called it. Null for sections and rules."
    )
    untouched: bool = Field(
        description="Whether it was never called or, if it cannot be, never loaded."
    )
    judge: JudgeOpinionJson | None = Field(description="The judge's opinion, if it gave one.")

    @classmethod
    def of(cls, piece: PieceCoverage) -> Self:
        opinion = JudgeOpinionJson(
            evaluations=piece.judged,
            followed=piece.followed,
            broken=piece.broken,
            missed=piece.missed,
        )
        return cls(
            piece=piece.piece,
            kind=piece.kind,
            tokens=piece.tokens,
            evaluations=piece.evaluations,
            loaded=piece.loaded,
            used=piece.used,
            untouched=piece.untouched,
            judge=opinion if piece.judged else None,
        )


class RunSummaryJson(PublicJson):
    """This describes a run without its evaluations."""

    id: str = Field(description="The run's id.")
    status: RunStatus = Field(description="How far it got.")
    reason: str | None = Field(description="Why some evaluations were skipped.")
    created_at: str = Field(description="When it was made.")
    phase: str | None = Field(description="The label that `--phase` gave it.")
    summary: str | None = Field(description="The text that `--summary` gave it.")
    scripted: bool = Field(description="Whether a script stood in for the model.")
    cost_usd: Number = Field(description="What its evaluations cost, in US dollars.")
    duration_ms: int = Field(description="The sum of its evaluations' durations.")
    event_count: int = Field(description="The number of its evaluations' events.")

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls(
            id=run.id,
            status=run.status,
            reason=run.reason,
            created_at=run.file.created_at,
            phase=run.file.phase,
            summary=run.file.summary,
            scripted=run.scripted,
            cost_usd=run.cost_usd,
            duration_ms=run.duration_ms,
            event_count=run.event_count,
        )


class RunJson(RunSummaryJson):
    """A run is a named group of evaluations, with what they show."""

    evaluations: list[EvaluationJson] = Field(description="Its evaluations.")
    planned_evaluation_count: int = Field(
        description="The most evaluations that it could have had, had it not stopped early."
    )
    suites: list[TallyJson] = Field(description="One row for each suite and variant.")
    comparisons: list[ComparisonJson] = Field(
        description="One row for each pair of variants that it compares."
    )
    coverage: list[CoverageJson] = Field(description="One row for each piece of the set-up.")
    trim: TrimJson | None = Field(default=None, description="Only a trim has this: its answer.")

    @classmethod
    def of(cls, run: Run) -> Self:
        trim = {"trim": TrimJson.of(run.trim, run.trim_plan)} if run.trim and run.trim_plan else {}
        return cls(
            **dict(RunSummaryJson.of(run)) | trim,
            evaluations=[EvaluationJson.of(evaluation) for evaluation in run.evaluations],
            planned_evaluation_count=run.planned_count,
            suites=[TallyJson.of(tally) for tally in run.tallies],
            comparisons=[ComparisonJson.of(comparison) for comparison in run.comparisons],
            coverage=[CoverageJson.of(piece) for piece in run.coverage],
        )


class ListJson(PublicJson):
    """`zelda list` prints the stored results, newest first."""

    evaluations: list[EvaluationJson] = Field(description="The evaluations.")
    runs: list[RunSummaryJson] = Field(description="The runs.")
    damaged: list[ErrorJson] = Field(description="One error for each result that cannot be read.")


class RunPairJson(PublicJson):
    """`zelda compare` prints this for two runs."""

    comparisons: list[ComparisonJson] = Field(description="One comparison, of B against A.")


class ScorePairJson(PublicJson):
    """This holds one metric's scores in two evaluations."""

    metric: str = Field(description="The metric's name.")
    a: Number | None = Field(description="The score of A.")
    b: Number | None = Field(description="The score of B.")
    difference: Number | None = Field(description="B minus A, if both have a score.")

    @classmethod
    def of(cls, metric: str, a: Evaluation, b: Evaluation) -> Self:
        first, second = (
            one.score if (one := e.metrics.by_name().get(metric)) else None for e in (a, b)
        )
        difference = None if first is None or second is None else round(second - first, 1)
        return cls(metric=metric, a=first, b=second, difference=difference)


class RulingPairJson(PublicJson):
    """This holds the judge's rulings on one criterion in two evaluations."""

    criterion: str = Field(description="The criterion's text.")
    a: str | None = Field(description="`pass`, `fail` or `unknown` in A. Null if A has no ruling.")
    b: str | None = Field(description="The same in B.")


class EvaluationPairJson(PublicJson):
    """`zelda compare` prints this for two evaluations."""

    a: EvaluationJson = Field(description="The first evaluation.")
    b: EvaluationJson = Field(description="The second evaluation.")
    metrics: list[ScorePairJson] = Field(description="Each metric that either has.")
    criteria: list[RulingPairJson] = Field(description="Each criterion that either has.")
    pieces: dict[str, str] | None = Field(
        description="Each piece that is `added`, `removed` or `changed`. Null if unknown."
    )
    warnings: list[str] = Field(description="Other differences that could explain the result.")

    @classmethod
    def of(cls, a: Evaluation, b: Evaluation) -> Self:
        first, second = ({one.criterion: one.answer for one in e.metrics.rulings} for e in (a, b))
        return cls(
            a=EvaluationJson.of(a),
            b=EvaluationJson.of(b),
            metrics=[
                ScorePairJson.of(name, a, b) for name in a.metrics.by_name() | b.metrics.by_name()
            ],
            criteria=[
                RulingPairJson(criterion=text, a=first.get(text), b=second.get(text))
                for text in first | second
            ],
            pieces=piece_differences(a, b),
            warnings=other_differences([a], [b]),
        )


class PlannedTrialsJson(PublicJson):
    """A run would make these trials of one suite with one variant."""

    suite: str = Field(description="The suite's name.")
    variant: str = Field(description="What would be tested.")
    backend: str = Field(description="Where the trials would run.")
    trials: int = Field(description="How many there would be.")


class UnchangedJson(PublicJson):
    """`run --if-changed` prints this when the set-ups are the same and nothing was run."""

    unchanged: bool = Field(description="Always true.")
    reason: str = Field(description="Why nothing was run.")
    evaluations: list[EvaluationJson] = Field(description="Always empty.")
    comparisons: list[ComparisonJson] = Field(description="Always empty.")


class DryRunJson(PublicJson):
    """`--dry-run` prints the plan of a run and its likely cost."""

    dry_run: bool = Field(description="Always true.")
    evaluation_count: int = Field(description="How many evaluations would run.")
    suites: list[PlannedTrialsJson] = Field(description="One row for each suite and variant.")
    jobs: int = Field(description="How many would run at a time.")
    key_source: str = Field(description="Where the key comes from.")
    budget_usd: Number | None = Field(description="The budget, in US dollars.")
    expected_cost_usd: Number | None = Field(
        description="The likely cost, if earlier results show it."
    )
    expected_duration_ms: int | None = Field(
        description="The likely duration, if earlier results show it."
    )
    cost_range_usd: list[Number] | None = Field(
        description="Without earlier results, a low and a high cost by list prices, if known."
    )
