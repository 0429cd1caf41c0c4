"""Models what each metric found in one evaluation, as result.json holds it.

Every field of the details has a default, because the original stored fewer of them, and a metric
that could not be measured may have none.
"""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

from pydantic import ConfigDict, Field, field_serializer
from pydantic.alias_generators import to_camel

from zelda.records.files import Record


class Details(Record):
    """Keys that this version does not know are kept, and keys that were never set stay absent."""

    model_config = ConfigDict(extra="allow")

    def joined(self, *others: Self) -> Self:
        """Returns these details together with whatever the others have set."""
        return self.model_validate(
            {name: getattr(one, name) for one in (self, *others) for name in one.model_fields_set}
        )


@dataclass(frozen=True)
class CommandResult:
    """Holds how one of a suite's commands ended, and the start and the end of what it printed."""

    command: str
    exit_code: int | None
    timed_out: bool
    output: str

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

    @property
    def ending(self) -> str:
        if self.exit_code is None:
            return "timed out" if self.timed_out else "could not start"
        return f"exited with {self.exit_code}"


class EfficiencyDetails(Details):
    total_tokens: int | None = None
    cost_usd: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    turn_count: int | None = None
    duration_ms: int | float | None = None
    error_count: int | None = None
    tool_call_counts: dict[str, int] = {}


class CountedTests(Details):
    passed: int | None = None
    failed: int = 0
    errors: int = 0
    skipped: int = 0
    total: int | None = None


class CheckDetails(Details):
    """Holds the details of functionalCorrectness. A status is `pass`, `fail` or `skipped`."""

    build_status: str | None = None
    build_command: str | None = None
    build_exit_code: int | None = None
    build_timed_out: bool = False
    build_output: str | None = None
    test_status: str | None = None
    test_command: str | None = None
    test_exit_code: int | None = None
    test_timed_out: bool = False
    test_output: str | None = None
    test_counts: CountedTests | None = None
    deciding_tests: int | None = None
    """This many tests decided a pass with hidden tests. Each was seen to pass."""
    coverage_percent: int | float | None = None
    coverage_threshold: int | float | None = None
    coverage_met: bool | None = None
    flags: list[str] = []

    @property
    def build(self) -> CommandResult | None:
        if self.build_command is None:
            return None
        return CommandResult(
            self.build_command, self.build_exit_code, self.build_timed_out, self.build_output or ""
        )

    @property
    def test(self) -> CommandResult | None:
        if self.test_command is None:
            return None
        return CommandResult(
            self.test_command, self.test_exit_code, self.test_timed_out, self.test_output or ""
        )

    @property
    def commands(self) -> list[CommandResult]:
        return [result for result in (self.build, self.test) if result]


class Ruling(Details):
    """Holds the judge's answer on one criterion."""

    criterion: str = ""
    passed: bool = False
    stated: str | None = Field(default=None, alias="verdict")
    reasoning: str = ""
    quote: str = ""
    judge_verdict: str | None = None
    """Once a person has overruled the judge, this and `judge_reasoning` keep what it said."""
    judge_reasoning: str | None = None

    def overruled(self, answer: str, reason: str) -> "Ruling":
        verdict = self.judge_verdict or self.answer
        reasoning = self.judge_reasoning if self.judge_verdict else self.reasoning
        why = f": {reason.strip().rstrip('.')}" if reason.strip() else ""
        return self.joined(
            Ruling(
                passed=answer == "pass",
                verdict=answer,
                reasoning=f"A person ruled {answer}{why}. The judge said {verdict}: {reasoning}",
                judge_verdict=verdict,
                judge_reasoning=reasoning,
            )
        )

    @property
    def answer(self) -> str:
        """Returns `pass`, `fail` or `unknown`. The original stored only `passed`."""
        return self.stated or ("pass" if self.passed else "fail")


class CriteriaDetails(Details):
    """Holds the details of requirementFulfillment."""

    criteria: list[Ruling] = []
    passed_count: int | None = None
    total_count: int | None = None


class PieceRemark(Details):
    """Holds what the transcript or the judge says of a piece. The original stored no `piece` id."""

    name: str = ""
    piece: str | None = None
    count: int | None = None
    reasoning: str = ""
    compliant: bool | None = None


