"""A run has a price before it starts, which its trials correct. An unknown one is never zero."""

import io

import pytest
from rich.console import Console

from tests.report.records import evaluation, store
from zelda.agents.prices import Tokens, list_price
from zelda.agents.registry import DEFAULT_AGENT
from zelda.commands.preflight.estimate import RunEstimate
from zelda.records.evaluation import SuiteSummary
from zelda.records.events import Event
from zelda.records.results import Results
from zelda.report.editor.rows import run_row
from zelda.report.terminal.live import LiveView
from zelda.runs.estimate import estimate
from zelda.runs.forecast import forecast_of
from zelda.runs.plan import Plan

SONNET = "claude-sonnet-4-5"


def trial(model, state="pending", suite="a", limit=None, **fields):
    summary = SuiteSummary(name=suite, execution={"model": model, "maxCostUsd": limit})
    return evaluation(suite, state, test_suite=summary, **fields)


def priced(folder, coming, earlier=(), **plan):
    results, plan = Results(folder), Plan(**plan)
    for one in earlier:
        results.save(one.renamed(results.new_evaluation_id(one.suite)))
    found = RunEstimate(plan, coming, estimate(results, plan, coming), "")
    return " ".join(found.sentences()), found.dry_run_json()


def test_a_long_session_is_not_priced_as_one_long_request():
    tokens = Tokens(fresh_input=1_000_000, output=1_000_000, cache_read=1_000_000)
    assert list_price(SONNET, tokens) == pytest.approx(3 + 15 + 0.3)


@pytest.mark.parametrize(
    "name",
    [None, "haiku", "opus[1m]", f"us.anthropic.{SONNET}-20250929-v1:0", f"{SONNET}@20250929"],
)
def test_aliases_and_the_names_of_clouds_have_prices(name):
    models = DEFAULT_AGENT.likely_models(name)
    assert models and all(list_price(model, Tokens(1000, 1000)) for model in models)


def test_without_history_the_price_is_a_range_that_says_so(tmp_path):
    said, plan = priced(tmp_path, [trial(None)] * 10, default_model=SONNET)
    assert "roughly $1.01 to $6.65" in said
    assert f"list prices of {SONNET}" in said
    assert (plan.expected_cost_usd, plan.cost_range_usd) == (None, pytest.approx([1, 6.65], 0.01))


def test_a_cost_limit_caps_the_range(tmp_path):
    assert priced(tmp_path, [trial(SONNET, limit=0.25)] * 4)[1].cost_range_usd[1] == 1


def test_history_counts_only_for_its_own_model(tmp_path):
    earlier = [trial("opus", "passed", cost_usd=50)]
    said, plan = priced(tmp_path, [trial("opus"), trial("opus", suite="b")], earlier)
    assert "by earlier results. 1 suite had none." in said
    assert (plan.expected_cost_usd, plan.cost_range_usd) == (100, None)
    _, plan = priced(tmp_path, [trial("opus"), trial(SONNET)])
    assert plan.cost_range_usd == pytest.approx([50.1, 50.67], abs=0.01)


def test_an_unknown_price_is_never_zero(tmp_path):
    unbilled = [trial("our-own", "passed", cost_usd=0)]
    said, plan = priced(tmp_path, [trial("our-own")], unbilled)
    assert "The cost is unknown: our-own" in said and "$" not in said
    assert plan.expected_cost_usd is plan.cost_range_usd is None
    said, plan = priced(tmp_path, [trial("our-own"), trial(SONNET)])
    assert "plus the cost of our-own" in said and plan.cost_range_usd is None


def test_the_forecast_waits_for_each_variant_and_leaves_out_what_was_cut_short():
    def cheap(state, cost=0):
        return evaluation("a", state, variant="model:haiku", cost_usd=cost, id=state)

    own = [
        evaluation("a", "passed", cost_usd=2, id="a"),
        evaluation("b", "pending", cost_usd=0, id="b"),
    ]
    assert forecast_of([*own, cheap("pending"), cheap("error", 0.01)]) is None
    so_far = [*own, cheap("pending"), cheap("error", 0.01), cheap("failed", 0.5)]
    assert forecast_of(so_far) == pytest.approx(2 + 2 + 0.5 + 0.01 + 0.5)


def test_the_editor_shows_the_corrected_price_while_the_run_lasts(tmp_path):
    trials = [evaluation(cost_usd=1.5), evaluation("basket", "pending", cost_usd=0)]
    run = store(Results(tmp_path), trials)
    assert run_row(run, live=True).description.startswith("$1.50, about $3.00 if all run")
    assert "about" not in run_row(run, live=False).description


def test_a_log_shows_the_corrected_price_as_trials_end(tmp_path):
    trials, log = [evaluation("a", "pending", cost_usd=0) for _ in range(4)], io.StringIO()
    run = store(Results(tmp_path), trials)
    view = LiveView(Console(file=log, width=100), run)
    for one, cost in zip(run.evaluations, (1, 2), strict=False):
        ended = {"type": "evaluation_finished", "text": "passed", "cost_usd": cost}
        view.show(Event(run_id="r", timestamp="", task_id=one.id, **ended))
    first, second = log.getvalue().splitlines()
    assert first.endswith("about $4.00 if all run") and second.endswith("about $6.00 if all run")
