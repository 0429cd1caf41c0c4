"""What a suite's metrics need, known before anything runs."""

from collections.abc import Iterator

from zelda.config.resolution import ResolvedSuite


def needs_judge(suite: ResolvedSuite) -> bool:
    return "requirementFulfillment" in suite.metrics.enabled()


def ungraded_parts(suite: ResolvedSuite) -> Iterator[str]:
    """What the suite's author probably expects to count, and will not."""
    on = suite.metrics.enabled()
    commands = {"buildCommand": suite.build_command, "testCommand": suite.test_command}
    given = " and ".join(key for key, command in commands.items() if command)
    if "requirementFulfillment" not in on:
        yield "the criteria will go ungraded: metrics.requirementFulfillment is off"
    if given and "functionalCorrectness" not in on:
        yield f"{given} will not run: metrics.functionalCorrectness is off"
    if not given and "functionalCorrectness" in on:
        yield "it cannot pass: functionalCorrectness is on, without a testCommand or buildCommand"
    if suite.static_analysis and "codeQuality" not in on:
        yield "staticAnalysis will not run: metrics.codeQuality is off"
