import pytest
from markdown_it import MarkdownIt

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


@pytest.mark.parametrize(
    ("variant", "ours", "theirs", "n", "wanted"),
    [
        ("ref:main", 9, 1, 10, "## Better: working-tree against ref:main"),
        ("ref:main", 1, 9, 10, "## Worse: working-tree against ref:main"),
        ("ref:main", 2, 2, 3, "This does not show that the two are the same"),
        ("without:a.md", 9, 1, 10, "## Helps: a.md"),
        ("without:a.md", 1, 9, 10, "## Hurts: a.md"),
        ("without:a.md", 3, 3, 3, "## Too few trials: a.md"),
        ("without:a.md", 60, 60, 60, "## Little or no effect: a.md"),
    ],
)
def test_a_comparison_leads(results, variant, ours, theirs, n, wanted):
    run = store(results, trials("a", ours, n) + trials("a", theirs, n, variant=variant))
    lead = run_summary_markdown(run).split("## Suites")[0]

    assert wanted in lead
    assert ("no effect" in lead) == ("no effect" in wanted)


def test_a_comparison_gives_its_numbers_and_what_differed(results):
    ours = trials("a", 9, 10, provenance=provenance({"a.md": "1"}), cost_usd=0.5)
    theirs = trials("a", 1, 10, provenance=provenance({}), variant="ref:main")
    text = run_summary_markdown(store(results, ours + theirs))

    assert (
        "| 9/10 (60–98%) | 1/10 (2–40%) | +80 points (+37 to +92) | p = 0.0011, alpha 0.03" in text
    )
    assert "| Cost of a trial | +\\$0.25 (" in text
    assert "| a.md | added |" in text


def test_scripted_results_say_so(results):
    text = run_summary_markdown(store(results, trials("a", 2, 2, scripted=True)))
    assert "> Scripted:" in text
    assert "$" not in text


def test_nothing_in_the_summary_comes_alive(results):
    tokens = MarkdownIt("commonmark").enable("table").parse(run_summary_markdown(hostile(results)))
    kinds = {child.type for token in tokens for child in token.children or []}

    assert kinds <= {"text", "strong_open", "strong_close", "code_inline"}
    assert not {"html_block", "fence"} & {token.type for token in tokens}


def test_thousands_of_evaluations_fit_a_comment_and_the_editor(results):
    long = "🧺<" * 300
    variants = ["working-tree", *(f"without:{number}{long}" for number in range(39))]
    made = [
        evaluation(f"{suite}{long}", "failed", criterion=f"{suite}{long}", variant=variant)
        for suite in range(50)
        for variant in variants
    ]
    made += [evaluation("a", "error", error=OUTAGE.with_(message=f"{n}{long}")) for n in range(40)]
    run = store(results, made)
    summary, whole = run_summary_markdown(run), run_markdown(run, results)

    assert len(summary.encode()) < 65_536
    assert "more rows" in summary
    assert whole.startswith(summary)
    assert "Not shown: 1,990 more evaluations" in whole
