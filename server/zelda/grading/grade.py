"""Measures each metric that a suite switches on."""

import asyncio
from collections.abc import AsyncIterator, Sequence

from zelda.config.resolution import ResolvedSuite
from zelda.grading.checks.hidden_tests import CheckContext, check_work, flags
from zelda.grading.judge.blinding import Blinding
from zelda.grading.judge.criteria import fulfillment
from zelda.grading.judge.evidence import Exhibit, gather
from zelda.grading.judge.judge import Judge
from zelda.grading.judge.tool_usage import tool_usage
from zelda.grading.scores.complexity import complexity
from zelda.grading.scores.efficiency import efficiency
from zelda.grading.scores.quality import quality
from zelda.records.measurements import Details, Measurement, Measurements
from zelda.records.transcript import Work
from zelda.setup.usage import Usage


async def grade(
    work: Work,
    suite: ResolvedSuite,
    blinding: Blinding,
    usage: Sequence[Usage],
    context: CheckContext,
    judge: Judge,
    known: Measurements,
) -> AsyncIterator[Measurement[Details]]:
    """Yields each metric that is not `known` at once, so that a failing judge loses no other."""
    wanted = [name for name in suite.metrics.enabled() if name not in known.by_name()]
    changes = await context.workspace.changes()
    checks, linters = known.checks, known.linters
    if "efficiency" in wanted:
        yield efficiency(work.transcript)
    if "complexity" in wanted:
        yield await asyncio.to_thread(complexity, changes, suite.complexity_threshold)
    # The linters run before the hidden tests come, whose faults are not the agent's.
    if "codeQuality" in wanted:
        context.progress("Running the linters")
        linted = await quality(suite, context.sandbox)
        linters = linted.details.commands
        yield linted
    if "functionalCorrectness" in wanted:
        checked = await check_work(suite, context, changes)
        checks = checked.details
        yield checked

    def evidence(blinded: Blinding | None) -> list[Exhibit]:
        """Its time grows with the diff, so it runs in a thread while other trials go on."""
        exhibits = gather(
            judge.agent.actions(work.transcript),
            work.patch,
            [*checks.commands, *(one.result for one in linters)],
            blinded,
            suite.acceptance_criteria,
        )
        if flagged := flags(suite, context, changes):
            exhibits.insert(1, Exhibit("notice", "\n".join(flagged)))
        return exhibits

    if "requirementFulfillment" in wanted:
        context.progress("Judging the criteria")
        yield await fulfillment(suite, await asyncio.to_thread(evidence, blinding), judge)
    if "toolUsage" in wanted:
        context.progress("Judging the use of the set-up")
        yield await tool_usage(suite.prompt, usage, await asyncio.to_thread(evidence, None), judge)
