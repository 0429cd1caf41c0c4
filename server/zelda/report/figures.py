"""Formats numbers and states, so that they read the same everywhere."""

from collections import Counter
from collections.abc import Iterable, Sequence

from zelda.config.agents import DEFAULT_AGENT_NAME, TITLES
from zelda.experiment.statistics import wilson
from zelda.records.evaluation import Evaluation
from zelda.records.variant import Variant
from zelda.report.text import counted


def money(usd: float) -> str:
    return f"${usd:,.3f}" if 0 < usd < 0.1 else f"${usd:,.2f}"


def cost(usd: float, scripted: bool, is_unknown: bool = False) -> str:
    if is_unknown:
        return f"over {money(usd)}" if usd else "cost unknown"
    return "scripted" if scripted else money(usd)


def paid_for(evaluations: Sequence[Evaluation]) -> str:
    scripted = bool(evaluations) and all(one.scripted for one in evaluations)
    is_unknown = any(one.cost_unknown for one in evaluations)
    return cost(sum(one.cost_usd for one in evaluations), scripted, is_unknown)


def forecast(usd: float | None) -> str:
    """Returns the words that follow what a run has cost so far, or none without a forecast."""
    return f", about {money(usd)} if all run" if usd else ""


def duration(milliseconds: float) -> str:
    if milliseconds < 59_950:
        return f"{milliseconds / 1000:.1f} s"
    minutes, seconds = divmod(round(milliseconds / 1000), 60)
    return f"{minutes} min {seconds} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def score(value: float | None) -> str:
    return "–" if value is None else f"{value:g}"


def percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.0f}%"


def signed(value: float, digits: int = 0) -> str:
    """Formats a number with its sign, and with one more digit if it would round to zero.

    An interval that only just crosses zero must not seem to end there.
    """
    if not round(value, digits):
        digits += 1
    return f"{value:+.{digits}f}".replace("-", "−") if round(value, digits) else "0"


def points(share: float) -> str:
    """Formats a change of a rate, such as `+40 points`."""
    return signed(100 * share) + (" point" if abs(round(100 * share)) == 1 else " points")


def pass_rate(passed: int, n: int) -> str:
    """Formats a pass rate with its interval, such as `3/5 (23–88%)`."""
    if not n:
        return "0/0"
    low, high = wilson(passed, n)
    return f"{passed}/{n} ({100 * low:.0f}–{percent(high)})"


def mark_scripted(text: str, scripted: bool) -> str:
    return f"{text} (scripted)" if scripted else text


def with_variant(name: str, variant: Variant) -> str:
    """Adds the variant to a name, as in `basket (ref:HEAD)`, unless it is the working tree."""
    return name if variant.is_working_tree else f"{name} ({variant})"


def label(evaluation: Evaluation) -> str:
    """Returns an evaluation's short name, such as `basket #2` or `basket #2 (ref:HEAD)`."""
    return with_variant(f"{evaluation.suite} #{evaluation.trial}", evaluation.variant)


def state_counts(evaluations: Sequence[Evaluation]) -> str:
    counts = Counter(evaluation.state.replace("_", " ") for evaluation in evaluations)
    said = in_words(counts.most_common()) or "empty"
    flagged = sum(evaluation.is_flagged_pass for evaluation in evaluations)
    return f"{said}, {flagged:,} flagged" if flagged else said


def state_of(evaluation: Evaluation) -> str:
    """Words an evaluation's state, so that a flagged pass never reads as a clean one."""
    return "passed, flagged" if evaluation.is_flagged_pass else evaluation.state.replace("_", " ")


def in_words(counts: Iterable[tuple[str, int]]) -> str:
    """Formats counts of states, such as `3 passed, 2 errors`."""
    return ", ".join(counted(n, what) if what == "error" else f"{n:,} {what}" for what, n in counts)


def circumstances(evaluation: Evaluation) -> str:
    backend: str = evaluation.execution_backend or ""
    if evaluation.requested_backend not in (None, evaluation.execution_backend):
        backend += f" (asked for {evaluation.requested_backend})"
    paid = paid_for([evaluation])
    flagged = "flagged" if evaluation.is_flagged_pass else None
    return ", ".join(filter(None, [flagged, duration(evaluation.duration_ms), paid, backend]))


def agent_title(name: str | None) -> str:
    return next((TITLES[known] for known in TITLES if known == name), TITLES[DEFAULT_AGENT_NAME])
