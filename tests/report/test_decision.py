"""Every output leads with the same advice, shows the edit and its doubts, and ends in one step."""

import re

import pytest

from tests.records import changed
from tests.report.outputs import OUTPUTS, PAGES, page, terminal
from tests.report.records import evaluation, patch, provenance, resumable, store, timed
from zelda.records.evaluation import ExpectationResult, PieceUse
from zelda.records.procedure import Margins, Procedure
from zelda.report.decision.next_step import next_step
from zelda.report.decision.summary import decision_of

OURS, HEAD = "working-tree", "ref:HEAD"
PIECE = "CLAUDE.md#Style"


def with_piece(tokens, text="1"):
    usage = {PIECE: PieceUse(kind="section", tokens=tokens, loaded=True)}
    return {"provenance": provenance({PIECE: text}), "usage": usage}


@pytest.mark.parametrize("output", OUTPUTS)
def test_the_advice_comes_first(results, output):
    text = output(store(results, timed(OURS, 0.7) + timed(HEAD)), results)

    assert "Keep this edit: the agent is faster and cheaper with it." in text.lstrip()[:100]
    assert "30% faster" in text and "30% cheaper" in text and "with your edit" in text
    assert "working-tree" not in text
    assert "alpha" not in text.partition("Commit the edit.")[0].partition("Statistics")[0]


@pytest.mark.parametrize(
    ("ours", "baseline", "headline"),
    [
        ({"factor": 1.5}, HEAD, "Revert this edit: the agent is slower and costlier with it."),
        (
            {"factor": 0.7, "cost": 1.4},
            HEAD,
            "A trade-off: with this edit the agent is faster, but costlier.",
        ),
        ({"passed": 0}, HEAD, "Revert this edit: the agent passes less often with it."),
        (
            {"factor": 0.5, "passed": 4},
            HEAD,
            "Undecided: with this edit the agent is faster and cheaper, but may pass less often.",
        ),
        ({}, HEAD, "No difference found with this edit."),
        ({"factor": 0.7}, "none", "Keep your set-up: the agent is faster and cheaper with it."),
        (
            {"cost": 3},
            "model:haiku",
            "Switch to haiku: the agent is costlier with your model.",
        ),
        (
            {"factor": 0.7},
            "effort:high",
            "Stay with your effort: the agent is faster and cheaper with it.",
        ),
    ],
)
def test_the_headline_says_what_to_do_and_why(results, ours, baseline, headline):
    assert decision_of(store(results, timed(OURS, **ours) + timed(baseline))).headline == headline


@pytest.mark.parametrize("output", PAGES)
def test_the_edits_own_text_is_shown(results, output):
    run = store(results, timed(OURS, 0.7) + timed(HEAD))
    (run.folder.path / "edit.patch").write_bytes(patch("CLAUDE.md", ["Be slow."], ["Be quick."]))
    text = output(run, results)

    assert text.index("30% faster") < text.index("-Be slow.") < text.index("+Be quick.")


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_suite_that_collapses_stands_beside_the_advice(results, output):
    gaining = {"suites": "abcd", "n": 8}
    made = timed(OURS, **gaining) + timed(HEAD, passed=0, **gaining)
    made += timed(OURS, suites="e", n=8, passed=0) + timed(HEAD, suites="e", n=8)
    text = output(store(results, made), results).partition("Each trial")[0].partition("Suites")[0]

    assert "Keep this edit" in text
    assert "e passed 8/8 before, and 0/8 with your edit." in text


def test_a_likely_gain_is_held_against_the_advice_to_revert(results):
    decision = decision_of(store(results, timed(OURS, 2) + timed(HEAD, passed=3)))

    assert decision.headline.startswith("Revert this edit")
    assert decision.objections[0].startswith("The agent may pass more often with your edit")


def test_a_lead_gets_the_trials_that_would_settle_it(results):
    few = {"suites": "a", "n": 3}
    run = resumable(store(results, timed(OURS, **few) + timed(HEAD, passed=0, **few)))
    step = next_step(run, decision_of(run))

    assert step.text == "2 more trials of each suite would probably settle it, for about $1.08."
    assert step.command == f"zelda resume {run.id} --trials 2"


def test_a_fourfold_cost_is_in_the_headline_of_a_better_pass_rate(results):
    decision = decision_of(store(results, timed(OURS, cost=4) + timed(HEAD, passed=0)))

    assert decision.headline.endswith("passes more often, but is costlier.")
    assert decision.only.rows[1].change == "4.0 times the cost"


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize(
    ("passed", "said"),
    [
        ((5, 0), [f"Keep {PIECE}", "+100 points", "adds about 300 tokens"]),
        ((0, 5), [f"Remove {PIECE}", "−100 points", "Removing it saves about 300 tokens"]),
    ],
)
def test_plus_is_good_in_an_ablation(results, output, passed, said):
    made = timed(OURS, passed=passed[0], **with_piece(300))
    made += timed(f"without:{PIECE}", passed=passed[1], provenance=provenance({}))
    text = output(store(results, made), results)

    assert [words for words in said if words not in text] == []


