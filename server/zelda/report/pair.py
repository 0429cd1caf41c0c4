"""Sets two evaluations side by side, as plain tables."""

from zelda.experiment.differences import other_differences, piece_differences
from zelda.records.evaluation import Evaluation
from zelda.report import figures
from zelda.report.json.results import EvaluationPairJson
from zelda.report.wording import Table


def pair_tables(a: Evaluation, b: Evaluation) -> list[Table]:
    pair = EvaluationPairJson.of(a, b)
    scores = [["outcome", *(e.state.replace("_", " ") for e in (a, b)), ""]]
    for row in pair.metrics:
        change = f"{row.difference:+g}" if row.difference else ""
        scores.append([row.metric, figures.score(row.a), figures.score(row.b), change])
    scores.append(["cost", *(figures.paid_for([e]) for e in (a, b)), ""])
    scores.append(["time", *(figures.duration(e.duration_ms) for e in (a, b)), ""])
    judged = [[row.criterion, row.a or "–", row.b or "–"] for row in pair.criteria]
    tables = [
        Table(["", "A", "B", "change"], scores),
        Table(["criterion", "A", "B"], judged),
        Table(["set-up", ""], [[*change] for change in (pair.pieces or {}).items()]),
    ]
    return [table for table in tables if table.rows]


def pair_caveats(a: Evaluation, b: Evaluation) -> list[str]:
    pieces = piece_differences(a, b)
    caveats = []
    if pieces is None:
        caveats.append("The set-up was not recorded.")
    elif not pieces:
        caveats.append("The set-up is the same.")
    caveats += other_differences([a], [b])
    return [*caveats, "One trial of each cannot show that a change helped."]
