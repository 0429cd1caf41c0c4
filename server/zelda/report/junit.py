"""A run as JUnit XML, for the test view of a CI system."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from zelda.analysis.summary import Tally
from zelda.records.criteria import criteria
from zelda.records.evaluation import WORKING_TREE, Evaluation
from zelda.records.transcript import LIMITS
from zelda.report import figures
from zelda.report.details import failing_output, notes
from zelda.report.text import one_line, visible
from zelda.runs.status import Run

_OUTPUT_LINES = 40
_OUTPUT_CHARACTERS = 8_000
_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def run_junit(run: Run) -> bytes:
    root = Element("testsuites", name=run.id + " (scripted)" * run.scripted)
    root.extend(_suite(tally) for tally in run.tallies)
    _count(root, run.duration_ms)
    for element in root.iter():
        element.text = element.text and _legal(element.text)
        element.attrib = {name: _legal(value) for name, value in element.attrib.items()}
    indent(root)
    xml: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"


def _suite(tally: Tally) -> Element:
    name = tally.suite + f" ({tally.variant})" * (tally.variant != WORKING_TREE)
    suite = Element("testsuite", name=name)
    trials = Counter(evaluation.trial for evaluation in tally.evaluations)
    for evaluation in tally.evaluations:
        # CI systems merge cases of one name, and a run that a person wrote may repeat a trial.
        title = evaluation.id if trials[evaluation.trial] > 1 else figures.label(evaluation)
        case = SubElement(
            suite,
            "testcase",
            classname=name,
            name=title + " (scripted)" * evaluation.scripted,
            time=_seconds(evaluation.duration_ms),
        )
        if evaluation.verdict != "passed":
            case.append(_why_not_passed(evaluation))
        about = f"{evaluation.id}: {figures.circumstances(evaluation)}"
        SubElement(case, "system-out").text = "\n".join([about, *notes(evaluation)])
    _count(suite, tally.duration_ms)
    return suite


def _why_not_passed(evaluation: Evaluation) -> Element:
    """JUnit reads a bare case as a pass, so whatever has no grade is `skipped`."""
    if error := evaluation.error:
        return _result("error", error.code, [error.message, error.user_message])
    if evaluation.verdict == "error":
        return _result("error", "error", ["The evaluation ended in an error."])
    if evaluation.verdict == "failed":
        return _result("failure", "failed", _failures(evaluation) or ["The evaluation failed."])
    if evaluation.status == "done":
        causes = _unknowns(evaluation) or ["No metric that decides the outcome gave a result."]
        return _result("skipped", "ungraded", [f"Ungraded, not passed. {causes[0]}", *causes[1:]])
    if evaluation.unfinished:
        return _result("skipped", evaluation.status, ["Not finished."])
    return _result("skipped", "cancelled", [f"Cancelled. {evaluation.skipped or ''}".strip()])


def _failures(evaluation: Evaluation) -> list[str]:
    limit = LIMITS.get(evaluation.ending or "finished")
    checks = evaluation.metrics.get("functionalCorrectness")
    return [
        *([f"{limit.capitalize()}."] if limit else []),
        *([checks.reasoning] if checks and checks.passed is False and checks.reasoning else []),
        *_criteria(evaluation, "fail", "Failed criterion"),
        *(
            f"The end of the output of {command}:\n{output[-_OUTPUT_CHARACTERS:]}"
            for command, output in failing_output(evaluation, _OUTPUT_LINES).items()
        ),
    ]


def _unknowns(evaluation: Evaluation) -> list[str]:
    unmeasured = [f"{n}: {m.reasoning}" for n, m in evaluation.metrics.items() if m.score is None]
    return _criteria(evaluation, "unknown", "Unknown criterion") + unmeasured


def _criteria(evaluation: Evaluation, verdict: str, label: str) -> list[str]:
    return [f"{label}: {c.text}\n{c.reason}" for c in criteria(evaluation) if c.verdict == verdict]


def _result(tag: str, kind: str, paragraphs: list[str]) -> Element:
    element = Element(tag, type=kind, message=one_line(paragraphs[0].split("\n")[0], 300))
    element.text = "\n\n".join(paragraphs)
    return element


def _count(element: Element, duration_ms: int) -> None:
    for name, tag in _COUNTS.items():
        element.set(name, str(sum(1 for _ in element.iter(tag))))
    element.set("time", _seconds(duration_ms))


def _seconds(milliseconds: int) -> str:
    return f"{milliseconds / 1000:.3f}"


def _legal(text: str) -> str:
    """XML 1.0 cannot hold control codes or these two, not even as references."""
    return re.sub("[\ufffe\uffff]", "\ufffd", visible(text))
