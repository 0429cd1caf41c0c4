"""How well `zelda trim` tells the pieces of a set-up apart, and how many evaluations it takes.

Each row drives the product's own design and analysis, with five suites. The noise is that of real
sessions without a set-up, and each piece's effect is planted in it.
"""

import os
from dataclasses import replace
from statistics import fmean

from tests.bench import real_trials
from tests.experiment.trimming import numbered, trimmed

EXPERIMENTS = int(os.environ.get("ZELDA_EXPERIMENTS", 1000))
AGENTS = ["claude-sonnet", "claude-opus"]
HEADER = "| | Result | Target | Evaluations | At most |"
FAST, SOUND, DEAR, TWIN, OTHER_TWIN = (f"piece-{n}" for n in range(5))


def measure(folder):
    if not real_trials.FILE.exists():
        yield real_trials.ABSENT
        return
    sessions = real_trials.load()

    def trims(change, pieces=20, count=EXPERIMENTS):
        def one(seed):
            pools = sessions[AGENTS[seed % len(AGENTS)], "none"]

            def world(random, suite, left_out):
                return change(random.choice(pools[suite]), random, left_out)

            return trimmed(world, seed, numbered(pieces))

        return [one(seed) for seed in range(count)]

    planted = trims(_three_that_matter)
    yield _row("a piece that cuts time by 30% is kept", planted, _keeps(FAST), 98)
    yield _row("one that lifts passes from 30% to 90% is kept", planted, _keeps(SOUND), 98)
    yield _row("one that raises cost by 35% is named", planted, _names_the_dear_one, 85)
    yield _row("the others are removed, and that is confirmed", planted, _share_removed, 80)
    yield _row("one of the others is said to help or hurt", planted, _false_claim(3), -5)
    for what, change in [("passes", _twins_lift_passes), ("time", _twins_save_time)]:
        name = f"of two that cover for each other on {what}, one is kept"
        yield _row(name, trims(change), _keeps(TWIN, OTHER_TWIN), 95)
    idle = trims(lambda figures, random, _: replace(figures, passed=random.random() < 0.7))
    yield _row("no piece matters, 70% pass: any is said to help or hurt", idle, _false_claim(0), -5)
    many = trims(_three_that_matter, 60, EXPERIMENTS // 10)
    yield _row("60 pieces: the first two are kept", many, _keeps_both, 98)
    yield _row("60 pieces: the others are removed, and confirmed", many, _share_removed, 80)
    ratio = _used(many) / _used(planted)
    yield f"| evaluations for 60 pieces, beside 20 | {ratio:.2f} times | at most 2 | | |"


def _row(what, trims, found, target):
    """A negative `target` is the most that is allowed."""
    share = 100 * fmean(map(found, trims))
    goal = f"at least {target}%" if target > 0 else f"at most {-target}%"
    if share < target or 0 < -target < share:
        goal += " MISSED"
    most = max(len(trim.evaluations) for trim in trims)
    return f"| {what} | {share:.1f}% | {goal} | {_used(trims):.0f} | {most} |"


def _used(trims):
    return fmean(len(trim.evaluations) for trim in trims)


def _three_that_matter(figures, random, left_out):
    return replace(
        figures,
        passed=random.random() < (0.3 if SOUND in left_out else 0.9),
        seconds=figures.seconds * (1 if FAST in left_out else 0.7),
        cost_usd=figures.cost_usd * (1 if DEAR in left_out else 1.35),
    )


def _twins_lift_passes(figures, random, left_out):
    both_gone = TWIN in left_out and OTHER_TWIN in left_out
    return replace(figures, passed=random.random() < (0.3 if both_gone else 0.9))


def _twins_save_time(figures, random, left_out):
    both_gone = TWIN in left_out and OTHER_TWIN in left_out
    return replace(figures, seconds=figures.seconds * (1 if both_gone else 0.7))


def _keeps(*any_of):
    return lambda trim: any(piece not in trim.removed for piece in any_of)


def _keeps_both(trim):
    return FAST not in trim.removed and SOUND not in trim.removed


def _names_the_dear_one(trim):
    return any(e.measure == "cost" and e.verdict == "hurts" for e in trim.pieces[2].effects)


def _share_removed(trim):
    return fmean(one.advice == "remove" and trim.confirmed for one in trim.pieces[3:])


def _false_claim(planted):
    def is_made(trim):
        effects = (effect for one in trim.pieces[planted:] for effect in one.effects)
        return any(effect.verdict in ("helps", "hurts") for effect in effects)

    return is_made
