"""The judge's rulings in a result, ours or the original's."""

from dataclasses import dataclass

from zelda.records.evaluation import Evaluation


@dataclass(frozen=True)
class Criterion:
    text: str
    verdict: str
    reason: str
    quote: str


def criteria(evaluation: Evaluation) -> list[Criterion]:
    return [
        Criterion(
            str(row.get("criterion", "")),
            row.get("verdict") or ("pass" if row.get("passed") else "fail"),
            str(row.get("reasoning", "")),
            row.get("quote", ""),
        )
        for row in evaluation.details("requirementFulfillment").get("criteria", [])
    ]
