"""Turns the next step after a run into the button that does it in an editor."""

import math
from statistics import fmean
from typing import Literal

from pydantic import Field

from zelda.errors import Code
from zelda.records.evaluation import Evaluation
from zelda.records.files import Record
from zelda.report.decision.next_step import NextStep
from zelda.report.decision.summary import Decision
from zelda.report.editor.rows import Row, evaluation_row, run_row
from zelda.report.text import counted, one_line
from zelda.runs.status import Run

_ABOUT_THE_KEY = (Code.API_KEY_MISSING, Code.API_KEY_REFUSED)
_BUDGET_HEADROOM = 1.5


class Button(Record):
    """This button does the next step after a run."""

    title: str = Field(description="What it says.")
    action: Literal[
        "resume",
        "runSuite",
        "ablate",
        "newSuite",
        "setKey",
        "sourceControl",
        "open",
        "showTranscript",
        "showChanges",
        "applyChanges",
    ] = Field(description="What it does. The server itself does `resume`.")
    row: Row | None = Field(default=None, description="The run or evaluation that it acts on.")
    file: str | None = Field(default=None, description="The file to open, from the project.")
    trials: int = Field(default=0, description="How many trials of each suite it adds.")
    budget_usd: float | None = Field(default=None, description="The budget to resume with.")


def button_for(run: Run, step: NextStep, decision: Decision | None) -> Button | None:
    """Returns None where the step is only to choose, or to leave things as they are."""
    errors = [one for one in run.evaluations if one.error]
    # A cluster's workers have their own keys.
    if any(e.error and e.error.code in _ABOUT_THE_KEY and not e.worker for e in errors):
        return Button(title="Set API key", action="setKey")
    match (step.command or "").split()[1:]:
        case ["resume", _, "--trials", _] if step.trials:
            title = f"Add {counted(step.trials, 'trial')}"
            return Button(title=title, action="resume", trials=step.trials)
        case ["resume", _, "--budget", _]:
            budget = _budget_to_finish(run)
            return Button(title=f"Resume, up to ${budget:,}", action="resume", budget_usd=budget)
        case ["resume", *_]:
            return Button(title="Resume", action="resume")
        case ["show", *_, "--diff"] if step.evaluation:
            row = evaluation_row(step.evaluation, None, decision)
            return Button(title="Show changes", action="showChanges", row=row)
        case ["show", *_] if step.evaluation:
            return _transcript(step.evaluation, decision)
        case ["apply", *_]:
            row = run_row(run, live=False)
            return Button(title="Apply the trim", action="applyChanges", row=row)
        case ["ablate", *_]:
            return Button(title="Test each piece", action="ablate")
        case ["new", *_]:
            return Button(title="New suite", action="newSuite")
        case ["run"]:
            return Button(title="Run a suite", action="runSuite")
        case ["run", "--against", *_]:
            return _open_the_setup(run)
    if decision and (button := _act_on_advice(decision)):
        return button
    return _transcript(errors[0], decision) if errors else None


def _act_on_advice(decision: Decision) -> Button | None:
    first = decision.summaries[0]
    if first.answer == "remove" and first.conclusion.piece:
        return _open(first.conclusion.piece)
    if first.conclusion.baseline.kind == "ref" and first.answer in ("keep", "revert"):
        return Button(title="Open Source Control", action="sourceControl")
    return None


def _transcript(evaluation: Evaluation, decision: Decision | None) -> Button | None:
    row = evaluation_row(evaluation, None, decision)
    if "transcript" not in row.actions:
        return None
    return Button(title="Show transcript", action="showTranscript", row=row)


def _open_the_setup(run: Run) -> Button | None:
    """The instructions nearest to the project's top are the likeliest to be edited."""
    origin = next((one.provenance for one in run.evaluations if one.provenance), None)
    written = [id for id in origin.pieces if _file_of(id).endswith(".md")] if origin else []
    return _open(min(written, key=lambda id: _file_of(id).count("/"))) if written else None


def _open(piece: str) -> Button | None:
    if piece.startswith("plugin:"):
        return None
    file = _file_of(piece)
    return Button(title=f"Open {one_line(file, 40)}", action="open", file=file)


def _file_of(piece: str) -> str:
    return piece.partition("#")[0]


def _budget_to_finish(run: Run) -> int:
    paid = [one.cost_usd for one in run.evaluations if one.status == "done"]
    missing = max(run.planned_count, len(run.evaluations)) - len(paid)
    return math.floor(run.cost_usd + _BUDGET_HEADROOM * missing * fmean(paid or [1])) + 1
