"""result.json: one evaluation. The defaults describe a result that the original stored."""

from typing import Any, Literal, Self

from zelda.config.models import Backend
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.git import Entry
from zelda.records.files import Record
from zelda.records.transcript import Ending, Loaded

Status = Literal["pending", "in_progress", "done", "error", "cancelled"]
Outcome = Literal["passed", "failed", "ungraded"]
WORKING_TREE = "working-tree"
WITHOUT = "without:"


class Failure(Record):
    code: str
    message: str
    user_message: str

    @classmethod
    def of(cls, error: ZeldaError) -> Self:
        return cls.model_validate(error.as_json())

    def as_error(self) -> ZeldaError:
        return ZeldaError(Code(self.code), self.message, self.user_message)


class Measurement(Record):
    metric: str
    score: float | None
    """None when the metric could not be measured; `reasoning` then says why."""
    passed: bool | None = None
    """Set by the two metrics that decide the outcome, where they could."""
    details: dict[str, Any] = {}
    reasoning: str = ""


class PieceUse(Record):
    """What the transcript shows of one piece of the set-up."""

    kind: str
    tokens: int
    loaded: bool
    uses: int | None = None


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
    suite: dict[str, Any]
    """The resolved suite. Plain data, so that no later rule for suites can refuse a result."""
    snapshot: str
    """The git tree of the whole repository at the launch, in the project's snapshot store."""
    workspace_tree: str
    """The git tree that the agent was given."""
    code: str | None = None
    """A hash of that tree without its set-up: equal where only the set-up differs."""
    hidden_tests: dict[str, Entry | None] = {}
    """Their blobs in the snapshot store. None for a file that the solution removes."""
    repository_name: str
    project_folder: str
    """Where the project lies in the repository; empty at its root."""
    setup_paths: list[str] = []
    """`setupPaths`, relative to the repository."""
    commit: str | None = None
    branch: str | None = None
    dirty: bool | None = None
    pieces: dict[str, str] = {}
    """The SHA-256 of each piece of the set-up."""
    loaded: Loaded | None = None
    models: list[str] = []
    judge_models: list[str] = []
    claude_code_version: str | None = None
    zelda_version: str

    def resolved_suite(self) -> ResolvedSuite:
        return ResolvedSuite.model_validate(self.suite)


class Evaluation(Record):
    format_version: Literal[0, 1] = 0
    id: str
    timestamp: str
    test_suite: SuiteSummary
    run_id: str | None = None
    """The run whose worker had it last. Others may refer to it too."""
    variant: str = WORKING_TREE
    trial: int = 1
    batch: int = 1
    """1 for the trials planned at the launch, and one more each time that trials are added."""
    status: Status = "done"
    outcome: Outcome | None = None
    ending: Ending | None = None
    error: Failure | None = None
    skipped: str | None = None
    """Why it was cancelled without anyone asking."""
    regrading: bool = False
    """Its earlier grades are in result.previous.json, and come back if this grading fails."""
    regrading_error: Failure | None = None
    scripted: bool = False
    metrics: dict[str, Measurement] = {}
    usage: dict[str, PieceUse] = {}
    left_out: list[str] = []
    """What the agent made in ignored paths, which the patch lacks."""
    requested_backend: Backend | None = None
    execution_backend: Backend | None = None
    worker: str | None = None
    """The cluster's worker that had it last."""
    workspace_path: str | None = None
    started_at: str | None = None
    cost_usd: float = 0
    """The agent's and the judge's, over every attempt."""
    session_cost_usd: float = 0
    """The part that is for the stored transcript."""
    judge_cost_usd: float = 0
    duration_ms: int = 0
    turn_count: int | None = None
    event_count: int = 0
    provenance: Provenance | None = None

    @property
    def suite(self) -> str:
        return self.test_suite.name

    @property
    def unfinished(self) -> bool:
        return self.status in ("pending", "in_progress")

    @property
    def verdict(self) -> str:
        """The outcome where there is one, else the status."""
        return self.outcome or self.status

    def details(self, metric: str) -> dict[str, Any]:
        return self.metrics[metric].details if metric in self.metrics else {}

    @property
    def missing_program(self) -> str | None:
        """Said of a check that failed as the shell fails when it cannot start a program."""
        checks = self.details("functionalCorrectness")
        for name in ("build", "test"):
            if (code := checks.get(f"{name}ExitCode")) in (126, 127):
                return (
                    f"{name}Command exited with {code}: the sandbox may lack a program. "
                    f"`zelda verify {self.suite}` shows whether the checks can pass."
                )
        return None

    def as_it_ran(self) -> ResolvedSuite:
        """Its suite, held to the backend that it had: work from a container stays in one."""
        assert self.provenance
        held = {"backend": self.execution_backend, "requireContainer": True}
        stored = self.provenance.suite
        return ResolvedSuite.model_validate(stored | {"execution": stored["execution"] | held})

    def failed_with(self, error: ZeldaError) -> Self:
        return self.with_(status="error", outcome=None, error=Failure.of(error))
