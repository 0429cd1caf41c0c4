"""Stored runs and evaluations, a line each."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from zelda.records.evaluation import WORKING_TREE, Evaluation
from zelda.report import figures
from zelda.report.terminal import colour_of
from zelda.report.text import one_line
from zelda.runs.status import Run

_HEADINGS = {
    "functionalCorrectness": "tests",
    "requirementFulfillment": "criteria",
    "efficiency": "effic.",
    "toolUsage": "tools",
    "codeQuality": "lint",
    "complexity": "compl.",
}
Rows = list[list[str]]


def run_rows(runs: Sequence[Run]) -> Rows:
    rows = [
        [
            run.id,
            run.status,
            figures.tally(run.evaluations),
            figures.cost(run.cost_usd, run.scripted),
            one_line(run.file.summary or run.file.phase or "", 50),
        ]
        for run in runs
    ]
    return [["run", "status", "evaluations", "cost", ""], *rows]


def evaluation_rows(evaluations: Sequence[Evaluation]) -> Rows:
    used = {name for evaluation in evaluations for name in evaluation.metrics}
    names = [name for name in _HEADINGS if name in used]
    variants = any(evaluation.variant != WORKING_TREE for evaluation in evaluations)
    rows = [
        [
            e.id,
            e.verdict,
            *["" if e.variant == WORKING_TREE else one_line(e.variant, 60)] * variants,
            *(figures.score(e.metrics[name].score) if name in e.metrics else "" for name in names),
            figures.cost(e.cost_usd, e.scripted),
        ]
        for e in evaluations
    ]
    headings = [*["variant"] * variants, *(_HEADINGS[name] for name in names)]
    return [["evaluation", "outcome", *headings, "cost"], *rows]


def aligned(rows: Rows) -> Iterator[str]:
    """By hand: a rich table takes seconds over ten thousand rows."""
    rows = [[one_line(row[0], 300), *row[1:]] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        )
        yield "  ".join(cells).rstrip()


def coloured(rows: Rows) -> Iterator[Text]:
    for number, (line, row) in enumerate(zip(aligned(rows), rows, strict=True)):
        text = Text(line, "" if number else "dim")
        if number:
            start = line.index(f"  {row[1]}") + 2
            text.stylize(colour_of(row[1]), start, start + len(row[1]))
        yield text
