"""The JSON of the commands that print no stored results."""

import os
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field

from zelda.config.models import Backend
from zelda.experiment.agreement import Agreement
from zelda.grading.checks.sorted_tests import SortedTests
from zelda.grading.checks.verification import CheckResult, Verification, VerificationStatus
from zelda.records.judge_checks import KnownWork
from zelda.report.history import HistoryResult
from zelda.report.json.base import ErrorJson, PublicJson
from zelda.yamldoc.finding import Severity, dotted

# Each command would otherwise wait for the imports of all the others.
if TYPE_CHECKING:
    from zelda.language.findings.collect import FileFinding
    from zelda.report.terminal.diagnosis import Diagnosis
    from zelda.report.terminal.preview import Preview


class FindingJson(PublicJson):
    """A finding is a problem at one place in a file."""

    file: str = Field(description="The file, relative to the current folder.")
    line: int = Field(description="The line, from 1.")
    column: int = Field(description="The column, from 1, in characters.")
    severity: Severity = Field(description="Only an error makes the check fail.")
    code: str = Field(description="The kind of problem.")
    path: str = Field(description="The dotted path of the key that it is about.")
    message: str = Field(description="What is wrong.")
    user_message: str = Field(description="What to do about it.")

    @classmethod
    def of(cls, found: "FileFinding", file: str) -> Self:
        return cls(
            file=file,
            line=found.line,
            column=found.column,
            severity=found.severity,
            code=found.finding.code.value,
            path=dotted(found.finding.path),
            message=found.finding.message,
            user_message=found.finding.remedy,
        )


class CheckJson(PublicJson):
    """`zelda check` prints what it found."""

    findings: list[FindingJson] = Field(description="The findings of all files.")


class WrittenFileJson(PublicJson):
    """`zelda init` wrote or kept this file."""

    file: str = Field(description="The file, relative to the current folder.")
    action: str = Field(description="`Created`, `Replaced`, `Updated` or `Kept`.")


class InitJson(PublicJson):
    """`zelda init` prints what it did."""

    files: list[WrittenFileJson] = Field(description="The project's files.")


class NewSuiteJson(PublicJson):
    """`zelda new` prints the suite that it wrote."""

    suite: str = Field(description="The suite's name.")
    file: str = Field(description="Its file, relative to the current folder.")
    warnings: list[ErrorJson] = Field(description="What to look at before running it.")


class SortedTestsJson(PublicJson):
    """These are the ids of a suite's tests, by how each ended before the solution and with it."""

    fail_to_pass: list[str] = Field(description="Those that pass only with the solution.")
    pass_to_pass: list[str] = Field(description="Those that pass both times.")
    failing: list[str] = Field(description="Those that fail with the solution, and are left out.")
    flaky: list[str] = Field(description="Those that end differently on the same code.")

    @classmethod
    def of(cls, tests: SortedTests | None) -> Self | None:
        return cls(**vars(tests)) if tests else None


class HistorySuiteJson(NewSuiteJson):
    """This suite was drafted from a commit, and verified."""

    commit: str = Field(description="The commit that is its solution.")
    is_new: bool = Field(description="False if an earlier search wrote it.")
    tests: SortedTestsJson | None = Field(description="Its tests, if it is new and they are named.")


class RejectedCommitJson(PublicJson):
    """This commit gave no suite that holds."""

    commit: str = Field(description="The commit's id.")
    subject: str = Field(description="The first line of its message.")
    reason: str = Field(description="Why it was rejected.")
    output: str = Field(description="The end of the output that explains it.")


class HistoryJson(PublicJson):
    """`zelda new --from-history` prints the suites that it has, and the commits it rejected."""

    suites: list[HistorySuiteJson] = Field(description="Those of earlier searches come first.")
    rejected: list[RejectedCommitJson] = Field(description="Those that this search rejected.")

    @classmethod
    def of(cls, result: HistoryResult) -> Self:
        suites = [
            HistorySuiteJson(
                suite=one.name,
                file=os.path.relpath(one.file),
                warnings=[ErrorJson.of(warning) for warning in one.warnings],
                commit=one.commit,
                is_new=one.is_new,
                tests=SortedTestsJson.of(one.tests),
            )
            for one in result.suites
        ]
        rejected = [RejectedCommitJson(**vars(one)) for one in result.rejected]
        return cls(suites=suites, rejected=rejected)


