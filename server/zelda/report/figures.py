"""Numbers and states in the same words everywhere."""

from collections import Counter
from collections.abc import Iterable, Sequence

from zelda.analysis.statistics import wilson
from zelda.records.evaluation import WORKING_TREE, Evaluation
from zelda.records.transcript import LIMITS
from zelda.report.text import counted
from zelda.runs.status import Run


def money(usd: float) -> str:
    return f"${usd:,.3f}" if 0 < usd < 0.1 else f"${usd:,.2f}"


def cost(usd: float, scripted: bool) -> str:
    return "scripted" if scripted else money(usd)


def duration(milliseconds: float) -> str:
    if milliseconds < 59_950:
        return f"{milliseconds / 1000:.1f} s"
    minutes, seconds = divmod(round(milliseconds / 1000), 60)
    return f"{minutes} min {seconds} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def score(value: float | None) -> str:
    return "–" if value is None else f"{value:g}"


def percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.0f}%"


def pass_rate(passed: int, n: int) -> str:
    """Such as `3/5 (23–88%)`."""
    if not n:
        return "0/0"
    low, high = wilson(passed, n)
    return f"{passed}/{n} ({100 * low:.0f}–{percent(high)})"


def label(evaluation: Evaluation) -> str:
    """Such as `basket #2` or `basket #2 (ref:HEAD)`."""
    variant = f" ({evaluation.variant})" * (evaluation.variant != WORKING_TREE)
    return f"{evaluation.suite} #{evaluation.trial}{variant}"


def tally(evaluations: Sequence[Evaluation]) -> str:
    counts = Counter(evaluation.verdict.replace("_", " ") for evaluation in evaluations)
    return in_words(counts.most_common()) or "empty"


def in_words(counts: Iterable[tuple[str, int]]) -> str:
    """Such as `3 passed, 2 errors`."""
    return ", ".join(counted(n, what) if what == "error" else f"{n:,} {what}" for what, n in counts)


def headline(run: Run) -> str:
    """Such as `RUN-20260131-001: basket passed (scripted)`."""
    return f"{run.id}: {result(run)}" + " (scripted)" * run.scripted


def result(run: Run) -> str:
    if len(run.evaluations) == 1:
        (only,) = run.evaluations
        return f"{only.suite} {'ended in an error' if only.error else only.verdict}"
    measured = [one for one in run.comparisons if one.change and not one.under_way]
    if len(measured) == 1 and run.status != "cancelled":
        (one,) = measured
        return (
            f"{one.piece}: {one.effect}" if one.piece else f"{one.verdict} against {one.baseline}"
        )
    return tally(run.evaluations)


def circumstances(evaluation: Evaluation) -> str:
    backend: str = evaluation.execution_backend or ""
    if evaluation.requested_backend not in (None, evaluation.execution_backend):
        backend += f" (asked for {evaluation.requested_backend})"
    paid = cost(evaluation.cost_usd, evaluation.scripted)
    limit = LIMITS.get(evaluation.ending or "finished")
    return ", ".join(filter(None, [limit, duration(evaluation.duration_ms), paid, backend]))
