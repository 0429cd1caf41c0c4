"""Words the message that an editor shows when a run ends."""

from dataclasses import dataclass
from typing import Literal

from zelda.report.decision.next_step import NextStep, next_step
from zelda.report.decision.summary import Decision, decision_of, title
from zelda.report.decision.trim import summarise_trim
from zelda.report.editor.button import Button, button_for
from zelda.report.failures import reason, shared_errors
from zelda.report.text import capitalised, one_line
from zelda.runs.status import Run


@dataclass(frozen=True)
class ClosingMessage:
    level: Literal["info", "warning", "error"]
    text: str
    button: Button | None
    """It does the run's next step."""


def closing_message(run: Run) -> ClosingMessage:
    if (trim := summarise_trim(run)) and not run.trim_is_open:
        parts = ["Scripted." if run.scripted else None, trim.headline, trim.bounds, trim.step.text]
        text = " ".join(one_line(part, 300) for part in parts if part)
        doubted = trim.objections or trim.tone == "unsure"
        button = button_for(run, trim.step, None)
        return ClosingMessage("warning" if doubted else "info", f"{text} ({run.id})", button)
    decision = decision_of(run)
    step = trim.step if trim else next_step(run, decision)
    button = button_for(run, step, decision)
    if decision and run.status != "cancelled" and any(one.change for one in run.comparisons):
        return _advice(run, decision, step, button)
    if errors := shared_errors(run.evaluations):
        error = errors[0].error
        where = (
            f"In {one_line(errors[0].where(decision), 200)}: " if len(run.evaluations) > 1 else ""
        )
        said = f"{where}{one_line(error.message, 300)}. {error.user_message}"
        return ClosingMessage("error", f"{title(run)}. {said}", button)
    doubtful = [e for e in run.evaluations if e.state in ("failed", "ungraded") or e.flags]
    if len(run.evaluations) == 1 and doubtful and (why := reason(doubtful[0])):
        return ClosingMessage("warning", f"{title(run)}. {why}", button)
    text = f"{title(run)}. {one_line(step.text, 300)}"
    return ClosingMessage("warning" if doubtful else "info", text, button)


def _advice(run: Run, decision: Decision, step: NextStep, button: Button | None) -> ClosingMessage:
    """A message shows only its first line until it is opened, so the answer comes first."""
    said = [decision.headline]
    if only := decision.only:
        if changes := [row.in_brief for row in only.rows if row.tone != "idle"]:
            said.append(f"{capitalised(', '.join(changes))}.")
        passed = next(row for row in only.rows if row.label == "Passed")
        names = only.names
        said.append(f"{passed.before} passed {names.before}, and {passed.after} {names.after}.")
        said += decision.notes
    said += [*decision.objections[:2], step.text]
    if run.scripted:
        said.insert(0, "Scripted.")
    text = " ".join(one_line(sentence, 300) for sentence in said)
    level: Literal["info", "warning"] = "warning" if decision.objections else "info"
    return ClosingMessage(level, f"{text} ({run.id})", button)
