"""Corrects a run's price as its trials end."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from statistics import fmean

from zelda.records.evaluation import Evaluation
from zelda.records.variant import Variant


def forecast(
    evaluations: Sequence[Evaluation], costs: Mapping[str, float], done: Set[str], left: Set[str]
) -> float | None:
    """Returns what the run will have cost once all the trials that are `left` have run.

    Only those that are `done` show what a whole trial costs. There is no forecast until each
    variant has one with a price, since another variant may have another model.
    """
    of_variant: dict[Variant, list[float]] = defaultdict(list)
    of_cell: dict[tuple[Variant, str], list[float]] = defaultdict(list)
    for one in evaluations:
        if one.id in done and costs[one.id]:
            of_variant[one.variant].append(costs[one.id])
            of_cell[one.variant, one.suite].append(costs[one.id])
    coming = [one for one in evaluations if one.id in left]
    # A trim's later stages are not planned yet, so a sum would be too low.
    if not coming or coming[0].trim or any(one.variant not in of_variant for one in coming):
        return None
    by_variant = {variant: fmean(paid) for variant, paid in of_variant.items()}
    by_cell = {cell: fmean(paid) for cell, paid in of_cell.items()}
    return sum(costs.values()) + sum(
        by_cell.get((one.variant, one.suite), by_variant[one.variant]) for one in coming
    )


def forecast_of(evaluations: Sequence[Evaluation]) -> float | None:
    return forecast(
        evaluations,
        {one.id: one.cost_usd for one in evaluations},
        done={one.id for one in evaluations if one.status == "done"},
        left={one.id for one in evaluations if one.unfinished},
    )
