"""Two evaluations side by side."""

from typing import Any

from rich.console import RenderableType

from zelda.analysis.differences import other_differences, piece_differences
from zelda.records.criteria import criteria
from zelda.records.evaluation import Evaluation
from zelda.report import figures
from zelda.report.shapes import evaluation_json
from zelda.report.terminal import Cell, facts, grid, plain, stack, state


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


def pair_view(a: Evaluation, b: Evaluation) -> RenderableType:
    pair = pair_json(a, b)
    rows: list[list[Cell]] = [["outcome", state(a.verdict), state(b.verdict), ""]]
    rows += [
        [
            row["metric"],
            figures.score(row["a"]),
            figures.score(row["b"]),
            _change(row["difference"]),
        ]
        for row in pair["metrics"]
    ]
    rows += [
        ["cost", *(figures.cost(e.cost_usd, e.scripted) for e in (a, b)), ""],
        ["time", *(figures.duration(e.duration_ms) for e in (a, b)), ""],
    ]
    judged = [
        [row["criterion"], state(row["a"] or "–"), state(row["b"] or "–")]
        for row in pair["criteria"]
    ]
    return stack(
        facts({"A": a.id, "B": b.id}),
        grid(rows, ["", "A", "B", "change"], right=[1, 2, 3]),
        grid(judged, ["criterion", "A", "B"]) if judged else None,
        pieces_view(pair["pieces"]),
        *(plain(warning, "yellow") for warning in pair["warnings"]),
        plain("One trial of each cannot show that a change helped.", "dim"),
    )


def pieces_view(pieces: dict[str, str] | None) -> RenderableType:
    if not pieces:
        return plain(
            "The set-up was not recorded." if pieces is None else "The set-up is the same.", "dim"
        )
    return grid([[piece, change] for piece, change in pieces.items()], ["set-up", ""])


def _change(difference: float | None) -> Cell:
    if not difference:
        return ""
    return plain(f"{difference:+g}", "green" if difference > 0 else "red")
