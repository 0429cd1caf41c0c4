from tests.experiment.test_comparison import trials
from zelda.experiment.comparison import comparisons_within
from zelda.report.figures import paid_for


def test_tokens_are_compared_on_both_sides_once_one_price_is_unknown():
    timed = {"session_duration_ms": 1000}
    ours = trials("PPPP", session_tokens=500, cost_unknown=True, **timed)
    theirs = trials(
        "PPPP", "none", session_tokens=1000, session_cost_usd=0.1, cost_usd=0.1, **timed
    )

    (comparison,) = comparisons_within([*ours, *theirs])

    (cost,) = [one for one in comparison.measures if one.name == "cost"]
    assert (cost.in_tokens, round(cost.estimate, 6), cost.verdict) == (True, 0.5, "better")
    assert (paid_for(ours), paid_for([*ours, *theirs])) == ("cost unknown", "over $0.40")
