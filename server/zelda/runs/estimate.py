"""Estimates a run's cost and time: by earlier results where there are any, else by list prices."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from zelda.agents.prices import Tokens, list_price
from zelda.agents.protocol import Agent
from zelda.agents.registry import agent_named, judge_of
from zelda.errors import ZeldaError
from zelda.grading.score import needs_judge
from zelda.records.evaluation import Evaluation, EvaluationSpec
from zelda.records.results import Results, suite_of
from zelda.runs.plan import Plan

_RECENT = 10
_MOST_READ = 30
# These are the 5th and the 95th percentile of each count in real sessions. Their source is in
# docs/guides/runs.md.
_SESSION = (
    Tokens(fresh_input=0, cache_read=175_000, cache_write=8_000, output=1_200),
    Tokens(fresh_input=2_300, cache_read=1_330_000, cache_write=34_000, output=8_800),
)
# These are assumed: the judge reads a diff and a digest of the session, and writes a few lines.
_JUDGING = (Tokens(fresh_input=3_000, output=300), Tokens(fresh_input=30_000, output=2_000))


@dataclass
class ExpectedCost:
    """Sums up the planned evaluations. Both ends are equal where all of them have a history."""

    low_usd: float = 0
    high_usd: float = 0
    dearest_usd: float = 0
    """This is the most that a single evaluation is expected to cost."""
    duration_ms: float | None = None
    """It is known only where all of them have a history."""
    guessed: set[str] = field(default_factory=set)
    """These suites have no results of their own, and are assumed to be like the others."""
    listed: set[str] = field(default_factory=set)
    """These models have no results, and are taken at their list prices."""
    unpriced: set[str] = field(default_factory=set)
    """These models have neither, so the sums lack them."""

    @property
    def by_history(self) -> bool:
        return not (self.listed or self.unpriced)


def estimate(results: Results, plan: Plan, coming: Sequence[EvaluationSpec]) -> ExpectedCost | None:
    """Returns None for a script, which costs nothing. The first list price is slow to look up."""
    if plan.script:
        return None
    cells: dict[object, list[EvaluationSpec]] = {}
    for one in coming:
        cells.setdefault((one.suite, _agent(one), _model(one), _effort(one)), []).append(one)
    earlier, expected, time = _earlier(results, {e.suite for e in coming}), ExpectedCost(), 0.0
    for same in cells.values():
        if alike := _most_alike(same[0], earlier):
            low = high = fmean(e.cost_usd for e in alike)
            dearest = max(e.cost_usd for e in alike)
            time += len(same) * fmean(e.duration_ms for e in alike)
            if all(e.suite != same[0].suite for e in alike):
                expected.guessed.add(same[0].suite)
        else:
            # The default model is that of the first suite's agent.
            is_first = _agent(same[0]) is _agent((plan.cells or coming)[0])
            low, high = _at_list_prices(same[0], plan.default_model if is_first else None, expected)
            dearest = high
        expected.low_usd += len(same) * low
        expected.high_usd += len(same) * high
        expected.dearest_usd = max(expected.dearest_usd, dearest)
    if expected.by_history:
        expected.duration_ms = time / min(plan.jobs, len(coming))
    return expected


def _agent(spec: EvaluationSpec) -> Agent:
    return agent_named(spec.test_suite.execution.get("agent"))


def _model(spec: EvaluationSpec) -> str | None:
    return spec.test_suite.execution.get("model") or None


def _effort(spec: EvaluationSpec) -> str | None:
    return spec.test_suite.execution.get("effort")


def _earlier(results: Results, suites: set[str]) -> list[Evaluation]:
    """Reads the newest results. One that is scripted or has no cost says nothing of a price."""
    found: dict[str, list[Evaluation]] = {suite: [] for suite in suites}
    for id in sorted(results.names(), reverse=True):
        recent = found.get(suite_of(id))
        if recent is not None and len(recent) < _MOST_READ:
            with contextlib.suppress(ZeldaError):
                evaluation = results.load(id)
                is_priced = evaluation.cost_usd and not evaluation.cost_unknown
                if evaluation.status == "done" and is_priced and not evaluation.scripted:
                    recent.append(evaluation)
    return [evaluation for recent in found.values() for evaluation in recent]


def _most_alike(cell: EvaluationSpec, earlier: Sequence[Evaluation]) -> list[Evaluation]:
    """Another model's results never count, since it may cost ten times as much."""
    of_model = [e for e in earlier if (_agent(e), _model(e)) == (_agent(cell), _model(cell))]
    of_suite = [e for e in of_model if e.suite == cell.suite]
    of_effort = [e for e in of_suite if _effort(e) == _effort(cell)]
    return (of_effort or of_suite)[:_RECENT] or of_model


def _at_list_prices(
    cell: EvaluationSpec, default_model: str | None, expected: ExpectedCost
) -> tuple[float, float]:
    """Prices one evaluation, and notes in `expected` which models it went by."""

    def priced(agent: Agent, name: str | None, sizes: tuple[Tokens, Tokens]) -> tuple[float, float]:
        prices = []
        for model in agent.likely_models(name):
            found = [price for tokens in sizes if (price := list_price(model, tokens))]
            (expected.listed if found else expected.unpriced).add(model)
            prices += found
        return min(prices, default=0), max(prices, default=0)

    low, high = priced(_agent(cell), _model(cell) or default_model, _SESSION)
    if cap := cell.test_suite.execution.get("maxCostUsd"):
        low, high = min(low, cap), min(high, cap)
    # Beside an agent without a price, the judge's alone would only mislead.
    if high and cell.provenance and needs_judge(suite := cell.provenance.resolved_suite()):
        least, most = priced(judge_of(suite), suite.judge_model, _JUDGING)
        return low + least, high + most
    return low, high
