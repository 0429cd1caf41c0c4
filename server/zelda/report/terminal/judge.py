"""Shows what `zelda verify --judge` found."""

from rich.console import Group, RenderableType
from rich.text import Text

from zelda.experiment.agreement import Agreement
from zelda.records.judge_checks import JudgeCheck
from zelda.report.terminal.blocks import Cell, grid, indented, plain, stack
from zelda.report.text import one_line
from zelda.report.trust import agreement_in_words

_WORK = {
    "solution": "solution",
    "broken": "a hunk removed",
    "nothing": "no change",
    "claim": "only a claim",
}


def agreement_view(agreement: Agreement, cost: str) -> RenderableType:
    checks = {(one.suite, str(one.work)): one for one in agreement.checks if one.work != "person"}
    rows: list[list[Cell]] = [
        [suite, *(_answer(checks.get((suite, work))) for work in _WORK)]
        for suite in dict.fromkeys(suite for suite, _ in checks)
    ]
    unclear = [
        indented(plain(f"{one.suite}: “{one_line(one.criterion, 100)}”: {one.reason}."))
        for one in agreement.unclear
    ]
    heading = plain("Criteria by which the judge cannot tell good work from bad:", "yellow")
    return stack(
        grid(rows, ["suite", *_WORK.values()]),
        Group(heading, *unclear) if unclear else None,
        plain(f"{agreement_in_words(agreement)} ({cost})", "bold"),
    )


def _answer(check: JudgeCheck | None) -> Text:
    if check is None:
        return plain("not made", "dim")
    said = "pass" if check.passed else "fail" if "fail" in check.answers.values() else "unknown"
    return plain(said, "green") if check.agrees else plain(f"{said}, wrong", "red")
