"""Defines the format of Zelda's files. Schemas, findings, completion and hover derive from it.

A field's `json_schema_extra={"completes": ...}` names what its text refers to, which gives it
completion and go to definition. `schema.Completes` lists the choices. The docstrings of the
sections are shown to users, as the descriptions in the schemas.
"""

from typing import Annotated, Literal, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
)
from pydantic.alias_generators import to_snake

from zelda.config.agents import AGENT_NAMES, DEFAULT_AGENT_NAME, DESCRIPTIONS, AgentName
from zelda.config.expectations import Expectation, Triggers
from zelda.config.section import Section as Section

Backend = Literal["container", "local"]
Effort = Literal["low", "medium", "high", "xhigh", "max"]
TaskSize = Literal["small", "medium", "large", "xl"]
MetricName = Literal[
    "efficiency",
    "requirementFulfillment",
    "toolUsage",
    "functionalCorrectness",
    "codeQuality",
    "complexity",
]

TURNS: dict[TaskSize, int] = {"small": 10, "medium": 25, "large": 50, "xl": 100}

# White space is spelt out because the regex dialects that read the schema disagree about \s.
_HTTP_URL = (
    r"^[ \t\r\n]*[Hh][Tt][Tt][Pp][Ss]?://[^ \t\r\n/?#:][^ \t\r\n/?#]*([/?#][^\r\n]*)?[ \t\r\n]*$"
)
_Url = Annotated[str, Field(pattern=_HTTP_URL), AfterValidator(str.strip)]
_VariableName = Annotated[
    str,
    Field(
        pattern=r"^[A-Za-z_][A-Za-z0-9_]*$",
        json_schema_extra={"patternErrorMessage": "must be the name of a variable"},
    ),
]
_Version = Annotated[
    str,
    Field(
        pattern=r"^[0-9]{1,9}\.[0-9]{1,9}\.[0-9]{1,9}$",
        json_schema_extra={"patternErrorMessage": "must be a whole version, such as 2.1.300"},
    ),
]
_Number = Annotated[float, PlainSerializer(lambda n: int(n) if n == int(n) else n)]

# A section whose lines are all commented out is null to YAML, and means the same as none.
_MAY_BE_EMPTY = BeforeValidator(lambda value: {} if value is None else value)
_Strings = Annotated[list[str], BeforeValidator(lambda value: [] if value is None else value)]


