from xml.etree.ElementTree import fromstring

import pytest

from tests.report.records import evaluation, hostile, store, trials
from zelda.report.junit import run_junit


def parsed(run):
    return fromstring(run_junit(run))


@pytest.mark.parametrize(
    ("verdict", "marks"),
    [
        ("passed", []),
        ("failed", [("failure", "failed")]),
        ("error", [("error", "API_UNAVAILABLE")]),
        ("ungraded", [("skipped", "ungraded")]),
        ("cancelled", [("skipped", "cancelled")]),
        ("pending", [("skipped", "pending")]),
    ],
)
def test_only_a_pass_is_a_bare_case(results, verdict, marks):
    (case,) = parsed(store(results, [evaluation(verdict=verdict)])).iter("testcase")
    assert [(mark.tag, mark.get("type")) for mark in case if mark.tag != "system-out"] == marks


def test_each_suite_and_variant_is_counted(results):
    made = [*trials("a", 1, 2), *trials("a", 0, 2, variant="ref:main"), evaluation("b", "error")]
    root = parsed(store(results, made))

    assert [(s.get("name"), s.get("tests"), s.get("failures")) for s in root] == [
        ("a", "2", "1"),
        ("a (ref:main)", "2", "2"),
        ("b", "1", "0"),
    ]
    assert [root.get(name) for name in ("tests", "errors", "time")] == ["5", "1", "300.000"]


def test_a_failure_gives_criteria_reasons_and_output(results):
    text = parsed(store(results, [evaluation(verdict="failed")])).findtext(".//failure")
    assert "Totals are right\nEach line is rounded." in text
    assert "assert 9.99 == 10" in text
    assert "No test was weakened" not in text


def test_cases_are_told_apart_and_scripted_ones_say_so(results):
    root = parsed(store(results, [evaluation(scripted=True), evaluation()]))
    assert [case.get("name") for case in root.iter("testcase")] == ["e0 (scripted)", "e1"]


def test_any_text_gives_valid_xml(results):
    root = parsed(hostile(results))
    assert "<script>" in root.findtext(".//failure")
    assert "\\x00\\x1b" in root.findtext(".//error")
