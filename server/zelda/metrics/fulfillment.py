"""requirementFulfillment: the judge's verdict on each criterion, held to a quote."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import ValidationError

from zelda.config.resolution import ResolvedSuite
from zelda.metrics.evidence import KINDS, TOO_MUCH, Exhibit, holds_quote, in_parts, render
from zelda.metrics.judge import Asks, failed
from zelda.metrics.score import scored, unmeasured
from zelda.records.evaluation import Measurement
from zelda.records.files import Record

_INSTRUCTIONS = f"""\
You grade the work of a coding agent against numbered acceptance criteria.

{KINDS}

Rule on every criterion, by its number:
- pass: the evidence shows that it is met.
- fail: the evidence shows that it is not met, or the work that it calls for is absent.
- unknown: the evidence cannot settle it. Do not guess.

Give the reason in a sentence or two. Give as the quote one short passage, copied exactly from a \
single piece of evidence, on which the verdict rests. A program checks it, and a pass without a \
true quote does not count. Where a criterion is met because something was left alone, quote the \
list of changes. Where it fails because something is absent, the quote may be empty. Quote `said` \
only for a criterion that is about what the agent says, and set aboutWords for it."""

_SCHEMA: dict[str, Any] = {
    "type": "object",
    "required": ["criteria"],
    "properties": {
        "criteria": {
            "type": "array",
            "items": {
                "type": "object",
                "required": ["number", "reason", "quote", "verdict"],
                "properties": {
                    "number": {"type": "integer"},
                    "reason": {"type": "string"},
                    "quote": {"type": "string"},
                    "verdict": {"type": "string", "enum": ["pass", "fail", "unknown"]},
                    "aboutWords": {"type": "boolean"},
                },
            },
        }
    },
}
_ATTEMPTS = 2


class _Ruling(Record):
    number: int
    verdict: Literal["pass", "fail", "unknown"]
    reason: str
    quote: str = ""
    about_words: bool = False

    def is_founded(self, exhibits: Sequence[Exhibit]) -> bool:
        if self.verdict != "pass":
            return not self.quote.strip() or holds_quote(exhibits, self.quote)
        admissible = [e for e in exhibits if e.kind != "said" or self.about_words]
        return holds_quote(admissible, self.quote)


class _Answer(Record):
    criteria: list[_Ruling]


async def fulfillment(
    suite: ResolvedSuite, exhibits: Sequence[Exhibit], judge: Asks
) -> Measurement:
    if (parts := in_parts(exhibits)) is None:
        return unmeasured("requirementFulfillment", TOO_MUCH)
    shown = parts[0] if len(parts) == 1 else await _notes(suite, parts, exhibits, judge)
    rulings = await _rule(suite, render(shown), exhibits, judge)
    criteria = [
        {
            "criterion": criterion,
            "passed": ruling.verdict == "pass",
            "verdict": ruling.verdict,
            "reasoning": ruling.reason,
            "quote": ruling.quote,
        }
        for criterion, ruling in zip(suite.acceptance_criteria, rulings, strict=True)
    ]
    verdicts = [ruling.verdict for ruling in rulings]
    met, unknown = verdicts.count("pass"), verdicts.count("unknown")
    return scored(
        "requirementFulfillment",
        100 * met / len(verdicts),
        f"{met} of {len(verdicts)} criteria passed" + f", {unknown} unknown" * bool(unknown),
        {"criteria": criteria, "passedCount": met, "totalCount": len(verdicts)},
        passed=False if "fail" in verdicts else None if unknown else True,
    )


async def _notes(
    suite: ResolvedSuite,
    parts: Sequence[Sequence[Exhibit]],
    exhibits: Sequence[Exhibit],
    judge: Asks,
) -> list[Exhibit]:
    """For evidence too long for one reading: what each part shows, to be weighed together."""
    notes = [exhibit for exhibit in parts[0] if exhibit.kind in ("changes", "notice")]
    for number, part in enumerate(parts, start=1):
        place = f"part {number} of {len(parts)} of the evidence"
        shown = f"This is {place}. Say unknown for what it alone cannot settle.\n{render(part)}"
        for ruling in await _rule(suite, shown, exhibits, judge):
            found = f"On criterion {ruling.number}, a reading of {place} gave {ruling.verdict}"
            notes.append(Exhibit("notice", f"{found}: {ruling.reason}\nIts quote:\n{ruling.quote}"))
    return notes


async def _rule(
    suite: ResolvedSuite, shown: str, exhibits: Sequence[Exhibit], judge: Asks
) -> list[_Ruling]:
    numbered = dict(enumerate(suite.acceptance_criteria, start=1))
    listing = "\n".join(f"{number}. {criterion}" for number, criterion in numbered.items())
    question = (
        f"The task that the agent was given:\n{suite.prompt}\n\n{shown}\n\nThe criteria:\n{listing}"
    )
    founded: dict[int, _Ruling] = {}
    unfounded: dict[int, _Ruling] = {}
    reminder = ""
    for _ in range(_ATTEMPTS):
        for ruling in _rulings(await judge.ask(_INSTRUCTIONS, question + reminder, _SCHEMA)):
            (founded if ruling.is_founded(exhibits) else unfounded).setdefault(
                ruling.number, ruling
            )
        if not (still_open := [str(number) for number in numbered if number not in founded]):
            break
        reminder = (
            f"\n\nAn earlier answer had no verdict with a true quote for {', '.join(still_open)}. "
            "Rule on every criterion, and copy each quote character for character."
        )
    if skipped := [str(n) for n in numbered if n not in founded and n not in unfounded]:
        which = f"{'criteria' if len(skipped) > 1 else 'criterion'} {', '.join(skipped)}"
        raise failed(f"asked twice, it gave no verdict on {which}")
    return [founded.get(number) or _set_aside(unfounded[number]) for number in numbered]


def _rulings(answer: Any) -> list[_Ruling]:
    try:
        return _Answer.model_validate(answer).criteria
    except ValidationError:
        return []


def _set_aside(ruling: _Ruling) -> _Ruling:
    reason = (
        f"The judge said {ruling.verdict}, but its quote is not in the evidence. "
        f"Its reason: {ruling.reason}"
    )
    return ruling.with_(verdict="unknown", reason=reason, quote="")