class Execution(Section):
    """Where and how the agent works."""

    agent: AgentName | None = Field(
        default=None,
        description="The coding agent that does the work.",
        examples=[AGENT_NAMES[-1]],
        json_schema_extra={
            "defaultDescription": DEFAULT_AGENT_NAME,
            "enumDescriptions": [DESCRIPTIONS[name] for name in AGENT_NAMES],
        },
    )
    backend: Backend = Field(
        default="container",
        description="Where the agent and the checks execute.",
        examples=["local"],
        json_schema_extra={
            "enumDescriptions": [
                "In a container. Without Docker or Podman, Zelda warns and runs locally.",
                "On this machine, in a throwaway copy of the project, with your permissions.",
            ]
        },
    )
    agentbox_path: str | None = Field(
        default=None,
        description="The agentbox executable, relative to the project file.",
        examples=["~/bin/agentbox"],
        json_schema_extra={"defaultDescription": "the agentbox on PATH", "completes": "agentbox"},
    )
    image: str | None = Field(
        default=None,
        description="Run in this image, which needs glibc but no agent. Replaces agentbox.",
        examples=["docker.io/library/node:22"],
    )
    devcontainer: bool | str | None = Field(
        default=None,
        description="Run in the project's devcontainer: true, or its path. Replaces agentbox.",
        examples=[True],
        json_schema_extra={"completes": "path"},
    )
    require_container: bool = Field(
        default=False,
        description="Without Docker or Podman, fail instead of running locally.",
        examples=[True],
    )
    env: list[_VariableName] | None = Field(
        default=None,
        description="Names of variables to pass into the sandbox, from the environment or .env.",
        examples=[["NPM_TOKEN"]],
    )
    mcp_servers: list[str] | None = Field(
        default=None,
        description="Which of the project's MCP servers to start.",
        examples=[["docs"]],
        json_schema_extra={"defaultDescription": "all", "completes": "server"},
    )
    model: str | None = Field(
        default=None,
        description="The agent's model: an alias such as opus, sonnet or haiku, or a full name.",
        examples=["sonnet"],
        json_schema_extra={"defaultDescription": "the agent's own choice", "completes": "model"},
    )
    effort: Effort | None = Field(
        default=None,
        description="How hard the model thinks. Models without effort levels ignore it.",
        examples=["low"],
        json_schema_extra={
            "defaultDescription": "the agent's own choice",
            "enumDescriptions": [
                "The fastest and cheapest.",
                "A balance of speed and depth.",
                "More thought, for hard tasks.",
                "Still more, on the models that have it.",
                "The most that the model offers.",
            ],
        },
    )
    agent_version: _Version | None = Field(
        default=None,
        description="The version of the agent. It is downloaded once.",
        examples=["2.1.300"],
        json_schema_extra={"defaultDescription": "the one that comes with Zelda"},
    )
    max_turns: int | None = Field(
        default=None,
        gt=0,
        lt=2**53,
        description="The most turns that the agent may take. It wins over taskSize.",
        examples=[25],
        json_schema_extra={"defaultDescription": "from taskSize, else no limit"},
    )
    task_size: TaskSize | None = Field(
        default=None,
        description="A limit on turns, by name. In a suite it drops the project's maxTurns.",
        examples=["medium"],
        json_schema_extra={"enumDescriptions": [f"{turns} turns" for turns in TURNS.values()]},
    )
    timeout_seconds: _Number = Field(
        default=1800,
        gt=0,
        description="The time limit for the agent, and again for setupCommand.",
        examples=[600],
    )
    max_cost_usd: _Number | None = Field(
        default=None,
        gt=0,
        description="The most that the agent may spend in one evaluation, give or take a reply.",
        examples=[2.5],
    )
    trials: int = Field(
        default=1,
        gt=0,
        le=10_000,
        description="How often a run tries each suite.",
        examples=[5],
    )
    check_timeout_seconds: _Number = Field(
        default=300,
        gt=0,
        description="The time limit for each check, such as buildCommand or testCommand.",
        examples=[120],
    )


class Metrics(Section):
    """Which scores to take."""

    efficiency: bool = Field(
        default=True,
        description="Score the session's tokens, turns and errors.",
        examples=[False],
    )
    requirement_fulfillment: bool = Field(
        default=False,
        description="Have the judge grade each acceptance criterion. It decides the outcome.",
        examples=[True],
    )
    tool_usage: bool = Field(
        default=False,
        description="Score the use of the project's skills, sub-agents, MCP servers and rules.",
        examples=[True],
    )
    functional_correctness: bool = Field(
        default=False,
        description="Run buildCommand and testCommand on the work. It decides the outcome.",
        examples=[True],
    )
    code_quality: bool = Field(
        default=False,
        description="Count the errors and warnings of the staticAnalysis commands.",
        examples=[True],
    )
    complexity: bool = Field(
        default=False,
        description="Score the touched files against complexityThreshold.",
        examples=[True],
    )

    def enabled(self) -> list[MetricName]:
        return [name for name in get_args(MetricName) if getattr(self, to_snake(name))]


class SameWithin(Section):
    """How far two variants may differ in a measure, and still count as the same."""

    pass_rate: _Number = Field(
        default=10,
        ge=1,
        le=100,
        description="In percentage points. It also holds for how often an expectation is followed.",
        examples=[20],
    )
    time: _Number = Field(default=15, ge=1, le=100, description="In percent.", examples=[25])
    cost: _Number = Field(default=15, ge=1, le=100, description="In percent.", examples=[10])


