"""Lists stored runs and evaluations, one on each line."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from zelda.records.evaluation import Evaluation
from zelda.report import figures
from zelda.report.terminal.blocks import colour_of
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
            figures.state_counts(run.evaluations),
            figures.paid_for(run.evaluations),
            one_line(run.file.summary or run.file.phase or "", 50),
        ]
        for run in runs
    ]
    return [["run", "status", "evaluations", "cost", ""], *rows]


def evaluation_rows(evaluations: Sequence[Evaluation]) -> Rows:
    used = {name for evaluation in evaluations for name in evaluation.metrics.by_name()}
    names = [name for name in _HEADINGS if name in used]
    variants = any(not evaluation.variant.is_working_tree for evaluation in evaluations)
    header = ["evaluation", "outcome"]
    if variants:
        header.append("variant")
    rows = [[*header, *(_HEADINGS[name] for name in names), "cost"]]
    for e in evaluations:
        row = [e.id, figures.state_of(e) if e.is_flagged_pass else e.state]
        if variants:
            row.append("" if e.variant.is_working_tree else one_line(e.variant.name, 60))
        rows.append([*row, *_scores(e, names), figures.paid_for([e])])
    return rows


def aligned(rows: Rows) -> Iterator[str]:
    """Aligns the columns by hand, because a rich table takes seconds for ten thousand rows."""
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


def _scores(evaluation: Evaluation, names: Sequence[str]) -> list[str]:
    measured = evaluation.metrics.by_name()
    return [figures.score(measured[name].score) if name in measured else "" for name in names]
