"""Lay a suite over its project, so that nothing later needs to know where a value came from."""

from typing import Any

from pydantic import Field

from zelda.config.models import TURNS, Execution, ProjectConfig, Section, Suite

# Where the container comes from. A suite that names one replaces whichever its project names.
_SOURCES = {"agentbox_path", "image", "devcontainer"}


class ResolvedSuite(Suite, ProjectConfig):
    """Every value in force for one suite."""

    name: str = Field(alias="testSuiteName")

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)


def resolve(project: ProjectConfig, suite: Suite, name: str) -> ResolvedSuite:
    return ResolvedSuite.model_validate(
        _written(project)
        | _written(suite)
        | {
            "name": name,
            "execution": _execution(project.execution, suite.execution),
            "metrics": _written(project.metrics) | _written(suite.metrics),
        }
    )


def _execution(project: Execution, suite: Execution) -> dict[str, Any]:
    values = _written(project)
    if any(getattr(suite, name) for name in _SOURCES):
        values = {key: value for key, value in values.items() if key not in _SOURCES}
    values |= _written(suite)
    for level in (suite, project):
        if level.max_turns:
            return values | {"max_turns": level.max_turns}
        if level.task_size:
            return values | {"max_turns": TURNS[level.task_size]}
    return values


def _written(section: Section) -> dict[str, Any]:
    """Only what the file says: a default must never override the project's value."""
    return section.model_dump(exclude_unset=True)