class ProjectConfig(Section):
    """The project file, zelda.config.yaml."""

    judge_model: str = Field(
        default="sonnet",
        description="The model that grades the acceptance criteria.",
        examples=["opus"],
        json_schema_extra={"completes": "model"},
    )
    gateway_url: _Url | None = Field(
        default=None,
        description="The judge's endpoint, with or without /v1. It receives your key.",
        examples=["https://api.portkey.ai/v1"],
        json_schema_extra={
            "defaultDescription": "the agent's endpoint",
            "patternErrorMessage": "must be an http:// or https:// address",
        },
    )
    results_dir: str = Field(
        default=".zelda/runs",
        description="The folder for results, relative to this file.",
        examples=["results"],
        json_schema_extra={"completes": "folder"},
    )
    test_dir: str = Field(
        default="zelda",
        description="The folder that holds the suites, relative to this file.",
        examples=["evals"],
        json_schema_extra={"completes": "folder"},
    )
    execution: Annotated[Execution, _MAY_BE_EMPTY] = Field(
        default_factory=Execution,
        description="Where and how the agent works: the defaults for every suite.",
        examples=[{"backend": "local"}],
    )
    metrics: Annotated[Metrics, _MAY_BE_EMPTY] = Field(
        default_factory=Metrics,
        description="Which scores to take: the defaults for every suite.",
        examples=[{"functionalCorrectness": True}],
    )
    setup_command: str | None = Field(
        default=None,
        description="A shell command that prepares the workspace: the default for every suite.",
        examples=["npm ci"],
        json_schema_extra={"completes": "command"},
    )
    setup_paths: _Strings = Field(
        default_factory=list,
        description="More files that belong to the set-up, such as hook scripts.",
        examples=[["scripts/format-hook.sh"]],
        json_schema_extra={"completes": "path"},
    )
    margins: SameWithin | None = Field(
        default=None,
        description="How far two variants may differ in a measure, and still count as the same.",
        examples=[{"time": 25}],
        json_schema_extra={"defaultDescription": "10 points, 15% and 15%"},
    )
    expect: list[Expectation] | None = Field(
        default=None,
        description="Checks of what the agent did, in every evaluation. They decide no outcome.",
        examples=[[{"name": "uv-only", "never": {"run": "pip install"}}]],
    )


