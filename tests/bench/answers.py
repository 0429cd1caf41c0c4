"""How often a comparison gives the right advice, and how many evaluations it takes.

Each row resamples real sessions through the product's own scheduler and statistics, with five
suites and at most 40 evaluations.
"""

import math
import os
from dataclasses import replace
from statistics import fmean

from tests.bench import anytime, real_trials
from tests.experiment.replay import has_a_winner, replay, size
from zelda.records.variant import NO_SETUP, WORKING_TREE

EXPERIMENTS = int(os.environ.get("ZELDA_EXPERIMENTS", 1000))
AGENTS = ["claude-sonnet", "claude-opus", "codex"]
HEADER = "| | Share of runs | Target | Evaluations | Target |"


def measure(folder):
    if not real_trials.FILE.exists():
        yield real_trials.ABSENT
        return
    sessions = real_trials.load()

    def resampled(agent, setup="none", change=lambda figures, *_: figures):
        def world(random, suite, variant, share):
            pool = sessions[agent, setup if variant.is_working_tree else "none"][suite]
            return change(random.choice(pool), random, suite, variant, share)

        return world

    def equal(change):
        """Both sides draw from one agent's sessions. The agent changes from one run to the next."""
        return [resampled(agent, change=change) for agent in AGENTS]

    for agent in AGENTS:
        worlds = [resampled(agent, "instructions")]
        yield _row(f"{agent}, `instructions` against `none`: `keep`", worlds, "keep", 95, most=25)
    worlds = [resampled("claude-opus", "mcp")]
    yield _row("claude-opus, `mcp` against `none`: `trade-off`", worlds, "trade-off", 90)
    yield _row("a third of the trials fail early: `keep`", equal(_gives_up), "keep", -2)
    yield _row(
        "pass rates of 80% against 30%: found",
        equal(_passing(0.8, 0.3)),
        lambda comparison: comparison.verdict == "better",
        80,
        most=40,
    )
    yield _row(
        "one of ten expectations rises from 20% to 90%: `keep`",
        equal(_following((0.9, 0.2), *[(rate / 10, rate / 10) for rate in range(1, 10)])),
        "keep",
        85,
    )

    def time_limit(figures, random, suite, *_):
        """The slowest third of a suite's trials are stopped, and fail."""
        times = sorted(one.seconds for one in sessions["claude-sonnet", "none"][suite])
        limit = times[len(times) * 2 // 3]
        if figures.seconds <= limit:
            return figures
        cost = figures.cost_usd * limit / figures.seconds
        return replace(figures, passed=False, seconds=limit, cost_usd=cost)

    false = "equal set-ups{}: any `better` or `worse`"
    coin = _passing(0.5, 0.5)
    for name, worlds, additions in [
        ("", equal(lambda figures, *_: figures), 0),
        (", half of the trials fail", equal(coin), 0),
        (", heavy tails", equal(_heavy_tails), 0),
        (", a time limit", [resampled("claude-sonnet", change=time_limit)], 0),
        (", the machine slows down", equal(_slowing_down), 0),
        (", half fail, 40 added up to three times", equal(coin), 3),
        (", half fail, thirty expectations", equal(_following(*[(0.5, 0.5)] * 30, passes=0.5)), 0),
    ]:
        yield _row(false.format(name), worlds, has_a_winner, -5, additions=additions)

    for name, world, finds in [
        ("claude-sonnet, a saving", resampled("claude-sonnet", "instructions"), anytime.a_saving),
        ("80% against 30%", equal(_passing(0.8, 0.3))[0], anytime.more_passes),
    ]:
        share, used = anytime.best_result(world, (WORKING_TREE, NO_SETUP), EXPERIMENTS, finds)
        yield f"| an anytime-valid test instead, {name}: found | {share:.1%} | | {used:.1f} | |"


def _row(what, worlds, wanted, target, *, most=None, additions=0):
    """`wanted` is a piece of advice or a test. A negative `target` is the most that is allowed."""
    each = math.ceil(EXPERIMENTS / len(worlds))
    found = [
        one
        for index, world in enumerate(worlds)
        for one in replay(world, range(index * each, (index + 1) * each), additions=additions)
    ]
    share = 100 * fmean(wanted(one) if callable(wanted) else one.advice == wanted for one in found)
    used = fmean(map(size, found))
    goal = f"at least {target}%" if target > 0 else f"at most {-target}%"
    if share < target or 0 < -target < share:
        goal += " MISSED"
    limit = "" if most is None else f"under {most}" + (" MISSED" if used >= most else "")
    return f"| {what} | {share:.1f}% | {goal} | {used:.1f} | {limit} |"


def _passing(rate, baseline_rate):
    def change(figures, random, suite, variant, share):
        chance = rate if variant.is_working_tree else baseline_rate
        return replace(figures, passed=random.random() < chance)

    return change


def _following(*rates, passes=1):
    """Each pair is how often an expectation is followed with the working tree, and without."""

    def change(figures, random, suite, variant, share):
        side = 0 if variant.is_working_tree else 1
        followed = tuple(random.random() < pair[side] for pair in rates)
        return replace(figures, passed=random.random() < passes, followed=followed)

    return change


def _gives_up(figures, random, suite, variant, share):
    if variant.is_working_tree and random.random() < 1 / 3:
        return replace(_scaled(figures, 0.2), passed=False)
    return figures


def _heavy_tails(figures, random, *_):
    """One trial in ten takes several times as long, by a Pareto law with no variance."""
    return _scaled(figures, 2 * random.paretovariate(1.5)) if random.random() < 0.1 else figures


def _slowing_down(figures, random, suite, variant, share):
    return replace(figures, seconds=figures.seconds * 2) if share > 0.37 else figures


def _scaled(figures, factor):
    return replace(figures, seconds=figures.seconds * factor, cost_usd=figures.cost_usd * factor)
