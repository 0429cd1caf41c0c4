"""Says what is about to be run, and what it will probably cost."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from zelda.commands.dialogue import Dialogue
from zelda.errors import Code, ZeldaError
from zelda.experiment.trim.design import design_trim
from zelda.records.evaluation import EvaluationSpec
from zelda.records.trim import TrimDesign, TrimPiece
from zelda.records.trim_plan import TrimPlan
from zelda.report.decision.naming import in_words
from zelda.report.figures import duration, money
from zelda.report.json.results import DryRunJson, PlannedTrialsJson
from zelda.report.text import counted, listed, one_line
from zelda.runs.estimate import ExpectedCost
from zelda.runs.plan import Plan


@dataclass(frozen=True)
class RunEstimate:
    plan: Plan
    coming: Sequence[EvaluationSpec]
    expected: ExpectedCost | None
    key_source: str
    trim: TrimPlan | None = None

    def rows(self) -> list[tuple[str, str, str, int]]:
        """Returns rows of suite, variant, backend and number of trials."""
        cells = Counter((e.suite, e.variant.name, e.execution_backend or "") for e in self.coming)
        return [(*cell, trials) for cell, trials in cells.items()]

    def sentences(self) -> Iterator[str]:
        size = counted(len(self.coming), "evaluation")
        if len(self.coming) > 1:
            size += f", {self._jobs} at a time"
        suites, variants = {e.suite for e in self.coming}, {e.variant: None for e in self.coming}
        if pieces := [one.left_out_piece for one in variants if one.left_out_piece]:
            each = f"each of {', '.join(pieces)}" if len(pieces) > 1 else pieces[0]
            yield f"{counted(len(suites), 'suite')}, with the whole set-up and without {each}."
        elif self.trim:
            size = f"At most {size}"
            if not self.plan.slots:
                yield from _scope_of(self.trim.design)
        elif len(variants) > 1:
            sides = " and with ".join(map(in_words, variants))
            yield f"{counted(len(suites), 'suite')}, with {sides}."
        if self.expected:
            yield from _price(size, self.expected)
        else:
            yield f"{size}."
        if self._may_stop_early:
            yield "That is the most it takes. It stops once more trials would tell nothing."
        if pieces and not self.plan.slots:
            alike = [TrimPiece(id=id, kind="", tokens=0) for id in pieces]
            if (most := design_trim(alike, list(suites), 0).most_evaluations) < len(self.coming):
                yield f"`zelda trim` finds which of them can go in at most {most:,} evaluations."
        if self.plan.budget_usd is not None:
            yield (
                f"Nothing starts once ${self.plan.budget_usd:g} is spent. What is under way goes "
                f"on, so the run may overshoot by {self._overshoot()}."
            )

    @property
    def _may_stop_early(self) -> bool:
        procedure = self.coming[0].procedure
        return bool(procedure and procedure.looks and not self.plan.slots)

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
        if self.expected and not self.expected.unpriced:
            return f"{what}, about {money(self._jobs * self.expected.dearest_usd)}"
        return what

    def tell(self, dialogue: Dialogue) -> None:
        if self.expected or len(self.coming) > 1 or self.plan.budget_usd is not None:
            for sentence in self.sentences():
                dialogue.inform(sentence)

    async def require_approval(self, dialogue: Dialogue) -> None:
        """A script costs nothing, and needs none."""
        if not (self.plan.script or await dialogue.approve(self._question, list(self.sentences()))):
            raise _declined()

    async def quote(self, dialogue: Dialogue) -> None:
        """Does the same for a run that only an editor asks about."""
        small, lines = len(self.coming) == 1 and not self.plan.slots, list(self.sentences())
        if not (self.plan.script or await dialogue.quote(self._question, lines, small=small)):
            raise _declined()

    @property
    def _question(self) -> str:
        most = "up to " if self._may_stop_early or self.trim else ""
        return f"Start {most}{counted(len(self.coming), 'evaluation')}?"

    def dry_run_json(self) -> DryRunJson:
        priced = self.expected if self.expected and not self.expected.unpriced else None
        known = priced if priced and priced.by_history else None
        return DryRunJson(
            dry_run=True,
            evaluation_count=len(self.coming),
            suites=[
                PlannedTrialsJson(suite=suite, variant=variant, backend=backend, trials=trials)
                for suite, variant, backend, trials in self.rows()
            ],
            jobs=self._jobs,
            key_source=self.key_source,
            budget_usd=self.plan.budget_usd,
            expected_cost_usd=known.low_usd if known else None,
            expected_duration_ms=round(known.duration_ms or 0) if known else None,
            cost_range_usd=[priced.low_usd, priced.high_usd] if priced and not known else None,
        )


def _declined() -> ZeldaError:
    remedy = "--trials, --tag or --budget make it smaller."
    return ZeldaError(Code.DECLINED, "Nothing was run", remedy)


def _scope_of(design: TrimDesign) -> Iterator[str]:
    suites = len(design.suites)
    yield (
        f"Testing {len(design.varied):,} of {counted(len(design.pieces), 'piece')} on "
        f"{counted(suites, 'suite')}: {sum(design.screening_rounds) * suites:,} evaluations to "
        f"screen, {2 * design.confirming_rounds * suites:,} to confirm, and as many again only if "
        "that fails."
    )
    reasons = {
        "guard": "Guards stay, unless --test-guard names them",
        "pinned": "These stay as they are",
        "unreachable": "No trial could test",
    }
    for held, said in reasons.items():
        if ids := [one_line(piece.id, 80) for piece in design.pieces if piece.held == held]:
            yield f"{said}: {listed(ids)}."


def _price(size: str, expected: ExpectedCost) -> Iterator[str]:
    low, high = money(expected.low_usd), money(expected.high_usd)
    amount = f"about {low}" if low == high else f"roughly {low} to {high}"
    unpriced = " or ".join(sorted(expected.unpriced))
    if expected.duration_ms is not None:
        said = f"{size}: {amount} and {duration(expected.duration_ms)}, by earlier results."
        if expected.guessed:
            said += f" {counted(len(expected.guessed), 'suite')} had none."
        yield said
    elif not expected.high_usd:
        yield f"{size}. The cost is unknown: {unpriced} has no list price and no earlier results."
    elif unpriced:
        yield f"{size}: {amount}, plus the cost of {unpriced}, which has no list price."
    else:
        yield f"{size}: {amount}."
    if expected.listed:
        yield (
            "Earlier results are lacking, so that goes by the list prices of "
            f"{' and '.join(sorted(expected.listed))}, for sessions of a usual size."
        )
