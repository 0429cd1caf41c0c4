"""toolUsage. The transcript says what was used; the judge, what should have been and was obeyed."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import ValidationError

from zelda.metrics.evidence import KINDS, TOO_MUCH, Exhibit, in_parts, render
from zelda.metrics.judge import Asks, failed
from zelda.metrics.score import scored, unmeasured
from zelda.metrics.usage import INSTRUCTIONS, OPTIONAL, Usage
from zelda.records.evaluation import Measurement
from zelda.records.files import Record
from zelda.setup.pieces import Piece, front_matter

_INSTRUCTIONS = f"""\
You review how a coding agent used the instructions and helpers that its team gave it.

{KINDS}
- rule: an instruction that the agent had been given. Its first line is its id.
- unused: a skill, sub-agent or MCP server that the agent had and did not use, with its id.

Give one verdict for every id. For a rule: followed, broken, or not_applicable where it asks \
nothing of this work. For something unused: missed only if this task clearly called for it, else \
not_applicable. Give the reason in a sentence."""
_VERDICTS = ("not_applicable", "followed", "missed", "broken")  # Over parts, the later one wins.


class _Verdict(Record):
    id: str
    verdict: Literal["not_applicable", "followed", "missed", "broken"]
    reason: str = ""


class _Answer(Record):
    pieces: list[_Verdict]


async def tool_usage(
    prompt: str, usages: Sequence[Usage], exhibits: Sequence[Exhibit], judge: Asks
) -> Measurement:
    available = [usage for usage in usages if usage.piece.kind in OPTIONAL and usage.loaded]
    unused = [usage.piece for usage in available if not usage.uses]
    rules = [usage.piece for usage in usages if usage.piece.kind in INSTRUCTIONS and usage.loaded]
    if (parts := in_parts(exhibits)) is None:
        return unmeasured("toolUsage", TOO_MUCH)
    verdicts: dict[str, _Verdict] = {}
    for part in parts if unused or rules else ():
        for verdict in await _ask(prompt, rules, unused, part, judge):
            both = (verdicts.get(verdict.id, verdict), verdict)
            verdicts[verdict.id] = max(both, key=lambda one: _VERDICTS.index(one.verdict))

    missed = [piece for piece in unused if verdicts[piece.id].verdict == "missed"]
    applying = [piece for piece in rules if verdicts[piece.id].verdict != "not_applicable"]
    followed = [piece for piece in applying if verdicts[piece.id].verdict == "followed"]

    def row(piece: Piece) -> dict[str, str]:
        return {"name": piece.name, "piece": piece.id, "reasoning": verdicts[piece.id].reason}

    details = {
        "usedTools": [
            {"name": u.piece.name, "piece": u.piece.id, "count": u.uses} for u in usages if u.uses
        ],
        "missedTools": [row(piece) for piece in missed],
        "ruleCompliance": [{**row(piece), "compliant": piece in followed} for piece in applying],
        "availableToolCount": len(available),
    }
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
) -> list[_Verdict]:
    ids = [piece.id for piece in rules + unused]
    given = [
        Exhibit("rule", f"{p.id}\n{p.content.decode('utf-8-sig', errors='replace')}") for p in rules
    ]
    # Of a server, only the name: its settings can hold tokens.
    given += [
        Exhibit(
            "unused", f"{p.id}\n{p.kind} {p.name}: {front_matter(p.content).get('description', '')}"
        )
        for p in unused
    ]
    question = f"The task that the agent was given:\n{prompt}\n\n{render([*given, *part])}"
    for _ in range(2):
        try:
            answer = _Answer.model_validate(await judge.ask(_INSTRUCTIONS, question, _schema(ids)))
        except ValidationError:
            continue
        if set(ids) <= {verdict.id for verdict in answer.pieces}:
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
