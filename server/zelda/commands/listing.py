"""Lists everything in the results folder."""

from dataclasses import dataclass, field

from zelda.errors import ZeldaError
from zelda.records.evaluation import Evaluation
from zelda.records.results import Results
from zelda.runs.ids import find_id
from zelda.runs.status import Run, read_evaluation, read_run


@dataclass
class Listing:
    """Holds the stored evaluations and runs, the newest first."""

    evaluations: list[Evaluation] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    damaged: list[ZeldaError] = field(default_factory=list)


def list_results(results: Results) -> Listing:
    listing, read, others = Listing(), {}, []
    for name in results.names():
        try:
            if results.is_evaluation(name):
                read[name] = read_evaluation(results, name)
            else:
                others.append(name)
        except ZeldaError as error:
            listing.damaged.append(error)
    for name in others:
        try:
            if results.is_run(name):
                listing.runs.append(read_run(results, name, read))
        except ZeldaError as error:
            listing.damaged.append(error)
    listing.evaluations = sorted(read.values(), key=lambda e: (e.timestamp, e.id), reverse=True)
    listing.runs.sort(key=lambda run: (run.file.created_at, run.id), reverse=True)
    return listing


def list_run(results: Results, name: str) -> Listing:
    run = read_run(results, find_id(results, name, "run"))
    return Listing(run.evaluations, [run])
