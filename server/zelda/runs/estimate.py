"""What a run will probably cost, by earlier results of its suites."""

import contextlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from zelda.errors import ZeldaError
from zelda.records.evaluation import Evaluation
from zelda.records.results import Results, suite_of

_RECENT = 10


@dataclass(frozen=True)
class Estimate:
    cost_usd: float
    duration_ms: float
    dearest_usd: float
    """Of one evaluation."""
    guessed: list[str]
    """Suites without results of their own, which are taken to be like the others."""


def estimate(results: Results, suites: Iterable[str], jobs: int) -> Estimate | None:
    """`suites` has a name for each evaluation. Scripted results say nothing about real ones."""
    planned = Counter(suites)
    earlier: dict[str, list[Evaluation]] = {suite: [] for suite in planned}
    for id in sorted(results.names(), reverse=True):
        recent = earlier.get(suite_of(id))
        if recent is not None and len(recent) < _RECENT:
            with contextlib.suppress(ZeldaError):
                evaluation = results.load(id)
                recent += [evaluation] * (evaluation.status == "done" and not evaluation.scripted)
    if not (known := [evaluation for recent in earlier.values() for evaluation in recent]):
        return None
    cost = sum(n * fmean(e.cost_usd for e in earlier[s] or known) for s, n in planned.items())
    time = sum(n * fmean(e.duration_ms for e in earlier[s] or known) for s, n in planned.items())
    dearest, guessed = max(e.cost_usd for e in known), [s for s in planned if not earlier[s]]
    return Estimate(cost, time / min(jobs, planned.total()), dearest, guessed)
