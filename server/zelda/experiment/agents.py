"""Lays out the sides of a run that has several agents, each of which finds its own set-up."""

from collections.abc import Sequence
from dataclasses import replace

from zelda.agents.registry import agent_of
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.experiment.sides import Side, Sides, blinded_alike, lay_out_sides
from zelda.records.variant import Variant
from zelda.workspace.history import History
from zelda.workspace.project_snapshot import ProjectSnapshot


def require_one_agent(suites: Sequence[ResolvedSuite]) -> None:
    by_agent = {agent_of(suite.execution).program.title: suite.name for suite in suites}
    if len(by_agent) > 1:
        named = ", and ".join(f"{suite} uses {title}" for title, suite in by_agent.items())
        raise ZeldaError(
            Code.NOT_COMPARABLE,
            f"Each agent has its own pieces, so they are tested one agent at a time: {named}",
            "Name the suites of one agent, or pick them with --tag.",
        )


async def lay_out_by_agent(
    project: ProjectSnapshot,
    history: History,
    suites: Sequence[ResolvedSuite],
    against: str | None = None,
    ablate: Sequence[str] | None = None,
) -> Sides:
    """Does what `lay_out_sides` does, with each suite's set-up as its own agent reads it."""
    groups: dict[object, list[ResolvedSuite]] = {}
    for suite in suites:
        groups.setdefault(agent_of(suite.execution), []).append(suite)
    if ablate is not None:
        require_one_agent(suites)
    laid_out: dict[str, tuple[list[Side], int]] = {}
    notes = []
    for group in groups.values():
        read = await project.read_by(agent_of(group[0].execution).layout)
        sides = await lay_out_sides(read, history, group, against, ablate)
        if len(groups) == 1:
            return sides
        notes += sides.notes
        laid_out |= {suite.name: (sides.each, number) for number, suite in enumerate(group)}
    joined = []
    for variant in dict.fromkeys(side.variant for each, _ in laid_out.values() for side in each):
        origins, setups = [], {}
        for suite in suites:
            each, number = laid_out[suite.name]
            # Where the variant changes nothing for this agent, both sides have the working tree.
            side = next((side for side in each if side.variant == variant), each[0])
            origins.append(side.origins[number])
            setups[suite.name] = side.setup
        joined.append(Side(variant, setups[suites[0].name], origins, setups))
    return Sides(joined, list(dict.fromkeys(notes)))


async def with_another_agent(
    baseline: Variant,
    project: ProjectSnapshot,
    history: History,
    working: Side,
    suites: Sequence[ResolvedSuite],
) -> list[Side]:
    """Returns the working side, and the side of `suites`, which name the other agent."""
    (other,) = (await lay_out_by_agent(project, history, suites)).each
    # Both have the same code, although each agent takes other files of it for its set-up.
    origins = [
        theirs.model_copy(update={"code": ours.code})
        for ours, theirs in zip(working.origins, other.origins, strict=True)
    ]
    return await blinded_alike(
        project, [working, replace(other, variant=baseline, origins=origins)]
    )