class ToolUsageDetails(Details):
    used_tools: list[PieceRemark] = []
    missed_tools: list[PieceRemark] = []
    rule_compliance: list[PieceRemark] = []
    available_tool_count: int | None = None


class LinterRun(Details):
    command: str = ""
    exit_code: int | None = None
    timed_out: bool = False
    passed: bool = False
    errors: int = 0
    warnings: int = 0
    output: str = ""

    @property
    def result(self) -> CommandResult:
        return CommandResult(self.command, self.exit_code, self.timed_out, self.output)


class QualityDetails(Details):
    """Holds the details of codeQuality."""

    commands: list[LinterRun] = []
    total_errors: int | None = None
    total_warnings: int | None = None


class FileComplexity(Details):
    file_path: str = ""
    is_new: bool = False
    element_counts: dict[str, int] = {}
    weighted_total: int | float = 0
    loc: int = 0
    density: int | float = 0
    delta: int | float | None = None


class ComplexityDetails(Details):
    files: list[FileComplexity] = []
    threshold: int | float | None = None
    not_measured: list[str] = []
    average_density: int | float | None = None


class JudgeAnswer(Record):
    """Holds one answer of the judge as it came, before Zelda checked it."""

    metric: str
    prompt_version: str
    models: list[str] = []
    answer: Any = None
    """This is the structured answer. It is None where the judge gave none."""
    text: str = ""
    """This is whatever the judge said outside that answer."""


D = TypeVar("D", bound=Details, covariant=True)


class Measurement(Record, Generic[D]):
    metric: str
    score: float | None
    """It is None when the metric could not be measured, and `reasoning` then says why."""
    passed: bool | None = None
    """The two metrics that decide the outcome set this, where they could establish it."""
    details: D = Field(default_factory=dict, validate_default=True)
    reasoning: str = ""

    @field_serializer("details")
    def _only_what_was_set(self, details: Details) -> dict[str, Any]:
        return details.model_dump(mode="json", exclude_unset=True)


def _absent_by_default() -> Any:
    return Field(default=None, exclude_if=lambda measurement: measurement is None)


class Measurements(Record):
    """Holds an evaluation's metrics. One that is switched off, or was never reached, is None."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Measurement[Details]]

    efficiency: Measurement[EfficiencyDetails] | None = _absent_by_default()
    requirement_fulfillment: Measurement[CriteriaDetails] | None = _absent_by_default()
    tool_usage: Measurement[ToolUsageDetails] | None = _absent_by_default()
    functional_correctness: Measurement[CheckDetails] | None = _absent_by_default()
    code_quality: Measurement[QualityDetails] | None = _absent_by_default()
    complexity: Measurement[ComplexityDetails] | None = _absent_by_default()

    @classmethod
    def of(cls, *measurements: Measurement[Details]) -> Self:
        """Files each measurement under its metric. Of two for one metric, the later is kept."""
        return cls.model_validate({one.metric: one for one in measurements})

    def by_name(self) -> dict[str, Measurement[Details]]:
        known = {
            metric: measurement
            for field, metric in _METRIC_OF.items()
            if (measurement := getattr(self, field)) is not None
        }
        return known | self.__pydantic_extra__

    def adding(self, measurement: Measurement[Details]) -> Self:
        return self.of(*self.by_name().values(), measurement)

    def only(self, names: Container[str]) -> Self:
        return self.of(*(one for name, one in self.by_name().items() if name in names))

    @property
    def checks(self) -> CheckDetails:
        measured = self.functional_correctness
        return measured.details if measured else CheckDetails()

    @property
    def rulings(self) -> list[Ruling]:
        measured = self.requirement_fulfillment
        return measured.details.criteria if measured else []

    @property
    def linters(self) -> list[LinterRun]:
        return self.code_quality.details.commands if self.code_quality else []

    @property
    def piece_remarks(self) -> ToolUsageDetails:
        return self.tool_usage.details if self.tool_usage else ToolUsageDetails()


_METRIC_OF = {field: to_camel(field) for field in Measurements.model_fields}
