"""Measure each metric that a suite switches on."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from zelda.config.resolution import ResolvedSuite
from zelda.metrics.checks import Check, run_check
from zelda.metrics.correctness import correctness
from zelda.metrics.efficiency import efficiency
from zelda.metrics.evidence import blind, gather
from zelda.metrics.fulfillment import fulfillment
from zelda.metrics.judge import Judge
from zelda.metrics.score import unmeasured
from zelda.records.evaluation import Measurement
from zelda.records.transcript import Transcript
from zelda.sandbox.protocol import Sandbox
from zelda.setup.files import SetUp


@dataclass(frozen=True)
class Work:
    """All that the agent left, and all that grading needs besides the workspace."""

    transcript: Transcript
    patch: bytes


async def grade(
    work: Work, suite: ResolvedSuite, setup: SetUp, sandbox: Sandbox, judge: Judge
) -> AsyncIterator[Measurement]:
    """Each as soon as it is known, so that a failing judge loses none of the others."""
    wanted = suite.metrics.enabled()
    checks: list[Check] = []

    async def check(step: str, command: str | None) -> Check | None:
        if not command:
            return None
        judge.notify("step", step)
        checks.append(await run_check(sandbox, command, suite.execution.check_timeout_seconds))
        return checks[-1]

    if "efficiency" in wanted:
        yield efficiency(work.transcript)
    if "functionalCorrectness" in wanted:
        build = await check("Building", suite.build_command)
        yield correctness(suite, build, await check("Running the tests", suite.test_command))
    for metric in ("toolUsage", "codeQuality", "complexity"):
        if metric in wanted:
            yield unmeasured(metric, "this version of Zelda cannot measure it yet")
    if "requirementFulfillment" in wanted:
        judge.notify("step", "Judging the criteria")
        yield await _judge_criteria(work, suite, setup, checks, judge)


async def _judge_criteria(
    work: Work, suite: ResolvedSuite, setup: SetUp, checks: Sequence[Check], judge: Judge
) -> Measurement:
    exhibits = gather(work.transcript, work.patch, checks)
    texts = [setup.text(path) for path in setup.files if path.endswith(".md")]
    return await fulfillment(suite, blind(exhibits, texts), judge)
