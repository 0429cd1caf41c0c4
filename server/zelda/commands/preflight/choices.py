"""Checks that the agent will run with the model, the effort and the version that were asked for."""

import platform
from collections.abc import Sequence

from zelda.agents.protocol import Agent
from zelda.agents.registry import agent_named, agent_of
from zelda.commands.dialogue import Dialogue
from zelda.config.resolution import ResolvedSuite
from zelda.experiment.choices import choice_named, require_a_difference, side_with, with_choices
from zelda.experiment.sides import Side
from zelda.process import Executor
from zelda.records.evaluation import EvaluationSpec
from zelda.records.variant import Variant
from zelda.setup.files import SetUp


def chosen_baseline(
    against: str | None, working: Side, suites: Sequence[ResolvedSuite], dialogue: Dialogue
) -> list[Side]:
    """Returns the other side of `--against model:NAME` and its like, and otherwise no side."""
    own = {suite.name: _in_force(suite, working.setup_of(suite)) for suite in suites}
    if not (baseline := choice_named(against)) or baseline.kind == "agent":
        return []
    others = [with_choices(suite, {baseline.kind: baseline.subject}) for suite in suites]
    for suite in others:
        _in_force(suite, working.setup_of(suite))
    require_a_difference(baseline, {name: values[baseline.kind] for name, values in own.items()})
    for suite in suites:
        if doubt := _doubt(baseline, agent_of(suite.execution), own[suite.name]):
            dialogue.warn(doubt)
            break
    return [side_with(baseline, working, others)]


def for_another_agent(against: str | None, suites: Sequence[ResolvedSuite]) -> list[ResolvedSuite]:
    """Returns the suites as the other side of `--against agent:NAME` has them, or else none."""
    if not (baseline := choice_named(against)) or baseline.kind != "agent":
        return []
    others = [with_choices(suite, {"agent": baseline.subject}) for suite in suites]
    require_a_difference(baseline, {s.name: agent_of(s.execution).name for s in suites})
    return others


def _in_force(suite: ResolvedSuite, setup: SetUp) -> dict[str, str | None]:
    """Returns a value for each kind of choice. It raises for one that would not take effect."""
    agent = agent_of(suite.execution)
    program = agent.program.at_version(suite.execution.agent_version)
    program.require_supported()
    return agent.choices(suite.execution, setup) | {"version": program.version}


def _doubt(baseline: Variant, agent: Agent, own: dict[str, str | None]) -> str | None:
    title, kind = agent.program.title, baseline.kind
    if not own[kind]:
        return (
            f"The working tree's side leaves the {kind} to {title}, which may choose "
            f"{baseline.subject} too. --{kind} names it."
        )
    if kind == "version" and (not own["model"] or own["model"] in agent.model_aliases):
        return (
            f"Each version of {title} may choose another model. "
            "To keep it the same, give --model a full name."
        )
    return None


async def fetch_versions(
    cells: Sequence[EvaluationSpec], dialogue: Dialogue, execute: Executor
) -> None:
    """Downloads before the run, so that a version which does not exist costs no session."""
    wanted = {
        (*map(cell.test_suite.execution.get, ("agent", "agentVersion")), cell.execution_backend)
        for cell in cells
    }
    for name, version, backend in wanted:
        program = agent_named(name).program.at_version(version)
        if backend == "local":
            await program.fetch(execute, dialogue.inform)
        elif version:  # An image for another processor gets its own when it starts.
            machine = platform.machine().lower()
            machine = {"arm64": "aarch64", "amd64": "x86_64"}.get(machine, machine)
            await program.for_linux(machine, execute, dialogue.inform)
