import re

import pytest
from markdown_it import MarkdownIt

from tests.records import changed
from tests.report.records import OUTAGE, evaluation, hostile, provenance, store, trials
from zelda.report.markdown import run_markdown, run_summary_markdown


def test_the_summary_keeps_errors_and_ungraded_beside_the_rate(results):
    made = [
        *trials("basket", 3, 5),
        *(evaluation(verdict=v) for v in ("error", "error", "ungraded")),
    ]
    made.append(evaluation(verdict="cancelled", skipped="The budget was reached."))
    text = run_summary_markdown(store(results, made))

    assert "| basket | 3/5 (23–88%) | 30% | 10% | 2 | 1 | 1 | \\$2.25 | 9 min 0 s |" in text
    assert "| Totals are right | basket | 2 of 6 |" in text
    assert text.count(OUTAGE.message) == 1
    assert "The budget was reached." in text


def test_the_advice_leads_and_the_tests_are_folded_away(results):
    ours = trials("a", 9, 10, provenance=provenance({"a.md": "1"}))
    theirs = trials("a", 1, 10, provenance=provenance({}), variant="ref:main")
    lead, folded = run_summary_markdown(store(results, ours + theirs)).split("<details>", 1)

    assert lead.startswith("# Keep this edit: the agent passes more often with it.")
    assert "| Passed | 1/10 | 9/10 | +80 points (+37 to +92) |" in lead
    assert "- a.md (added)" in lead
    assert "alpha" not in lead
    assert "| Passed | +80 points | better | 0.0011 | 0.03 |" in folded


def test_scripted_results_say_so(results):
    text = run_summary_markdown(store(results, trials("a", 2, 2, scripted=True)))
    assert "> Scripted:" in text
    assert "$" not in text


def test_nothing_in_the_summary_comes_alive(results):
    tokens = MarkdownIt("commonmark").enable("table").parse(run_summary_markdown(hostile(results)))
    kinds = {child.type for token in tokens for child in token.children or []}

    assert kinds <= {"text", "strong_open", "strong_close", "code_inline"}
    own_markup = r"<details><summary>[A-Za-z -]+</summary>\n|</details>\n"
    assert all(re.fullmatch(own_markup, t.content) for t in tokens if t.type == "html_block")
    assert all(t.content.startswith("zelda ") for t in tokens if t.type == "fence")


@pytest.mark.slow
def test_thousands_of_evaluations_fit_a_comment_and_the_editor(results):
    long = "🧺<" * 300
    variants = ["working-tree", *(f"without:{number}{long}" for number in range(39))]
    made = [
        evaluation(f"{suite}{long}", "failed", criterion=f"{suite}{long}", variant=variant)
        for suite in range(50)
        for variant in variants
    ]
    made += [
        evaluation("a", "error", error=changed(OUTAGE, message=f"{n}{long}")) for n in range(40)
    ]
    run = store(results, made)
    summary, whole = run_summary_markdown(run), run_markdown(run, results)

    assert len(summary.encode()) < 65_536
    assert "more rows" in summary
    assert whole.startswith(summary.split("<details>")[0])
    assert "Not shown: 1,990 more evaluations" in whole
