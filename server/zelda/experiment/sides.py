"""Lays out the sides of a run, and checks that they differ only in what is under test."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.experiment.variants import VariantSetUp, ablations, baseline
from zelda.grading.judge.blinding import Blinding
from zelda.records.evaluation import Provenance
from zelda.records.variant import WORKING_TREE, Variant
from zelda.setup.files import SetUp
from zelda.workspace.history import History
from zelda.workspace.project_snapshot import ProjectSnapshot, SuiteStart
from zelda.workspace.trees import placed, read_tree


@dataclass(frozen=True)
class Side:
    variant: Variant
    setup: SetUp
    origins: list[Provenance]
    """There is one for each suite."""
    by_suite: Mapping[str, SetUp] = field(default_factory=dict)
    """In a run with several agents, each suite has the set-up as its own agent reads it."""

    def setup_of(self, suite: ResolvedSuite) -> SetUp:
        return self.by_suite.get(suite.name, self.setup)


@dataclass(frozen=True)
class Sides:
    each: list[Side]
    """The working tree comes first. A variant that gives the agent the same files is left out."""
    notes: list[str]
    """These sentences name what else differs, and what was made equal."""


async def lay_out_sides(
    project: ProjectSnapshot,
    history: History,
    suites: Sequence[ResolvedSuite],
    against: str | None = None,
    ablate: Sequence[str] | None = None,
) -> Sides:
    prompts = [suite.prompt for suite in suites]
    others = [] if ablate is None or against else await ablations(project, ablate, prompts)
    if against:
        others = [await baseline(project, history, against)]
    starts = [await project.suite_start(suite, history) for suite in suites]
    sides = [Side(WORKING_TREE, project.setup, [start.provenance for start in starts])]
    notes = [note for start in starts for note in (*_kept(start), *_not_brought(project, start))]
    for other in others:
        varied = [await project.varied(start, other.change) for start in starts]
        notes += [*other.notes, *(note for start in varied for note in _kept(start))]
        pairs = [
            (start, changed)
            for start, changed in zip(starts, varied, strict=True)
            if start.provenance.workspace_tree != changed.provenance.workspace_tree
        ]
        if pairs:
            origins = [start.provenance for start in varied]
            sides.append(Side(other.variant, other.change.setup, origins))
        elif piece := other.variant.left_out_piece:
            notes.append(f"{piece} is not tested: leaving it out changes no suite's workspace.")
        for start, changed in pairs:
            notes += _checks_that_differ(project, changed, other)
            if against:  # An ablation leaves out no model, effort or endpoint.
                await _require_equal_conditions(project, start, changed)
    if len(sides) > 1:
        sides = await blinded_alike(project, sides)
    return Sides(sides, list(dict.fromkeys(notes)))


async def blinded_alike(project: ProjectSnapshot, sides: Sequence[Side]) -> list[Side]:
    """Gives every side the same text to hide from the judge, which is that of all the set-ups."""
    # A variant that only lacks a piece has no text of its own.
    whole = [side for side in sides if not side.variant.left_out_piece]
    each = (setup for side in whole for setup in (side.setup, *side.by_suite.values()))
    setups = list({id(setup): setup for setup in each}.values())
    blob = await Blinding.of(setups, compared=True).keep_in(project.store)
    return [
        replace(side, origins=[origin.with_blinding(blob) for origin in side.origins])
        for side in sides
    ]


def _kept(start: SuiteStart) -> Iterator[str]:
    for path, reason in start.kept.items():
        yield (
            f"{start.code.setup.scope.relative(path)} stays as the code has it, because {reason}. "
            "If it only instructs the agent, list it in setupPaths."
        )


def _not_brought(project: ProjectSnapshot, start: SuiteStart) -> Iterator[str]:
    """Names the imports that lead nowhere in a suite's older or foreign code."""
    scope = start.code.setup.scope
    code = dict.fromkeys(sorted(project.setup.imported - project.setup.steering()))
    for path in placed(code, project.setup.scope, scope):
        if path not in start.code.entries:
            yield (
                f"The set-up imports {scope.relative(path)}, which the code of {start.suite.name} "
                "lacks. Zelda does not copy today's, since it could be the solution."
            )


def _checks_that_differ(
    project: ProjectSnapshot, start: SuiteStart, other: VariantSetUp
) -> Iterator[str]:
    """Names the files that differ between the sides although a suite's own commands use them."""
    suite, scope = start.suite, start.code.setup.scope
    commands = {
        "setupCommand": suite.setup_command,
        "buildCommand": suite.build_command,
        "testCommand": suite.test_command,
    }
    for path in placed(other.change.files, project.setup.scope, scope):
        name = scope.relative(path)
        for key, command in commands.items():
            if command and name in command and path not in start.kept and _uses(command, name):
                yield (
                    f"The {key} of {suite.name} uses {name}, which is part of the set-up and "
                    "differs between the sides. So they are not graded alike."
                )


def _uses(command: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w./-])(?:\./)?{re.escape(name)}(?![\w./-])", command))


async def _require_equal_conditions(project: ProjectSnapshot, *sides: SuiteStart) -> None:
    """Reads the settings back from the very trees that the agents are to get."""
    found = []
    for side in sides:
        scope = side.code.setup.scope
        tree = await read_tree(project.store, side.provenance.workspace_tree, scope)
        found.append(scope.layout.conditions(tree.setup))
    now, then = found
    if names := [name for name in now | then if now.get(name) != then.get(name)]:
        raise ZeldaError(
            Code.NOT_COMPARABLE,
            f"The two sides of {sides[0].suite.name} would differ in {', '.join(names)}",
            "Keep the agent's settings in the project's own folder, not behind a link.",
        )
