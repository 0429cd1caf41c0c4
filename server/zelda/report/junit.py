"""Renders a run as JUnit XML, for the test view of a CI system."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from zelda.experiment.tally import Tally
from zelda.records.evaluation import Evaluation
from zelda.report import expectations, figures
from zelda.report.details import notes
from zelda.report.excerpts import both_ends
from zelda.report.failures import failed_commands, limit_reached
from zelda.report.text import one_line, visible
from zelda.runs.status import Run

_OUTPUT_LINES = 40
_OUTPUT_CHARACTERS = 8_000
_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def run_junit(run: Run) -> bytes:
    root = Element("testsuites", name=figures.mark_scripted(run.id, run.scripted))
    root.extend(_suite(tally) for tally in run.tallies)
    _count(root, run.duration_ms)
    for element in root.iter():
        element.text = element.text and _legal(element.text)
        element.attrib = {name: _legal(value) for name, value in element.attrib.items()}
    indent(root)
    xml: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"


def _suite(tally: Tally) -> Element:
    name = figures.with_variant(tally.suite, tally.variant)
    suite = Element("testsuite", name=name)
    trials = Counter(evaluation.trial for evaluation in tally.evaluations)
    for evaluation in tally.evaluations:
        # CI systems merge cases of one name, and a run that a person wrote may repeat a trial.
        title = evaluation.id if trials[evaluation.trial] > 1 else figures.label(evaluation)
        case = SubElement(
            suite,
            "testcase",
            classname=name,
            name=figures.mark_scripted(title, evaluation.scripted),
            time=_seconds(evaluation.duration_ms),
        )
        if evaluation.flags:
            properties = SubElement(case, "properties")
            for flag in evaluation.flags:
                SubElement(properties, "property", name="flag", value=flag)
        if evaluation.state != "passed":
            case.append(_why_not_passed(evaluation))
        about = f"{evaluation.id}: {figures.circumstances(evaluation)}"
        SubElement(case, "system-out").text = "\n".join(
            [about, *notes(evaluation), *expectations.asides(evaluation)]
        )
    _count(suite, tally.duration_ms)
    return suite


def _why_not_passed(evaluation: Evaluation) -> Element:
    """Returns the element that says why a case did not pass.

    JUnit reads a bare case as a pass, so whatever has no grade is marked `skipped`.
    """
    if error := evaluation.error:
        return _result("error", error.code, [error.message, error.user_message])
    if evaluation.state == "error":
        return _result("error", "error", ["The evaluation ended in an error."])
    if evaluation.state == "failed":
        return _result("failure", "failed", _failures(evaluation) or ["The evaluation failed."])
    if evaluation.status == "done":
        causes = _unknowns(evaluation) or ["No metric that decides the outcome gave a result."]
        return _result("skipped", "ungraded", [f"Ungraded, not passed. {causes[0]}", *causes[1:]])
    if evaluation.unfinished:
        return _result("skipped", evaluation.status, ["Not finished."])
    return _result("skipped", "cancelled", [f"Cancelled. {evaluation.skipped or ''}".strip()])


def _failures(evaluation: Evaluation) -> list[str]:
    limit = limit_reached(evaluation)
    checks = evaluation.metrics.functional_correctness
    return [
        *([f"{limit.capitalize()}."] if limit else []),
        *([checks.reasoning] if checks and checks.passed is False and checks.reasoning else []),
        *expectations.causes(evaluation, "broken"),
        *_criteria(evaluation, "fail", "Failed criterion"),
        *(
            f"{failed.title}\n{both_ends(failed.output, _OUTPUT_CHARACTERS)}".rstrip()
            for failed in failed_commands(evaluation, _OUTPUT_LINES)
        ),
    ]


def _unknowns(evaluation: Evaluation) -> list[str]:
    unmeasured = [
        f"{n}: {m.reasoning}" for n, m in evaluation.metrics.by_name().items() if m.score is None
    ]
    return (
        _criteria(evaluation, "unknown", "Unknown criterion")
        + expectations.causes(evaluation, "unknown")
        + unmeasured
    )


def _criteria(evaluation: Evaluation, answer: str, label: str) -> list[str]:
    return [
        f"{label}: {c.criterion}\n{c.reasoning}"
        for c in evaluation.metrics.rulings
        if c.answer == answer
    ]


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
    """Replaces control codes, U+FFFE and U+FFFF, which XML 1.0 cannot hold even as references."""
    return re.sub("[\ufffe\uffff]", "\ufffd", visible(text))
