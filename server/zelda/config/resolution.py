"""Lays a suite over its project, so that nothing later needs to know where a value came from."""

import re
from typing import Any

from pydantic import Field

from zelda.config.agents import DEFAULT_AGENT_NAME, OWN_CHOICE, AgentName
from zelda.config.expectations import Expectation
from zelda.config.models import TURNS, Execution, ProjectConfig, Section, Suite

# These keys say where the container comes from. A suite that sets one replaces whichever its
# project sets.
_SOURCES = {"agentbox_path", "image", "devcontainer"}
OF_ONE_AGENT = ("model", "agent_version")
"""The values of these keys mean nothing to another agent, which therefore does not get them."""
# A prompt that triggers nothing is never settled, so only this limit keeps it cheap.
_TRIGGER_TURNS = 3
_PROBE_ENDING = re.compile(r"\.should(-not)?-\d+$")


class ResolvedSuite(Suite, ProjectConfig):
    """Holds every value that is in force for one suite."""

    name: str = Field(alias="testSuiteName")
    acceptance_criteria: list[str] = []
    project_expect: list[Expectation] | None = None
    """These inform. `expect` holds only the suite's own, which decide the outcome."""

    judge_agent: AgentName | None = None
    """This is the agent that the files name. It stays when a comparison tries another."""
    trigger_of: str | None = None
    """A suite that was made from one prompt of `triggers` names what is to be triggered."""

    @property
    def is_probe(self) -> bool:
        """Tells whether nothing but its own expectations decides the outcome."""
        has_checks = bool(self.test_command or self.build_command)
        is_checked = has_checks and self.metrics.functional_correctness
        return bool(self.expect) and not (self.acceptance_criteria or is_checked)

    @property
    def expectations(self) -> list[Expectation]:
        return [*(self.expect or ()), *(self.project_expect or ())]

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)


def resolve(project: ProjectConfig, suite: Suite, name: str) -> ResolvedSuite:
    agent = suite.execution.agent or project.execution.agent
    # The default judge is the default agent's model, for which another's users may have no key.
    is_default = agent in (None, DEFAULT_AGENT_NAME)
    return ResolvedSuite.model_validate(
        ({} if is_default else {"judge_agent": agent, "judge_model": OWN_CHOICE})
        | _written(project)
        | _written(suite)
        | {
            "name": name,
            "execution": _execution(project.execution, suite.execution),
            "metrics": _metrics(project, suite),
            "expect": suite.expect or None,
            "project_expect": not_overridden(project.expect, suite.expect),
        }
    )


def resolve_all(project: ProjectConfig, suite: Suite, name: str) -> list[ResolvedSuite]:
    """Returns the one suite of a file, or a probe for each prompt of its `triggers`."""
    if not (triggers := suite.triggers):
        return [resolve(project, suite, name)]
    execution = _written(suite.execution)
    if not (suite.execution.max_turns or suite.execution.task_size):
        execution["max_turns"] = _TRIGGER_TURNS
    probes = []
    for kind, rule, prompts in (
        ("should", "must", triggers.should),
        ("should-not", "never", triggers.should_not),
    ):
        expect = [{"name": f"{'-'.join(name.split())}.{kind}", rule: {"use": triggers.use}}]
        for number, prompt in enumerate(prompts or (), start=1):
            own = {"prompt": prompt, "expect": expect, "execution": execution, "triggers": None}
            probe = resolve(
                project, Suite.model_validate(_written(suite) | own), f"{name}.{kind}-{number}"
            )
            probes.append(probe.model_copy(update={"trigger_of": triggers.use}))
    return probes


def file_of(name: str) -> str:
    """Returns the name of the suite file that a probe of `triggers` was made from."""
    return _PROBE_ENDING.sub("", name)


def not_overridden(
    shared: list[Expectation] | None, own: list[Expectation] | None
) -> list[Expectation] | None:
    """A suite's expectation takes the place of the project's one of the same name."""
    names = {one.name for one in own or ()}
    return [one for one in shared or () if one.name not in names] or None


def _metrics(project: ProjectConfig, suite: Suite) -> dict[str, Any]:
    written = _written(project.metrics) | _written(suite.metrics)
    if suite.acceptance_criteria:
        return written
    # Without criteria the judge has nothing to rule on, and the tests are meant to decide.
    has_checks = bool(suite.test_command or suite.build_command)
    return written | {
        "requirement_fulfillment": False,
        "functional_correctness": has_checks and written.get("functional_correctness", True),
    }


def _execution(project: Execution, suite: Execution) -> dict[str, Any]:
    values = _written(project)
    if any(getattr(suite, name) for name in _SOURCES):
        values = {key: value for key, value in values.items() if key not in _SOURCES}
    if suite.agent and suite.agent != (project.agent or DEFAULT_AGENT_NAME):
        values = {key: value for key, value in values.items() if key not in OF_ONE_AGENT}
    values |= _written(suite)
    for level in (suite, project):
        if level.max_turns:
            return values | {"max_turns": level.max_turns}
        if level.task_size:
            return values | {"max_turns": TURNS[level.task_size]}
    return values


def _written(section: Section) -> dict[str, Any]:
    """Returns only what the file says, since a default must not override the project's value."""
    return section.model_dump(exclude_unset=True)
