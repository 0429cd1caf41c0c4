"""How many evaluations may run at once, and whether any more should start."""

import time

from zelda.errors import Code
from zelda.records.evaluation import Evaluation, Failure

_OUTAGES = (Code.API_UNAVAILABLE, Code.API_UNREACHABLE)
_OUTAGES_IN_A_ROW = 6
# A cluster's worker that lacks something fails at once, and would so take the whole queue.
_FATAL = (
    Code.API_KEY_REFUSED,
    Code.API_KEY_MISSING,
    Code.RUNTIME_UNAVAILABLE,
    Code.AGENTBOX_NOT_FOUND,
    Code.AGENTBOX_PATH_INVALID,
    Code.VERSION_MISMATCH,
    Code.SCHEDULER_UNREACHABLE,
)
# Sessions that run side by side meet one rate limit together, which should count once.
_CALM_SECONDS = 10


class Pace:
    """Half as many after a retry, and one more again after each evaluation that ends in calm."""

    def __init__(self, jobs: int, budget_usd: float | None, spent_usd: float) -> None:
        self.width = self._jobs = jobs
        self.fatal: Failure | None = None
        """What every further evaluation would run into."""
        self._budget_usd = budget_usd
        self._spent_usd = spent_usd
        self._calm_from = 0.0
        self._outages = 0

    @property
    def over_budget(self) -> str | None:
        if self._budget_usd is None or self._spent_usd < self._budget_usd:
            return None
        return f"The budget of ${self._budget_usd:g} was reached"

    def retried(self) -> None:
        if time.monotonic() >= self._calm_from:
            self.width = max(self.width // 2, 1)
            self._calm_from = time.monotonic() + _CALM_SECONDS

    def ended(self, before: Evaluation, after: Evaluation) -> None:
        self._spent_usd += after.cost_usd - before.cost_usd
        self._outages = self._outages + 1 if met_outage(after) else 0
        if (after.error and after.error.code in _FATAL) or self._outages >= _OUTAGES_IN_A_ROW:
            self.fatal = after.error
        if not after.error and time.monotonic() >= self._calm_from:
            self.width = min(self.width + 1, self._jobs)


def met_outage(evaluation: Evaluation) -> bool:
    return evaluation.error is not None and evaluation.error.code in _OUTAGES