class SuggestedCommitJson(PublicJson):
    """This commit could become a suite."""

    commit: str = Field(description="The commit's id.")
    date: str = Field(description="Its date.")
    subject: str = Field(description="The first line of its message.")
    lines: int = Field(description="The lines of code that it adds and removes, without tests.")
    tests: list[str] = Field(description="The test files that it changes.")


class SuggestionsJson(PublicJson):
    """`zelda new --suggest` prints commits that would make good suites."""

    commits: list[SuggestedCommitJson] = Field(description="The most promising first.")


class CheckAttemptJson(PublicJson):
    """A suite's checks were tried once, in a fresh workspace."""

    result: CheckResult = Field(description="How the checks ended.")
    reason: str = Field(description="Why they ended so.")
    output: str = Field(description="The end of what the deciding check printed.")


class VerificationJson(PublicJson):
    """A verification says whether a suite's checks tell a solution from none."""

    suite: str = Field(description="The suite's name.")
    backend: str = Field(description="Where the checks ran.")
    status: VerificationStatus = Field(description="What the trials show.")
    reason: str = Field(description="The status in words.")
    before: list[CheckAttemptJson] = Field(description="The trials without the solution.")
    after: list[CheckAttemptJson] = Field(description="The trials with the solution.")
    error: ErrorJson | None = Field(description="What went wrong, if the status is `error`.")
    warnings: list[ErrorJson] = Field(description="What makes the prompt unfair, if anything.")
    tests: SortedTestsJson | None = Field(
        description="The tests, given hidden tests, a solution and a runner that names them."
    )

    @classmethod
    def of(cls, found: Verification) -> Self:
        return cls(
            suite=found.suite,
            backend=found.backend,
            status=found.status,
            reason=found.reason,
            before=[CheckAttemptJson(**vars(attempt)) for attempt in found.before],
            after=[CheckAttemptJson(**vars(attempt)) for attempt in found.after],
            error=ErrorJson.of(found.error) if found.error else None,
            warnings=[ErrorJson.of(warning) for warning in found.warnings],
            tests=SortedTestsJson.of(found.tests),
        )


class VerifyJson(PublicJson):
    """`zelda verify` prints what it found."""

    suites: list[VerificationJson] = Field(description="One row for each suite.")


class JudgeCheckJson(PublicJson):
    """This holds the judge's answers on one piece of work whose truth is known."""

    suite: str = Field(description="The suite's name.")
    work: KnownWork | Literal["person"] = Field(description="What the judge was shown.")
    should_pass: bool = Field(description="The truth.")
    answers: dict[str, str] = Field(description="The judge's answer on each criterion.")
    agrees: bool = Field(description="Whether those answers come to the truth.")


class UnclearCriterionJson(PublicJson):
    """By this criterion the judge cannot tell good work from bad."""

    suite: str = Field(description="The suite's name.")
    criterion: str = Field(description="The criterion's text.")
    reason: str = Field(description="How that showed.")


class VerifyJudgeJson(PublicJson):
    """`zelda verify --judge` prints how often the judge was right."""

    cases: list[JudgeCheckJson] = Field(description="The known cases of the chosen suites.")
    agreed: int = Field(description="In this many, the judge was right.")
    interval: list[float] = Field(description="The 95% interval of that share.")
    false_passes: int = Field(description="It passed this many pieces of bad work.")
    unclear: list[UnclearCriterionJson] = Field(description="The criteria that it cannot tell.")
    scripted: bool = Field(description="Whether a script stood in for the judge.")
    cost_usd: float = Field(description="What asking it cost.")
    cost_unknown: bool = Field(description="Whether its model has no known price.")

    @classmethod
    def of(
        cls, agreement: Agreement, cost_usd: float, *, cost_unknown: bool, scripted: bool
    ) -> Self:
        return cls(
            cases=[
                JudgeCheckJson(
                    suite=one.suite,
                    work=one.work,
                    should_pass=one.should_pass,
                    answers=one.answers,
                    agrees=one.agrees,
                )
                for one in agreement.checks
            ],
            agreed=agreement.agreed,
            interval=list(agreement.interval),
            false_passes=agreement.false_passes,
            unclear=[UnclearCriterionJson(**vars(one)) for one in agreement.unclear],
            scripted=scripted,
            cost_usd=cost_usd,
            cost_unknown=cost_unknown,
        )


