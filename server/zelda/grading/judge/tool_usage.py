"""Measures toolUsage.

The transcript says what was used. The judge says what should have been, and what was obeyed.
"""

import asyncio
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field, ValidationError

from zelda.errors import Code, ZeldaError
from zelda.grading.judge.evidence import KINDS, TOO_MUCH, Exhibit, in_parts, render
from zelda.grading.judge.judge import Asks, Prompt, failed
from zelda.grading.score import scored, unmeasured
from zelda.records.files import Record
from zelda.records.measurements import Measurement, PieceRemark, ToolUsageDetails
from zelda.setup.pieces import Piece
from zelda.setup.usage import INSTRUCTIONS, OPTIONAL, Usage

_INSTRUCTIONS = f"""\
You review how a coding agent used the instructions and helpers that its team gave it.

{KINDS}
- rule: an instruction that the agent had been given. Its first line is its id.
- unused: a skill, sub-agent or MCP server that the agent had and did not use, with its id.

Give one verdict for every id. For a rule: followed, broken, or not_applicable where it asks \
nothing of this work. For something unused: missed only if this task clearly called for it, else \
not_applicable. Give the reason in a sentence."""
_PROMPT = Prompt("toolUsage", _INSTRUCTIONS)
_ANSWERS = ("not_applicable", "followed", "missed", "broken")  # Over parts, the later one wins.


class _Opinion(Record):
    id: str
    answer: Literal["not_applicable", "followed", "missed", "broken"] = Field(
        validation_alias="verdict"
    )
    reason: str = ""


class _ToolUsageAnswer(Record):
    pieces: list[_Opinion]


async def tool_usage(
    prompt: str, usages: Sequence[Usage], exhibits: Sequence[Exhibit], judge: Asks
) -> Measurement[ToolUsageDetails]:
    # What only a prompt can call is no choice of the agent's.
    chosen = (usage for usage in usages if usage.piece.reach.unprompted)
    available = [usage for usage in chosen if usage.piece.kind in OPTIONAL and usage.loaded]
    unused = [usage.piece for usage in available if not usage.uses]
    rules = [usage.piece for usage in usages if usage.piece.kind in INSTRUCTIONS and usage.loaded]
    if (parts := await asyncio.to_thread(in_parts, exhibits)) is None:
        return unmeasured("toolUsage", TOO_MUCH, ToolUsageDetails())
    opinions: dict[str, _Opinion] = {}
    for part in parts if unused or rules else ():
        try:
            answers = await _ask(prompt, rules, unused, part, judge)
        except ZeldaError as error:
            if error.code != Code.JUDGE_API_FAILED:
                raise
            # This metric decides nothing, so its failure must not cost the trial its outcome.
            return unmeasured("toolUsage", error.message, ToolUsageDetails())
        for opinion in answers:
            both = (opinions.get(opinion.id, opinion), opinion)
            opinions[opinion.id] = max(both, key=lambda one: _ANSWERS.index(one.answer))

    missed = [piece for piece in unused if opinions[piece.id].answer == "missed"]
    applying = [piece for piece in rules if opinions[piece.id].answer != "not_applicable"]
    followed = [piece for piece in applying if opinions[piece.id].answer == "followed"]

    details = ToolUsageDetails(
        used_tools=[
            PieceRemark(name=u.piece.name, piece=u.piece.id, count=u.uses) for u in usages if u.uses
        ],
        missed_tools=[
            PieceRemark(name=p.name, piece=p.id, reasoning=opinions[p.id].reason) for p in missed
        ],
        rule_compliance=[
            PieceRemark(
                name=p.name, piece=p.id, reasoning=opinions[p.id].reason, compliant=p in followed
            )
            for p in applying
        ],
        available_tool_count=len(available),
    )
    terms = {}
    if available:
        said = f"{len(missed)} of {len(available)} skills, sub-agents and servers missed"
        terms[said] = 1 - len(missed) / len(available)
    if applying:
        terms[f"{len(followed)} of {len(applying)} rules followed"] = len(followed) / len(applying)
    if not terms:
        return unmeasured("toolUsage", "no skill, sub-agent, MCP server or rule applies", details)
    return scored("toolUsage", 100 * sum(terms.values()) / len(terms), "; ".join(terms), details)


async def _ask(
    prompt: str, rules: list[Piece], unused: list[Piece], part: Sequence[Exhibit], judge: Asks
) -> list[_Opinion]:
    ids = [piece.id for piece in rules + unused]
    given = [Exhibit("rule", f"{p.id}\n{p.sent}") for p in rules]
    # Only a server's name is shown, because its settings can hold tokens.
    given += [
        Exhibit("unused", f"{p.id}\n{p.kind} {p.sent.removeprefix('- ') or p.name}") for p in unused
    ]
    question = f"The task that the agent was given:\n{prompt}\n\n{render([*given, *part])}"
    for _ in range(2):
        try:
            answer = _ToolUsageAnswer.model_validate(
                await judge.ask(_PROMPT, question, _schema(ids))
            )
        except ValidationError:
            continue
        if set(ids) <= {opinion.id for opinion in answer.pieces}:
            return answer.pieces
    raise failed("asked twice, it gave no verdict on every piece of the set-up")


def _schema(ids: list[str]) -> dict[str, Any]:
    properties = {
        "id": {"type": "string", "enum": ids},
        "reason": {"type": "string"},
        "verdict": {"type": "string", "enum": ["followed", "broken", "missed", "not_applicable"]},
    }
    item = {"type": "object", "required": list(properties), "properties": properties}
    return {
        "type": "object",
        "required": ["pieces"],
        "properties": {"pieces": {"type": "array", "items": item}},
    }
