"""Sums up how often an expectation was followed with a piece of the set-up, and without it."""

from collections.abc import Iterator
from dataclasses import dataclass

from zelda.config.expectations import Expectation
from zelda.experiment.comparison import Comparison
from zelda.records.procedure import EXPECT


@dataclass(frozen=True)
class Adherence:
    expectation: Expectation
    """This is the expectation as the run had it."""
    pieces: dict[str, bool]
    """The sides differed in these. True says that the other side lacked the whole piece."""
    with_it: tuple[int, int]
    without: tuple[int, int]
    """These count the trials that followed it, and those that followed or broke it."""
    is_clear: bool
    """The difference is more than chance would explain."""


def adherence_in(comparison: Comparison) -> Iterator[Adherence]:
    if comparison.under_way or not comparison.expectations:
        return
    own, other = comparison.variant_trials, comparison.baseline_trials
    if comparison.piece:
        pieces, own = {comparison.piece: True}, other
    else:
        differing = comparison.piece_differences or {}
        pieces = {piece: how == "added" for piece, how in differing.items()}
    origins = {trial.suite: trial.provenance for trial in own if trial.provenance}
    suites = [origin.resolved_suite() for origin in origins.values()]
    known = {EXPECT + one.name: one for suite in suites for one in suite.expectations}
    for name, evidence in comparison.expectations.items():
        total = evidence.total
        sides = [(total.passed, total.n), (total.baseline_passed, total.baseline_n)]
        with_it, without = reversed(sides) if comparison.piece else sides
        if name in known and total.n and total.baseline_n:
            is_clear = comparison.measure(name).verdict in ("better", "worse")
            yield Adherence(known[name], pieces, with_it, without, is_clear)
