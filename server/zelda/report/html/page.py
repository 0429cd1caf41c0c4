"""Fill the templates. Every value passes through `_inert`, and is then escaped."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from zelda import __version__
from zelda.records.evaluation import Evaluation
from zelda.records.results import Results
from zelda.report import coverage, effects, figures
from zelda.report.html import plots
from zelda.report.html.evidence import cut, evidence
from zelda.report.text import counted, one_line, visible
from zelda.runs.status import Run, read_evaluation, read_run

# In characters: the diffs and transcripts of a page share one allowance, so that a browser
# can still open a run of thousands.
_PAGE, _LEAST, _MOST = 10_000_000, 2_000, 150_000


def page_of(results: Results, id: str) -> bytes:
    if results.is_run(id):
        return run_html(read_run(results, id), results)
    return evaluation_html(read_evaluation(results, id), results)


def run_html(run: Run, results: Results) -> bytes:
    graded = [e for e in run.evaluations if e.verdict in ("passed", "failed")]
    return _render(
        "run.html",
        [evaluation for tally in run.tallies for evaluation in tally.evaluations],
        results,
        title=run.id,
        run=run,
        overall=figures.pass_rate(sum(e.outcome == "passed" for e in graded), len(graded)),
    )


def evaluation_html(evaluation: Evaluation, results: Results) -> bytes:
    return _render("single.html", [evaluation], results, title=evaluation.id)


def _render(
    template: str, evaluations: Sequence[Evaluation], results: Results, **values: object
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
    room = min(max(_PAGE // (2 * len(evaluations) or 1), _LEAST), _MOST)
    environment.globals |= {
        "coverage": coverage,
        "effects": effects,
        "figures": figures,
        "plots": plots,
        "evidence": lambda evaluation: evidence(evaluation, results, room),
        # Numbers, because an id may hold anything.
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
