"""Chooses the suites that a command is to work on."""

from collections.abc import Sequence
from pathlib import Path

from zelda.commands.check import findings_for
from zelda.commands.dialogue import Dialogue
from zelda.config.models import Backend
from zelda.config.project import Project, load_suites
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError


def choose_suites(
    project: Project,
    names: Sequence[str],
    cwd: Path | None,
    backend: Backend | None,
    dialogue: Dialogue,
    tags: Sequence[str] = (),
    unsaid: Sequence[Code] = (),
) -> list[ResolvedSuite]:
    """Returns all suites if there are no `names`, and points out their warnings but `unsaid`."""
    suites = load_suites(project, names, cwd)
    if not suites:
        raise ZeldaError(
            Code.NO_SUITES,
            f"There are no suites in {project.test_dir}",
            "Write one as test-<name>.yaml. `zelda new --suggest` lists commits to make them from.",
        )
    tagged = [suite for suite in suites if not tags or set(tags) & set(suite.tags)]
    if not tagged:
        known = ", ".join(sorted({tag for suite in suites for tag in suite.tags}))
        raise ZeldaError(
            Code.NO_SUITES,
            f"No suite has the tag {' or '.join(tags)}",
            f"Their tags are: {known}." if known else "Give suites a list of `tags`.",
        )
    findings = findings_for(project, [suite.name for suite in tagged])
    findings = [found for found in findings if found.finding.code not in unsaid]
    dialogue.point_out([found for found in findings if found.severity == "warning"])
    return [on_backend(suite, backend) for suite in tagged]


def on_backend(suite: ResolvedSuite, backend: Backend | None) -> ResolvedSuite:
    execution = suite.execution.model_copy(update={"backend": backend} if backend else {})
    return suite.model_copy(update={"execution": execution})
