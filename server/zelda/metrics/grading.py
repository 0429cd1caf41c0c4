"""Measure each metric that a suite switches on."""

import asyncio
from collections.abc import AsyncIterator, Mapping

from zelda.config.resolution import ResolvedSuite
from zelda.metrics.bench import Bench, check_work, flags
from zelda.metrics.checks import Check
from zelda.metrics.complexity import complexity
from zelda.metrics.correctness import stored_checks
from zelda.metrics.efficiency import efficiency
from zelda.metrics.evidence import Exhibit, blind, gather
from zelda.metrics.fulfillment import fulfillment
from zelda.metrics.judge import Judge
from zelda.metrics.quality import quality
from zelda.metrics.tool_usage import tool_usage
from zelda.metrics.work import Work
from zelda.records.evaluation import Measurement
from zelda.setup.files import SetUp


async def grade(
    work: Work,
    suite: ResolvedSuite,
    setup: SetUp,
    bench: Bench,
    judge: Judge,
    known: Mapping[str, Measurement],
) -> AsyncIterator[Measurement]:
    """Those that are not `known`, each at once, so that a failing judge loses no other."""
    wanted = [name for name in suite.metrics.enabled() if name not in known]
    changes = await bench.workspace.changes()
    measured = dict(known)
    if "efficiency" in wanted:
        yield efficiency(work.transcript)
    if "complexity" in wanted:
        yield await asyncio.to_thread(complexity, changes, suite.complexity_threshold)
    if "codeQuality" in wanted:  # Before the hidden tests come, whose faults are not the agent's.
        bench.progress("Running the linters")
        yield measured.setdefault("codeQuality", await quality(suite, bench.sandbox))
    if "functionalCorrectness" in wanted:
        yield measured.setdefault("functionalCorrectness", await check_work(suite, bench, changes))

    exhibits = gather(work.transcript, work.patch, _checks(measured))
    if flagged := flags(suite, changes):
        exhibits.insert(1, Exhibit("notice", "\n".join(flagged)))
    if "requirementFulfillment" in wanted:
        bench.progress("Judging the criteria")
        texts = [setup.text(path) for path in setup.steering() if path in setup.files]
        yield await fulfillment(suite, blind(exhibits, texts), judge)
    if "toolUsage" in wanted:
        bench.progress("Judging the use of the set-up")
        yield await tool_usage(suite.prompt, work.usage(setup, suite.prompt), exhibits, judge)


def _checks(measured: Mapping[str, Measurement]) -> list[Check]:
    checks = (
        stored_checks(measured["functionalCorrectness"])
        if "functionalCorrectness" in measured
        else []
    )
    linters = (
        measured["codeQuality"].details.get("commands", []) if "codeQuality" in measured else []
    )
    return checks + [
        Check(r["command"], r["exitCode"], r["timedOut"], r["output"]) for r in linters
    ]
