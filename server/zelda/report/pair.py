"""Two evaluations side by side, as JSON and as plain tables."""

from typing import Any

from zelda.analysis.differences import other_differences, piece_differences
from zelda.records.criteria import criteria
from zelda.records.evaluation import Evaluation
from zelda.report import figures
from zelda.report.effects import Table
from zelda.report.shapes import evaluation_json


def pair_json(a: Evaluation, b: Evaluation) -> dict[str, Any]:
    scores = [{name: metric.score for name, metric in e.metrics.items()} for e in (a, b)]
    verdicts = [{criterion.text: criterion.verdict for criterion in criteria(e)} for e in (a, b)]
    metrics = []
    for name in scores[0] | scores[1]:
        first, second = scores[0].get(name), scores[1].get(name)
        change = None if first is None or second is None else round(second - first, 1)
        metrics.append({"metric": name, "a": first, "b": second, "difference": change})
    return {
        "a": evaluation_json(a),
        "b": evaluation_json(b),
        "metrics": metrics,
        "criteria": [
            {"criterion": text, "a": verdicts[0].get(text), "b": verdicts[1].get(text)}
            for text in verdicts[0] | verdicts[1]
        ],
        "pieces": piece_differences(a, b),
        "warnings": other_differences([a], [b]),
    }


def pair_tables(a: Evaluation, b: Evaluation) -> list[Table]:
    pair = pair_json(a, b)
    scores = [["outcome", *(e.verdict.replace("_", " ") for e in (a, b)), ""]]
    for row in pair["metrics"]:
        change = f"{row['difference']:+g}" if row["difference"] else ""
        scores.append([row["metric"], figures.score(row["a"]), figures.score(row["b"]), change])
    scores.append(["cost", *(figures.cost(e.cost_usd, e.scripted) for e in (a, b)), ""])
    scores.append(["time", *(figures.duration(e.duration_ms) for e in (a, b)), ""])
    judged = [[row["criterion"], row["a"] or "–", row["b"] or "–"] for row in pair["criteria"]]
    tables = [
        Table(["", "A", "B", "change"], scores),
        Table(["criterion", "A", "B"], judged),
        Table(["set-up", ""], [[*change] for change in (pair["pieces"] or {}).items()]),
    ]
    return [table for table in tables if table.rows]


def pair_caveats(a: Evaluation, b: Evaluation) -> list[str]:
    pieces = piece_differences(a, b)
    same = "The set-up was not recorded." if pieces is None else "The set-up is the same."
    alone = "One trial of each cannot show that a change helped."
    return [*[same] * (not pieces), *other_differences([a], [b]), alone]
