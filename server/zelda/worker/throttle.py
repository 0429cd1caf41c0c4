"""Decides how many evaluations may run at once, and whether any more should start."""

import time

from zelda.errors import Code
from zelda.records.evaluation import Evaluation, Failure

_OUTAGES = (Code.API_UNAVAILABLE, Code.API_UNREACHABLE)
# One 403 may be about one request, but a row of them is about the key. A judge that keeps failing
# would let the whole run be paid for, and grade none of it.
_FATAL_IN_A_ROW = (*_OUTAGES, Code.API_FORBIDDEN, Code.JUDGE_API_FAILED)
_LONGEST_ROW = 6
_NO_JUDGE = Failure(
    code=Code.JUDGE_API_FAILED,
    message="It was not started, because the judge kept failing",
    user_message="Correct judgeModel or gatewayUrl and run again, or else `zelda resume`.",
)
# A cluster's worker that lacks something fails at once, and would so take the whole queue.
_FATAL = (
    Code.API_KEY_REFUSED,
    Code.API_KEY_MISSING,
    Code.CERTIFICATE_UNTRUSTED,
    Code.SPEND_LIMIT_REACHED,
    Code.RUNTIME_UNAVAILABLE,
    Code.AGENT_NOT_INSTALLED,
    Code.AGENT_VERSION_UNAVAILABLE,
    Code.AGENTBOX_NOT_FOUND,
    Code.AGENTBOX_PATH_INVALID,
    Code.VERSION_MISMATCH,
    Code.SCHEDULER_UNREACHABLE,
)
# Sessions that run side by side meet one rate limit together, which should count once.
_CALM_SECONDS = 10


class Throttle:
    """Allows half as many after a retry, and one more after each evaluation that ends in calm."""

    def __init__(self, jobs: int, budget_usd: float | None, spent_usd: float) -> None:
        self.width = self._jobs = jobs
        self.fatal: Failure | None = None
        """This is what every further evaluation would run into."""
        self._budget_usd = budget_usd
        self._spent_usd = spent_usd
        self._cost_unknown = False
        self._calm_from = 0.0
        self._in_a_row = 0

    @property
    def over_budget(self) -> str | None:
        if self._budget_usd is not None and self._cost_unknown:
            return f"The budget of ${self._budget_usd:g} cannot be kept: a model's price is unknown"
        if self._budget_usd is None or self._spent_usd < self._budget_usd:
            return None
        return f"The budget of ${self._budget_usd:g} was reached"

    def retried(self) -> None:
        if time.monotonic() >= self._calm_from:
            self.width = max(self.width // 2, 1)
            self._calm_from = time.monotonic() + _CALM_SECONDS

    def ended(self, before: Evaluation, after: Evaluation) -> None:
        self._spent_usd += after.cost_usd - before.cost_usd
        self._cost_unknown |= after.cost_unknown
        code = after.error.code if after.error else None
        self._in_a_row = self._in_a_row + 1 if code in _FATAL_IN_A_ROW else 0
        if code in _FATAL or (self._in_a_row >= _LONGEST_ROW and not self.fatal):
            self.fatal = _NO_JUDGE if code == Code.JUDGE_API_FAILED else after.error
        if not after.error and time.monotonic() >= self._calm_from:
            self.width = min(self.width + 1, self._jobs)


def met_outage(evaluation: Evaluation) -> bool:
    return evaluation.error is not None and evaluation.error.code in _OUTAGES