class Suite(Section):
    """One task for the agent, with how to grade it: test-<name>.yaml."""

    prompt: str = Field(
        default="",
        min_length=1,
        description="The task, as you would give it to the agent.",
        examples=["Fix the rounding of the basket's total."],
        json_schema_extra={"defaultDescription": "required without triggers"},
    )
    acceptance_criteria: list[str] = Field(
        default_factory=list,
        min_length=1,
        description="What must be true of the work. The judge grades each one.",
        examples=[["The total is rounded once, to whole cents"]],
        json_schema_extra={
            "defaultDescription": "required without expect, triggers or testCommand"
        },
    )
    expect: list[Expectation] | None = Field(
        default=None,
        description="Checks of what the agent did. A broken one fails the evaluation.",
        examples=[[{"name": "tested", "must": {"run": "make test"}}]],
    )
    triggers: Triggers | None = Field(
        default=None,
        description="In place of prompt: prompts that should and should not trigger a skill.",
        examples=[{"use": "release", "should": ["Ship 2.1"]}],
    )
    execution: Annotated[Execution, _MAY_BE_EMPTY] = Field(
        default_factory=Execution,
        description="Where and how the agent works. It overrides the project's, key by key.",
        examples=[{"taskSize": "small"}],
    )
    metrics: Annotated[Metrics, _MAY_BE_EMPTY] = Field(
        default_factory=Metrics,
        description="Which scores to take. It overrides the project's, key by key.",
        examples=[{"functionalCorrectness": True}],
    )
    build_command: str | None = Field(
        default=None,
        description="A shell command that builds the work, in the sandbox after the agent.",
        examples=["npm run build"],
        json_schema_extra={"completes": "command"},
    )
    test_command: str | None = Field(
        default=None,
        description="A shell command that tests the work, in the sandbox after the agent.",
        examples=["npm test"],
        json_schema_extra={"completes": "command"},
    )
    static_analysis: _Strings = Field(
        default_factory=list,
        description="Linter commands for the codeQuality metric.",
        examples=[["ruff check ."]],
        json_schema_extra={"completes": "command"},
    )
    coverage_threshold: _Number | None = Field(
        default=None,
        ge=0,
        le=100,
        description="The coverage, in percent, that the tests must reach.",
        examples=[80],
    )
    repo: str | None = Field(
        default=None,
        description="Start from this repository, a URL or a path, instead of the working tree.",
        examples=["https://github.com/example/shop.git"],
        json_schema_extra={"completes": "folder"},
    )
    ref: str | None = Field(
        default=None,
        description="Start from this commit, branch or tag. The set-up stays the working tree's.",
        examples=["v1.2.0"],
        json_schema_extra={"completes": "ref"},
    )
    tags: _Strings = Field(
        default_factory=list,
        description="Labels by which `zelda run --tag` picks suites.",
        examples=[["quick"]],
    )
    solution: str | None = Field(
        default=None,
        description="A commit that solves the task. The hidden tests come from it.",
        examples=["4f2a9c1"],
        json_schema_extra={"completes": "ref"},
    )
    hidden_tests: _Strings = Field(
        default_factory=list,
        description="Files or folders laid over the agent's work before the checks: from solution, "
        "else from <testDir>/<name>/.",
        examples=[["tests/test_basket.py"]],
        json_schema_extra={"completes": "path"},
    )
    flaky_tests: _Strings = Field(
        default_factory=list,
        description="Tests that decide nothing, as `zelda verify` names them. It takes effect "
        "with hiddenTests and a solution.",
        examples=[["tests/test_basket.py::test_expiry"]],
    )
    test_report: str | None = Field(
        default=None,
        description="A JUnit file that testCommand writes, from which the tests are counted.",
        examples=["junit.xml"],
    )
    complexity_threshold: _Number = Field(
        default=20,
        ge=0,
        description="The weight per line of code at which the complexity score is 0.",
        examples=[15],
    )
    setup_command: str | None = Field(
        default=None,
        description="A shell command that runs before the agent. Its changes are not graded.",
        examples=["npm ci"],
        json_schema_extra={
            "defaultDescription": "the project's setupCommand",
            "completes": "command",
        },
    )


class TaskRef(Section):
    """A reference to one evaluation."""

    model_config = ConfigDict(alias_generator=None)

    task_id: str = Field(
        description="The id of an evaluation: the name of its folder in resultsDir.",
        examples=["basket-2026-01-15T09-30-00-000"],
        json_schema_extra={"completes": "evaluation"},
    )


class RunFile(Section):
    """A named group of evaluations: run.yaml."""

    model_config = ConfigDict(alias_generator=None)

    id: str = Field(description="The run's id: its folder's name.", examples=["RUN-20260115-001"])
    created_at: str = Field(description="When the run was made.", examples=["2026-01-15T09:30:00Z"])
    status: str = Field(
        description="The status when last written. Zelda derives the present one on reading.",
        examples=["completed"],
    )
    phase: str | None = Field(
        default=None, description="Your label for the stage of the work.", examples=["baseline"]
    )
    agent_role: str | None = Field(
        default=None, description="Your label for the agent's part.", examples=["implementer"]
    )
    summary: str | None = Field(
        default=None, description="What the run is for.", examples=["Try shorter instructions"]
    )
    tasks: Annotated[list[TaskRef], BeforeValidator(lambda v: [] if v is None else v)] = Field(
        default_factory=list,
        description="The run's evaluations. One may be in several runs.",
        examples=[[{"task_id": "basket-2026-01-15T09-30-00-000"}]],
    )