class SuiteBackendJson(PublicJson):
    """This says where a suite would run."""

    suite: str = Field(description="The suite's name.")
    backend: Backend = Field(description="The backend that it would get.")


class DoctorJson(PublicJson):
    """`zelda doctor` prints what this machine offers the project."""

    runtime: Literal["docker", "podman"] | None = Field(
        description="The container engine that can be used."
    )
    runtime_version: str | None = Field(description="That engine's version.")
    devcontainer_cli: str | None = Field(description="The path of the devcontainer CLI.")
    agentbox: str | None = Field(description="The path of agentbox.")
    orbstack: bool = Field(description="Whether the engine is OrbStack's.")
    inside_container: bool = Field(description="Whether Zelda itself runs in a container.")
    agent_version: str = Field(description="The version of the agent that the project would get.")
    key_source: str | None = Field(description="Where the key comes from.")
    backend: Backend = Field(description="The backend that the project would get.")
    suites: list[SuiteBackendJson] = Field(description="Where the suites would run.")
    problems: list[ErrorJson] = Field(description="What would keep a run from working.")

    @classmethod
    def of(cls, found: "Diagnosis") -> Self:
        return cls(
            runtime=found.runtime.name,
            runtime_version=found.runtime.version,
            devcontainer_cli=str(found.devcontainer_cli) if found.devcontainer_cli else None,
            agentbox=str(found.agentbox) if found.agentbox else None,
            orbstack=found.orbstack,
            inside_container=found.inside_container,
            agent_version=found.agent_version,
            key_source=found.key,
            backend=found.backend,
            suites=[
                SuiteBackendJson(suite=name, backend=used) for name, used in found.suites.items()
            ],
            problems=[ErrorJson.of(error) for error in found.problems],
        )


class PreviewPieceJson(PublicJson):
    """This says whether one piece of the set-up reached the model."""

    piece: str = Field(description="The piece's id.")
    kind: str = Field(description="What it is, such as `section` or `skill`.")
    bytes: int = Field(description="Its size.")
    tokens: int = Field(description="An estimate of what it adds to a session, or 0 if unknown.")
    loaded: bool = Field(description="Whether the agent loaded it at the start.")
    later: str | None = Field(description="When it is loaded, if not at the start.")
    never: str | None = Field(description="Why it is never loaded, if that is so.")


class PreviewJson(PublicJson):
    """`zelda preview` prints what the agent loads for a suite."""

    suite: str = Field(description="The suite's name.")
    pieces: list[PreviewPieceJson] = Field(description="One row for each piece.")
    problems: list[str] = Field(description="One sentence for each problem.")

    @classmethod
    def of(cls, found: "Preview") -> Self:
        return cls(
            suite=found.suite,
            pieces=[PreviewPieceJson(**vars(row)) for row in found.rows],
            problems=found.problems,
        )


class AppliedFileJson(PublicJson):
    """An evaluation changed this file."""

    path: str = Field(description="The file, relative to the repository.")
    change: Literal["added", "deleted", "modified", "renamed"] = Field(
        description="What happened to it."
    )


class ApplyJson(PublicJson):
    """`zelda apply` prints the changes of an evaluation."""

    id: str = Field(description="The evaluation's id.")
    applied: bool = Field(description="False in a dry run.")
    files: list[AppliedFileJson] = Field(description="The files that it changed.")


class CleanJson(PublicJson):
    """`zelda clean` prints what it did."""

    removed: list[str] = Field(description="The workspaces and containers that are gone.")
    spared: list[str] = Field(description="Those that stay, each with its reason.")
    freed_bytes: int = Field(description="The size of the snapshots that were dropped.")


class ReportJson(PublicJson):
    """`zelda report` prints where it wrote the page."""

    file: str = Field(description="The path of the HTML file.")
