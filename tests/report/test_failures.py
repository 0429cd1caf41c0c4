"""A report says why a trial failed, and what it cuts is never that reason."""

import pytest

from tests.report.outputs import OUTPUTS, PAGES, markdown, page
from tests.report.records import evaluation, patch, store, trials
from zelda.records.transcript import Message, ToolCall, Transcript
from zelda.report.html.evidence import rooms
from zelda.report.html.page import run_html


def failing_tests(output, exit_code=3, timed_out=False):
    details = {"testStatus": "fail", "testCommand": "make check", "testOutput": output}
    details |= {"testExitCode": exit_code, "testTimedOut": timed_out}
    metric = {"metric": "functionalCorrectness", "score": 0, "passed": False, "details": details}
    return evaluation(verdict="failed", metrics={"functionalCorrectness": metric})


@pytest.mark.parametrize("output", PAGES)
@pytest.mark.parametrize(
    ("ending", "said"),
    [((3, False), "exited with 3"), ((None, True), "ran past execution.checkTimeoutSeconds")],
)
def test_a_failing_command_is_named_with_how_it_ended(results, output, ending, said):
    text = output(store(results, [failing_tests("", *ending)]), results)
    assert f"testCommand make check {said}" in text.replace("`", "")


@pytest.mark.parametrize("output", PAGES)
def test_a_failure_outlasts_the_coverage_table_that_follows_it(results, output):
    lines = ["collected", *["ok"] * 200, "FAILED test_total", *["a.py 100%"] * 300, "the end"]
    text = output(store(results, [failing_tests("\n".join(lines))]), results)

    assert all(kept in text for kept in ("collected", "FAILED test_total", "the end", "[cut: "))


@pytest.mark.parametrize("output", [markdown, page])
def test_a_lock_file_leaves_room_for_the_change_after_it(results, output):
    run = store(results, [evaluation()])
    lock = patch("a.lock", [], [f"package {'x' * 80}"] * 2500)
    results.save_patch("e0", lock + patch("z.py", ["wrong"], ["right"]))
    text = output(run, results)

    assert "z.py (" in text and "+right" in text and "more lines" in text


def test_a_long_transcript_and_a_long_result_keep_both_ends(results):
    run = store(results, [evaluation()])
    call = ToolCall(tool_name="Bash", result=f"top{'.' * 50_000}bottom")
    middle = [Message(content="m" * 5_000)] * 100
    said = [Message(content="Opening."), *middle, Message(content="Closing.", tool_calls=[call])]
    results.save_transcript("e0", Transcript(messages=said))
    text = page(run, results)

    assert all(kept in text for kept in ("Opening.", "Closing.", "top..", "..bottom", "more steps"))


def test_failed_trials_get_room_before_passed_ones(results):
    room = rooms(store(results, trials("a", 190, 200)).evaluations)
    assert room["e199"] == 150_000 > 5 * room["e0"]


@pytest.mark.parametrize("output", OUTPUTS)
def test_running_out_of_turns_is_said_before_any_score(results, output):
    run = store(results, [evaluation(outcome="failed", ending="max_turns")])
    assert "The agent ran out of turns." in output(run, results).partition("functionalCorr")[0]


def test_a_closed_row_gives_the_reason_and_an_error_links_to_its_trial(results):
    made = [evaluation(outcome="failed", ending="max_turns"), evaluation("a", "error")]
    text = run_html(store(results, made), results).decode()

    assert '<span class="why">The agent ran out of turns.</span>' in text
    assert '<a href="#evaluation-' in text.partition('id="errors"')[2].partition("</section>")[0]
