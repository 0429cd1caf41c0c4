"""Runs whole trims in memory, through the product's own design and analysis.

A `world` is a function of a random generator, a suite's number and the ids of the pieces that are
left out. It returns that trial's `Figures`, or the fields of its record.
"""

import random

from zelda.experiment.trim.conclusion import Trim
from zelda.experiment.trim.design import design_trim
from zelda.experiment.trim.stages import next_stage
from zelda.records.evaluation import EvaluationSpec, SuiteSummary
from zelda.records.procedure import Procedure
from zelda.records.trim import TrimPiece


def numbered(count):
    return [TrimPiece(id=f"piece-{n}", kind="section", tokens=100) for n in range(count)]


def trimmed(world, seed, pieces=None, suites=5):
    chance = random.Random(seed)
    design = design_trim(pieces or numbered(20), [str(n) for n in range(suites)], seed)
    blank = {
        name: EvaluationSpec(
            test_suite=SuiteSummary(name=name), procedure=Procedure()
        ).new_evaluation("")
        for name in design.suites
    }
    trim = Trim(design, [])
    while stage := next_stage(trim):
        records = [
            blank[one.suite].model_copy(
                update={"variant": one.variant, "trim": one.trim, "trial": one.round}
                | _fields(world(chance, int(one.suite), one.trim.left_out))
            )
            for one in stage
        ]
        trim = Trim(design, [*trim.evaluations, *records])
    return trim


def _fields(figures):
    return figures if isinstance(figures, dict) else figures.as_fields()