@pytest.mark.parametrize("output", OUTPUTS)
def test_no_difference_found_gives_the_tokens_and_one_step_with_its_price(results, output):
    made = timed(OURS, **with_piece(100)) + timed(HEAD, **with_piece(900, "2"))
    text = " ".join(output(resumable(store(results, made)), results).split())

    assert "No difference found" in text and "saves about 800 tokens" in text
    assert "Keep this edit, since it is shorter and no harm was found." in text
    assert "add 5 more trials of each suite, for about $9.00" in text
    assert text.count("more trials") == 1
    if output in PAGES:
        assert "(−28 to +28 points)" in text and text.count("Next:") == 1


def test_more_trials_are_not_offered_while_nothing_passes(results):
    run = resumable(store(results, timed(OURS, passed=0) + timed(HEAD, passed=0)))
    step = next_step(run, decision_of(run))

    assert (step.text, step.trials) == ("See why a #1 failed.", None)


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_run_that_stopped_early_says_what_it_could_not_rule_out(results, output):
    procedure = Procedure.group_sequential(10, Margins())
    made = timed(OURS, 0.7, procedure=procedure) + timed(HEAD, procedure=procedure)
    text = output(store(results, made), results)

    assert "Stopped after 20 of 40 evaluations, $7.65." in text
    assert "The pass rate could still be up to 28 points lower with your edit." in text


@pytest.mark.parametrize("output", OUTPUTS)
def test_an_evaluation_that_an_error_kept_from_starting_did_not_run(results, output):
    started = changed(evaluation("a", "error", 11), started_at="2026-01-01T00:00:00Z")
    unstarted = changed(evaluation("a", "error", 12), started_at=None)
    text = output(store(results, [*timed(OURS), *timed(HEAD), started, unstarted]), results)

    assert "Stopped after 21 of 22 evaluations" in text


@pytest.mark.parametrize(("ratio", "direction"), [(0.95, "cheaper"), (1.05, "costlier")])
def test_bounds_on_one_side_of_no_change_name_their_direction_once(results, ratio, direction):
    made = timed(OURS, ratio, n=200) + timed(HEAD, n=200)
    text = terminal(store(results, made), results)

    assert re.search(rf"\(\d to \d% {direction}\)", text)


@pytest.mark.parametrize("output", PAGES)
def test_one_error_is_placed_and_is_not_the_status_of_the_run(results, output):
    made = timed(OURS, 0.5, n=10) + timed(HEAD, n=10) + [evaluation("b", "error", 11)]
    text = output(store(results, made), results)

    assert "Keep this edit" in text.lstrip()[:100] and "Status: error" not in text
    assert (
        "b #11 (with your edit)"
        in text.partition("The API stayed overloaded")[0][-200:]
        + (text.partition("The API stayed overloaded")[2][:200])
    )


def test_each_trial_is_plotted_by_suite(results):
    run = store(results, timed(OURS, 0.5, passed=4) + timed(HEAD))
    strips = [line for line in terminal(run, results).splitlines() if "···" in line]

    assert [("x" in line, "●" in line) for line in strips] == [(False, True), (True, True)] * 2
    assert "Each trial" in page(run, results)


@pytest.mark.parametrize("output", PAGES)
def test_a_script_has_no_cost_so_its_turns_are_given(results, output):
    made = timed(OURS, 0.5, turn_count=3) + timed(HEAD, turn_count=8)
    text = output(store(results, [changed(one, scripted=True) for one in made]), results)

    assert "the agent is faster with it" in text and "$" not in text
    assert "A trial took 5 fewer turns with your edit" in text


@pytest.mark.parametrize("output", OUTPUTS)
def test_an_instruction_that_is_followed_more_often_is_a_reason_to_keep_it(results, output):
    def doing(variant, result):
        found = [ExpectationResult(name="uv-only", result=result)]
        return [changed(one, expectations=found) for one in timed(variant)]

    text = output(store(results, doing(OURS, "followed") + doing(HEAD, "broken")), results)

    assert "Keep this edit: the agent follows uv-only more often" in text.lstrip()[:100]
    assert "Followed uv-only" in text and "0/10" in text and "+100 points" in text


def test_the_headline_agrees_with_the_json_when_no_trial_has_a_grade(results):
    def doing(variant, result):
        found = [ExpectationResult(name="uv-only", result=result)]
        return [changed(one, expectations=found, outcome="ungraded") for one in timed(variant)]

    text = terminal(store(results, doing(OURS, "broken") + doing(HEAD, "followed")), results)

    assert text.lstrip().startswith("Revert this edit: the agent follows uv-only less often")
