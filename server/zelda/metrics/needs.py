"""What a suite's metrics need, known before anything runs."""

from zelda.config.resolution import ResolvedSuite


def needs_judge(suite: ResolvedSuite) -> bool:
    return not {"requirementFulfillment", "toolUsage"}.isdisjoint(suite.metrics.enabled())
