"""The message at a run's end has the run's next step as a button."""

import pytest

from tests.report.records import evaluation, provenance, resumable, store, timed, trials
from tests.report.test_flags import FLAGGED
from zelda.experiment.digest import digest_run
from zelda.records.evaluation import Failure
from zelda.report.editor.annotations import edit_note
from zelda.report.editor.message import closing_message

OURS, HEAD = "working-tree", "ref:HEAD"
SET_UP = {"provenance": provenance({".claude/rules/a.md": "1", "CLAUDE.md#Style": "1"})}
REFUSED = Failure(code="API_KEY_REFUSED", message="It refused the key", user_message="Check it.")
DONE = evaluation(**SET_UP)


@pytest.mark.parametrize(
    ("made", "title", "target"),
    [
        ([DONE], "Open CLAUDE.md", "CLAUDE.md"),
        (trials("a", 1, 2), "Show transcript", "a #2"),
        ([evaluation(metrics=FLAGGED)], "Show changes", "basket #1"),
        ([DONE, evaluation("a", "cancelled")], "Resume", None),
        ([DONE, evaluation("a", "cancelled", skipped="Over budget")], "Resume, up to $1", None),
        ([evaluation("a", "error", error=REFUSED)], "Set API key", None),
        ([evaluation("a", "error", error=REFUSED, worker="far")], "Resume", None),
        (timed(OURS, 0.7) + timed(HEAD), "Open Source Control", None),
        (timed(OURS, 0.7) + timed("none"), "Test each piece", None),
        (timed(OURS) + timed("without:docs/a.md#Style", 0.7), "Open docs/a.md", "docs/a.md"),
        (timed(OURS, passed=0) + timed(HEAD, passed=0), "Show transcript", "a #1 (with your edit)"),
    ],
)
def test_the_next_step_is_a_button(results, made, title, target):
    button = closing_message(resumable(store(results, made))).button
    assert (button.title, button.row.label if button.row else button.file) == (title, target)


def test_the_lens_and_the_message_give_one_answer_when_every_trial_passed(results):
    made = trials("a", 4, 4, **SET_UP) + trials("a", 4, 4, variant=HEAD, **SET_UP)
    run = resumable(store(results, made))
    digest, message = digest_run(run.id, run.evaluations, run.comparisons), closing_message(run)

    assert edit_note([digest], digest.hashes)[0].brief == "your edit, no difference found"
    assert message.text.startswith("No difference found")
    assert message.button.title == f"Add {message.button.trials} trials"
    assert f"{message.button.trials} more trials of each suite, for about $" in message.text
