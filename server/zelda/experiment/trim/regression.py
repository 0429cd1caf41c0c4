"""Fits a linear model by least squares, with a level of its own for each group of trials."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from operator import mul
from statistics import fmean

from zelda.experiment.statistics import Shift

# With fewer degrees of freedom than this, the noise is not known well enough to use.
_LEAST_FREEDOM = 5


def fit(
    values: Sequence[float],
    columns: Sequence[Sequence[float]],
    groups: Sequence[Hashable],
    least_spread: float,
) -> list[Shift | None] | None:
    """Returns each column's coefficient, or None if the trials are too few for that many.

    A column that the groups and the columns before it explain has no coefficient. The spread of
    the residuals is taken to be at least `least_spread`.
    """
    members = defaultdict(list)
    for row, group in enumerate(groups):
        members[group].append(row)

    def centred(column: Sequence[float]) -> list[float]:
        means = {group: fmean([column[row] for row in rows]) for group, rows in members.items()}
        return [value - means[group] for value, group in zip(column, groups, strict=True)]

    table = [*map(centred, columns), centred(values)]
    matrix = [[sum(map(mul, first, second)) for second in table] for first in table]
    fitted = [_sweep(matrix, index) for index in range(len(columns))]
    freedom = len(values) - len(members) - sum(fitted)
    if freedom < _LEAST_FREEDOM:
        return None
    variance = max(matrix[-1][-1] / freedom, least_spread**2)
    return [
        Shift(row[-1], math.sqrt(variance * row[index]), freedom) if fitted[index] else None
        for index, row in enumerate(matrix[:-1])
    ]


def _sweep(matrix: list[list[float]], index: int) -> bool:
    """Takes one column into the model, by Goodnight's sweep, unless it adds nothing new.

    Its row then ends with its coefficient, and has its part of the inverse on the diagonal. The
    last corner holds the sum of the squared residuals.
    """
    pivot = matrix[index][index]
    if pivot < 1e-6:
        return False
    matrix[index][index] = 1
    scaled = matrix[index] = [value / pivot for value in matrix[index]]
    for number, row in enumerate(matrix):
        if number != index:
            factor, row[index] = row[index], 0
            matrix[number] = [a - factor * b for a, b in zip(row, scaled, strict=True)]
    return True
