"""What an editor shows of results: on a piece, in its tests, and as a transcript."""

import pytest
from markdown_it import MarkdownIt

from tests.report.records import HOSTILE, evaluation, hostile, provenance, store, trials
from zelda.experiment.comparison import comparisons_within
from zelda.experiment.digest import digest_run
from zelda.records.evaluation import PieceUse
from zelda.records.events import Event
from zelda.report.editor.annotations import criterion_note, piece_notes
from zelda.report.editor.suite_states import suite_states
from zelda.report.editor.transcript import transcript_text
from zelda.setup.pieces import Piece

MONEY = Piece("CLAUDE.md#Money", "section", "Money", "CLAUDE.md", b"Use cents.", sent="Use cents.")
EDITED = Piece(MONEY.id, "section", "Money", "CLAUDE.md", b"Use euros.", sent="Use euros.")


def measured(other, with_it, without, *, id="RUN", scripted=False, **more_pieces):
    usage = {MONEY.id: PieceUse(kind="section", tokens=3, loaded=True)}
    ours = provenance({MONEY.id: MONEY.sha256, **more_pieces})
    made = trials("a", with_it, 6, provenance=ours, usage=usage, scripted=scripted)
    made += trials("a", without, 6, provenance=provenance({}), variant=other, scripted=scripted)
    return digest_run(id, made, comparisons_within(made))


def briefs(piece, *runs, **edited):
    today = (runs[-1].hashes if runs else {}) | {piece.id: piece.sha256} | edited
    return [note.brief for note in piece_notes(piece, runs, today)]


@pytest.mark.parametrize(
    ("run", "effect"),
    [
        (measured(f"without:{MONEY.id}", 6, 0), "keep: pass rate +100 points"),
        (measured(f"without:{MONEY.id}", 0, 6), "remove: pass rate −100 points"),
        (measured(f"without:{MONEY.id}", 3, 3), "no difference found"),
        (measured("ref:HEAD", 0, 6), "this edit, revert: pass rate −100 points"),
        (
            measured("ref:HEAD", 6, 0, rule="x"),
            "this edit and 1 other change, keep: pass rate +100 points",
        ),
    ],
)
def test_a_piece_shows_its_tokens_coverage_and_effect_until_the_setup_changes(run, effect):
    assert briefs(MONEY, run) == ["≈ 3 tokens", "loaded in 6/6", effect]
    assert briefs(EDITED, run)[1:] == ["stale: loaded in 6/6", f"stale: {effect}"]
    assert briefs(MONEY, run, rule="edited")[1:] == ["loaded in 6/6", f"stale: {effect}"]


def test_a_real_measurement_of_the_piece_alone_outranks_later_ones():
    scripted = measured(f"without:{MONEY.id}", 0, 6, scripted=True)
    joint, alone = measured("none", 0, 6, rule="x"), measured(f"without:{MONEY.id}", 6, 0)
    assert briefs(MONEY, scripted, joint, alone)[2].startswith("keep")
    assert briefs(MONEY, scripted)[2].endswith("(scripted)")
    assert briefs(MONEY) == ["≈ 3 tokens", "effect not measured"]


@pytest.mark.parametrize(
    ("verdicts", "state", "criteria"),
    [
        (["passed", "passed"], "passed", ["passed", "passed"]),
        (["passed", "failed", "error"], "failed", ["failed"]),
        (["passed", "error"], "errored", []),
        (["ungraded"], "errored", ["errored", "passed"]),
        (["passed", "cancelled"], "skipped", []),
        (["passed", "pending"], "started", []),
        (["pending"], "queued", []),
    ],
)
def test_a_suite_passes_only_when_every_trial_did(results, verdicts, state, criteria):
    made = [evaluation("a", verdict) for verdict in verdicts]
    [suite] = suite_states(store(results, [*made, evaluation("a", "failed", variant="none")]))
    assert (suite.state, [one.state for one in suite.criteria]) == (state, criteria)


def test_each_cause_is_told_once_with_how_often_it_came(results):
    [suite] = suite_states(store(results, [*trials("a", 1, 3), evaluation("a", "error")]))
    assert suite.messages == [
        "2 of 4 trials: 11 of 12 tests passed.\n\ntestCommand failed\nassert 9.99 == 10",
        "1 of 4 trials: Error API_UNAVAILABLE: The API stayed overloaded\nResume the run.",
    ]
    assert suite.criteria[0].messages == ["2 of 3 trials: Each line is rounded. “round(total, 2)”"]


def test_an_agents_text_stays_text_in_hovers_and_transcripts(results):
    first = hostile(results).evaluations[0]
    run = digest_run(HOSTILE, [first], [])
    [rulings] = run.rulings.values()
    page = MarkdownIt().render(criterion_note(rulings[HOSTILE], run).markdown)
    assert "hacked" in page
    assert not [tag for tag in ("<a ", "<img", "<script", "<h1") if tag in page]
    text = transcript_text(first, results.transcript(first.id), [])
    assert "\x1b" not in text and "\n# h" not in text and "\n  # h" in text


@pytest.mark.parametrize(("status", "shown"), [("pending", []), ("in_progress", ["Second"])])
def test_a_resumed_trials_transcript_has_only_its_new_attempt(status, shown):
    events = [
        Event(run_id="RUN", timestamp="", type=type, text=text)
        for said in ("First", "Second")
        for type, text in [("evaluation_started", ""), ("agent_said", said)]
    ]
    text = transcript_text(evaluation("a", status), None, events)
    assert [said for said in ("First", "Second") if said in text] == shown
