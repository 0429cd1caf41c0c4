"""Fills the templates. Every value passes through `_inert`, and is then escaped."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from zelda import __version__
from zelda.records.evaluation import Evaluation
from zelda.records.results import Results
from zelda.report import details, expectations, failures, figures, trust, wording
from zelda.report.decision import statistics, summary
from zelda.report.decision.edit import edit_of
from zelda.report.decision.next_step import next_step
from zelda.report.decision.trim import summarise_trim
from zelda.report.html import plots
from zelda.report.html.evidence import cut, evidence, rooms
from zelda.report.html.scatter import scatters
from zelda.report.text import counted, one_line, visible
from zelda.runs.edit import read_edit
from zelda.runs.status import Run, read_evaluation, read_run

_EDIT_LINES = 200


def page_of(results: Results, id: str) -> bytes:
    if results.is_run(id):
        return run_html(read_run(results, id), results)
    return evaluation_html(read_evaluation(results, id), results)


def run_html(run: Run, results: Results) -> bytes:
    graded = [e for e in run.evaluations if e.state in ("passed", "failed")]
    decision = summary.decision_of(run)
    only, trim = decision and decision.only, summarise_trim(run, _EDIT_LINES)
    lead = trim or decision
    return _render(
        "run.html",
        [evaluation for tally in run.tallies for evaluation in tally.evaluations],
        results,
        decision,
        title=run.id,
        heading=lead.headline if lead else summary.in_a_line(run),
        edit=only and edit_of(only, read_edit(run.folder), _EDIT_LINES),
        step=trim.step if trim else next_step(run, decision),
        trim=trim,
        run=run,
        overall=figures.pass_rate(sum(e.outcome == "passed" for e in graded), len(graded)),
    )


def evaluation_html(evaluation: Evaluation, results: Results) -> bytes:
    heading = f"{figures.label(evaluation)}: {figures.state_of(evaluation)}"
    return _render("single.html", [evaluation], results, None, title=evaluation.id, heading=heading)


def _render(
    template: str,
    evaluations: Sequence[Evaluation],
    results: Results,
    decision: summary.Decision | None,
    **values: object,
) -> bytes:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_inert,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "one_line": one_line}
    room = rooms(evaluations)
    environment.globals |= {
        "wording": wording,
        "figures": figures,
        "plots": plots,
        "scatters": scatters,
        "details": details,
        "trust": trust,
        "failures": failures,
        "expectations": expectations,
        "statistics": statistics,
        "summary": summary,
        "decision": decision,
        "trial_name": lambda evaluation: summary.trial_name(evaluation, decision),
        "evidence": lambda evaluation: evidence(evaluation, results, room[evaluation.id]),
        # Anchors are numbered, because an id may hold any character.
        "anchors": {e.id: f"evaluation-{n}" for n, e in enumerate(evaluations, 1)},
    }
    style = (files(__package__) / "templates" / "style.css").read_text(encoding="utf-8")
    page = environment.get_template(template).render(
        evaluations=evaluations,
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        version=__version__,
        **values,
    )
    return page.encode()


def _inert(value: object) -> object:
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    return visible(cut(value))
