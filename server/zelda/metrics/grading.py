"""Measure each metric that a suite switches on."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass

from zelda.config.resolution import ResolvedSuite
from zelda.metrics import tampering
from zelda.metrics.checks import Check
from zelda.metrics.complexity import complexity
from zelda.metrics.correctness import correctness, run_checks, stored_checks
from zelda.metrics.efficiency import efficiency
from zelda.metrics.evidence import Exhibit, blind, gather
from zelda.metrics.fulfillment import fulfillment
from zelda.metrics.judge import Judge
from zelda.metrics.quality import quality
from zelda.metrics.tool_usage import tool_usage
from zelda.metrics.usage import usage
from zelda.records.evaluation import Measurement
from zelda.records.transcript import Transcript
from zelda.sandbox.protocol import Sandbox
from zelda.setup.files import SetUp
from zelda.setup.pieces import pieces
from zelda.workspace.workspace import Changed, File, Workspace


@dataclass(frozen=True)
class Work:
    """All that the agent left. With it, grading can be repeated."""

    transcript: Transcript
    patch: bytes


@dataclass(frozen=True)
class Bench:
    """Where the work lies for its checks."""

    workspace: Workspace
    sandbox: Sandbox
    hidden: Mapping[str, File | None]
    progress: Callable[[str], None]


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
        paths = (change.path for change in changes)
        usages = usage(setup, pieces(setup), work.transcript, suite.prompt, paths)
        yield await tool_usage(suite.prompt, usages, exhibits, judge)


async def check_work(suite: ResolvedSuite, bench: Bench, changes: list[Changed]) -> Measurement:
    """Build and test, with the hidden tests laid over the work and their runner as it was."""
    if bench.hidden:
        restored = tampering.restorations(changes, suite.test_command or "")
        files = {
            path: None
            if content is None
            else File(content, "100755" if path.endswith(".sh") else "100644")
            for path, content in restored.items()
        }
        await bench.workspace.lay(files := files | dict(bench.hidden))
        await bench.sandbox.copy_in(list(files))
    build, tests = await run_checks(suite, bench.sandbox, bench.progress)
    measurement = correctness(suite.coverage_threshold, build, tests)
    return measurement.with_(details=measurement.details | {"flags": flags(suite, changes)})


def flags(suite: ResolvedSuite, changes: list[Changed]) -> list[str]:
    runner = tampering.restorations(changes, suite.test_command or "")
    tests = [path for path in tampering.changed_tests(changes) if path not in runner]
    kinds = {"existing tests": tests, "how the tests are run": list(runner)}
    return [
        f"The agent changed {kind}: {', '.join(paths)}" for kind, paths in kinds.items() if paths
    ]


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
