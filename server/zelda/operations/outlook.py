"""What is about to be run, and what it will probably cost."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from zelda.errors import Code, ZeldaError
from zelda.operations.dialogue import Dialogue
from zelda.records.evaluation import WITHOUT, Evaluation
from zelda.report.figures import duration, money
from zelda.report.text import counted
from zelda.runs.estimate import Estimate
from zelda.runs.plan import Plan


@dataclass(frozen=True)
class Outlook:
    plan: Plan
    coming: Sequence[Evaluation]
    expected: Estimate | None
    key_source: str

    def rows(self) -> list[tuple[str, str, str, int]]:
        """Suite, variant, backend and trials."""
        cells = Counter((e.suite, e.variant, e.execution_backend or "") for e in self.coming)
        return [(*cell, trials) for cell, trials in cells.items()]

    def sentences(self) -> Iterator[str]:
        size = f"{counted(len(self.coming), 'evaluation')}, {self._jobs} at a time"
        suites, variants = {e.suite for e in self.coming}, {e.variant: None for e in self.coming}
        if pieces := [name.removeprefix(WITHOUT) for name in variants if name.startswith(WITHOUT)]:
            each = "each of " * (len(pieces) > 1) + ", ".join(pieces)
            yield f"{counted(len(suites), 'suite')}, with the whole set-up and without {each}."
        elif len(variants) > 1:
            yield f"{counted(len(suites), 'suite')}, with each of: {', '.join(variants)}."
        if self.plan.script:
            yield f"{size}."
        elif not self.expected:
            yield f"{size}. The cost is unknown: these suites have no earlier results."
        else:
            cost, time = money(self.expected.cost_usd), duration(self.expected.duration_ms)
            guessed = f" {counted(len(self.expected.guessed), 'suite')} had none."
            yield f"{size}: about {cost} and {time}, by earlier results." + guessed * bool(
                self.expected.guessed
            )
        if self.plan.budget_usd is not None:
            yield (
                f"Nothing starts once ${self.plan.budget_usd:g} is spent. What is under way goes "
                f"on, so the run may overshoot by {self._overshoot()}."
            )

    @property
    def _jobs(self) -> int:
        return min(self.plan.jobs, len(self.coming))

    def _overshoot(self) -> str:
        what = f"the cost of {counted(self._jobs, 'evaluation')}"
        caps = [e.test_suite.execution.get("maxCostUsd") for e in self.coming]
        if all(caps):
            return (
                f"{what}, about {money(self._jobs * max(cap or 0 for cap in caps))} by maxCostUsd"
            )
        return (
            f"{what}, about {money(self._jobs * self.expected.dearest_usd)}"
            if self.expected
            else what
        )

    def tell(self, dialogue: Dialogue) -> None:
        if len(self.coming) > 1 or self.plan.budget_usd is not None:
            for sentence in self.sentences():
                dialogue.inform(sentence)

    async def require_approval(self, dialogue: Dialogue) -> None:
        """A script costs nothing, and needs none."""
        question = f"Start {counted(len(self.coming), 'evaluation')}?"
        if not (self.plan.script or await dialogue.approve(question, list(self.sentences()))):
            raise ZeldaError(
                Code.DECLINED, "Nothing was run", "--trials, --tag or --budget make it smaller."
            )

    def as_json(self) -> dict[str, object]:
        keys = ("suite", "variant", "backend", "trials")
        return {
            "dryRun": True,
            "evaluationCount": len(self.coming),
            "suites": [dict(zip(keys, row, strict=True)) for row in self.rows()],
            "jobs": self._jobs,
            "keySource": self.key_source,
            "budgetUsd": self.plan.budget_usd,
            "expectedCostUsd": self.expected and self.expected.cost_usd,
            "expectedDurationMs": self.expected and round(self.expected.duration_ms),
        }
