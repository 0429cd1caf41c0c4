"""What an editor shows of results: on a piece, in its tests, and as a transcript."""

import pytest
from markdown_it import MarkdownIt

from tests.report.records import HOSTILE, evaluation, hostile, provenance, store, trials
from zelda.analysis.comparison import comparisons_within
from zelda.analysis.takeaways import takeaways
from zelda.records.evaluation import PieceUse
from zelda.report.annotations import criterion_note, piece_notes
from zelda.report.effects import in_brief
from zelda.report.standings import standings
from zelda.report.transcript_text import transcript_text
from zelda.setup.pieces import Piece

MONEY = Piece("CLAUDE.md#Money", "section", "Money", "CLAUDE.md", b"Use cents.")
EDITED = Piece(MONEY.id, "section", "Money", "CLAUDE.md", b"Use euros.")


def measured(other, with_it, without, *, id="RUN", scripted=False, **more_pieces):
    usage = {MONEY.id: PieceUse(kind="section", tokens=3, loaded=True)}
    ours = provenance({MONEY.id: MONEY.sha256, **more_pieces})
    made = trials("a", with_it, 6, provenance=ours, usage=usage, scripted=scripted)
    made += trials("a", without, 6, provenance=provenance({}), variant=other, scripted=scripted)
    return takeaways(id, made, comparisons_within(made))


def briefs(piece, *runs):
    return [note.brief for note in piece_notes(piece, runs)]


@pytest.mark.parametrize(
    ("run", "effect"),
    [
        (measured(f"without:{MONEY.id}", 6, 0), "helps: +100 points (+45 to +100)"),
        (measured(f"without:{MONEY.id}", 0, 6), "hurts: −100 points (−100 to −45)"),
        (measured(f"without:{MONEY.id}", 3, 3), "too few trials: 0 points (−44 to +44)"),
        (measured("ref:HEAD", 0, 6), "edit was worse: −100 points (−100 to −45)"),
        (
            measured("ref:HEAD", 6, 0, rule="x"),
            "edit with 1 other change was better: +100 points (+45 to +100)",
        ),
    ],
)
def test_a_piece_shows_its_tokens_coverage_and_effect_until_its_text_changes(run, effect):
    assert briefs(MONEY, run) == ["≈ 3 tokens", "loaded in 6/6", effect]
    assert briefs(EDITED, run)[1:] == ["stale: loaded in 6/6", f"stale: {effect}"]


def test_a_real_measurement_of_the_piece_alone_outranks_later_ones():
    scripted = measured(f"without:{MONEY.id}", 0, 6, scripted=True)
    joint, alone = measured("none", 0, 6, rule="x"), measured(f"without:{MONEY.id}", 6, 0)
    assert briefs(MONEY, scripted, joint, alone)[2].startswith("helps")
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
    [suite] = standings(store(results, [*made, evaluation("a", "failed", variant="none")]))
    assert (suite.state, [one.state for one in suite.criteria]) == (state, criteria)


def test_each_cause_is_told_once_with_how_often_it_came(results):
    [suite] = standings(store(results, [*trials("a", 1, 3), evaluation("a", "error")]))
    assert suite.messages == [
        "2 of 4 trials: 11 of 12 tests passed.\n\nassert 9.99 == 10",
        "1 of 4 trials: Error API_UNAVAILABLE: The API stayed overloaded\nResume the run.",
    ]
    assert suite.criteria[0].messages == ["2 of 3 trials: Each line is rounded. “round(total, 2)”"]


def test_an_agents_text_stays_text_in_hovers_and_transcripts(results):
    first = hostile(results).evaluations[0]
    run = takeaways(HOSTILE, [first], [])
    [rulings] = run.rulings.values()
    page = MarkdownIt().render(criterion_note(rulings[HOSTILE], run).markdown)
    assert "hacked" in page
    assert not [tag for tag in ("<a ", "<img", "<script", "<h1") if tag in page]
    text = transcript_text(first, results.transcript(first.id), [])
    assert "\x1b" not in text and "\n# h" not in text and "\n  # h" in text


@pytest.mark.parametrize(("passed", "advice"), [(6, "harder suite"), (0, "easier"), (3, "Too few")])
def test_a_tie_at_the_ceiling_or_the_floor_asks_for_another_suite(passed, advice):
    made = trials("a", passed, 6) + trials("a", passed, 6, variant="ref:HEAD")
    [comparison] = comparisons_within(made)
    assert advice in in_brief(comparison) and "does not show" in in_brief(comparison)
