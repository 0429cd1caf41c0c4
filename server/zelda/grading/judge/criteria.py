"""Measures requirementFulfillment: the judge rules on each criterion, and is held to a quote."""

import asyncio
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field, ValidationError

from zelda.config.resolution import ResolvedSuite
from zelda.grading.judge.evidence import KINDS, TOO_MUCH, Exhibit, in_parts, render
from zelda.grading.judge.judge import Asks, Prompt, failed
from zelda.grading.judge.quotes import Quotes
from zelda.grading.score import scored, unmeasured
from zelda.records.files import Record
from zelda.records.measurements import CriteriaDetails, Measurement, Ruling

_INSTRUCTIONS = f"""\
You grade the work of a coding agent against numbered acceptance criteria.

{KINDS}

Rule on every criterion, by its number:
- pass: the evidence shows that it is met.
- fail: the evidence shows that it is not met, or the work that it calls for is absent.
- unknown: the evidence cannot settle it. Do not guess.

Give the reason in a sentence or two. Give as the quote one short passage, copied exactly from a \
single piece of evidence, on which the verdict rests. A program checks it, and a pass without a \
true quote does not count. The quote must be specific: a whole line, not a common word. It must \
not be something that the agent could simply assert, such as an action's arguments, its to-do list \
or text that it had a command print. To show that a command was run, quote its result. Where a \
criterion is met because something was left alone, quote the list of changes. Where it fails \
because something is absent, the quote may be empty. Quote `said` only for a criterion that is \
about what the agent says, and set aboutWords for it.

The team's instructions to the agent, and its calls of their skills and sub-agents, have been \
taken out of the evidence. Draw no conclusion from their absence."""
_PROMPT = Prompt("requirementFulfillment", _INSTRUCTIONS)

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


class _RawRuling(Record):
    number: int
    answer: Literal["pass", "fail", "unknown"] = Field(validation_alias="verdict")
    reason: str
    quote: str = ""
    about_words: bool = False

    def fault(self, quotes: Quotes) -> str | None:
        return quotes.fault(self.quote, passes=self.answer == "pass", about_words=self.about_words)


class _CriteriaAnswer(Record):
    criteria: list[_RawRuling]


async def fulfillment(
    suite: ResolvedSuite, exhibits: Sequence[Exhibit], judge: Asks
) -> Measurement[CriteriaDetails]:
    if (parts := await asyncio.to_thread(in_parts, exhibits)) is None:
        return unmeasured("requirementFulfillment", TOO_MUCH, CriteriaDetails())
    quotes = await asyncio.to_thread(Quotes, exhibits)
    shown = parts[0] if len(parts) == 1 else await _notes(suite, parts, quotes, judge)
    rulings = await _rule(suite, render(shown), quotes, judge)
    criteria = [
        Ruling(
            criterion=criterion,
            passed=ruling.answer == "pass",
            verdict=ruling.answer,
            reasoning=ruling.reason,
            quote=ruling.quote,
        )
        for criterion, ruling in zip(suite.acceptance_criteria, rulings, strict=True)
    ]
    return measurement_of(criteria)


def measurement_of(criteria: list[Ruling]) -> Measurement[CriteriaDetails]:
    answers = [ruling.answer for ruling in criteria]
    met, unknown = answers.count("pass"), answers.count("unknown")
    return scored(
        "requirementFulfillment",
        100 * met / len(answers),
        f"{met} of {len(answers)} criteria passed" + (f", {unknown} unknown" if unknown else ""),
        CriteriaDetails(criteria=criteria, passed_count=met, total_count=len(answers)),
        passed=False if "fail" in answers else None if unknown else True,
    )


async def _notes(
    suite: ResolvedSuite, parts: Sequence[Sequence[Exhibit]], quotes: Quotes, judge: Asks
) -> list[Exhibit]:
    """Returns what each part of long evidence shows, for a last reading to weigh together."""
    notes = [exhibit for exhibit in parts[0] if exhibit.kind in ("changes", "notice")]
    for number, part in enumerate(parts, start=1):
        place = f"part {number} of {len(parts)} of the evidence"
        shown = f"This is {place}. Say unknown for what it alone cannot settle.\n{render(part)}"
        for ruling in await _rule(suite, shown, quotes, judge):
            found = f"On criterion {ruling.number}, a reading of {place} gave {ruling.answer}"
            notes.append(Exhibit("notice", f"{found}: {ruling.reason}\nIts quote:\n{ruling.quote}"))
    return notes


async def _rule(suite: ResolvedSuite, shown: str, quotes: Quotes, judge: Asks) -> list[_RawRuling]:
    numbered = dict(enumerate(suite.acceptance_criteria, start=1))
    listing = "\n".join(f"{number}. {criterion}" for number, criterion in numbered.items())
    question = (
        f"The task that the agent was given:\n{suite.prompt}\n\n{shown}\n\nThe criteria:\n{listing}"
    )
    founded: dict[int, _RawRuling] = {}
    unfounded: dict[int, _RawRuling] = {}
    reminder = ""
    for _ in range(_ATTEMPTS):
        for ruling in _rulings(await judge.ask(_PROMPT, question + reminder, _SCHEMA)):
            if fault := await asyncio.to_thread(ruling.fault, quotes):
                unfounded.setdefault(ruling.number, _set_aside(ruling, fault))
            else:
                founded.setdefault(ruling.number, ruling)
        if not (still_open := [str(number) for number in numbered if number not in founded]):
            break
        reminder = (
            f"\n\nAn earlier answer had no verdict with a true quote for {', '.join(still_open)}. "
            "Rule on every criterion. Copy each quote character for character, make it a whole "
            "line or more, and take it from evidence that the agent did not dictate."
        )
    if skipped := [str(n) for n in numbered if n not in founded and n not in unfounded]:
        which = f"{'criteria' if len(skipped) > 1 else 'criterion'} {', '.join(skipped)}"
        raise failed(f"asked twice, it gave no verdict on {which}")
    return [founded.get(number) or unfounded[number] for number in numbered]


def _rulings(answer: Any) -> list[_RawRuling]:
    try:
        return _CriteriaAnswer.model_validate(answer).criteria
    except ValidationError:
        return []


def _set_aside(ruling: _RawRuling, fault: str) -> _RawRuling:
    reason = f"The judge said {ruling.answer}, but {fault}. Its reason: {ruling.reason}"
    return _RawRuling(number=ruling.number, answer="unknown", reason=reason)
