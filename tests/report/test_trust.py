"""What a run says of its suites and its judge, and how a person overrules that judge."""

import pytest

from tests.machine import LOCAL, suite, write
from tests.records import changed
from tests.report.records import evaluation, provenance, store, trials
from zelda.commands.overrule import overrule
from zelda.config.project import load_project, load_suites
from zelda.errors import ZeldaError
from zelda.records.results import Results
from zelda.report.markdown import run_summary_markdown
from zelda.report.trust import judge_notes, suites_that_tell_nothing
from zelda.runs.status import read_run


def test_a_suite_that_never_passes_is_named_with_its_commonest_cause():
    slow = [*trials("slow", 0, 3, ending="max_turns"), evaluation("slow", "failed")]
    others = [*trials("hard", 1, 5), *trials("new", 0, 2), *trials("strict", 0, 3)]
    first, second = suites_that_tell_nothing([*slow, *others])
    assert first.startswith("slow passed in none of its 4 trials")
    assert "In 3 of them" in first and "Raise that limit" in first
    assert second.startswith("strict")


def test_a_suite_with_trials_to_come_is_not_given_up():
    assert suites_that_tell_nothing([*trials("a", 0, 3), evaluation("a", "pending")]) == []


@pytest.fixture
def project(tmp_path):
    write(tmp_path, {"zelda.config.yaml": LOCAL, "zelda/test-basket.yaml": suite()})
    project = load_project(tmp_path)
    origin = provenance({}).with_suite(load_suites(project)[0].as_json())
    passes = [changed(one, provenance=origin) for one in trials("basket", 2, 2)]
    store(Results(project.results_dir), passes)
    return project


def run_of(project):
    return read_run(Results(project.results_dir), "RUN-20260115-001")


def test_a_persons_answer_counts_beside_the_judges_and_measures_it(project):
    assert "has not been checked" in run_summary_markdown(run_of(project))
    overrule(project, "e0", 1, "fail", "It rounds twice.")
    run = run_of(project)
    ruling = run.evaluations[0].metrics.rulings[0]
    assert (ruling.answer, ruling.judge_verdict, run.tallies[0].passed) == ("fail", "pass", 1)
    assert ruling.reasoning.startswith("A person ruled fail: It rounds twice. The judge said pass")
    assert "right in 0 of 1" in judge_notes(run)[0]
    assert "False passes: 1 of 1" in judge_notes(run)[0]

    again = overrule(project, "e0", 1, "pass", "")
    assert (again.outcome, again.metrics.rulings[0].judge_verdict) == ("passed", "pass")
    assert "right in 1 of 1" in judge_notes(run_of(project))[0]


@pytest.mark.parametrize("number", [0, 9])
def test_a_criterion_that_is_not_there_is_refused_with_those_that_are(project, number):
    with pytest.raises(ZeldaError) as refused:
        overrule(project, "e0", number, "fail", "")
    assert "1. Totals are right" in refused.value.user_message
    assert run_of(project).tallies[0].passed == 2
