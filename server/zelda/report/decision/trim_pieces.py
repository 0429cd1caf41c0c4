"""Words a trim's answer on one piece, with its reason."""

from collections.abc import Sequence
from dataclasses import dataclass

from zelda.experiment.trim.conclusion import PieceAnswer
from zelda.experiment.trim.screening import Effect
from zelda.records.procedure import EXPECT, RATIOS
from zelda.records.trim_plan import PieceFacts
from zelda.report.decision.rows import Tone, ratio_in_words
from zelda.report.text import counted, listed

_TONES: dict[str, Tone] = {"keep": "good", "remove": "bad", "untested": "idle"}


@dataclass(frozen=True)
class PieceRow:
    answer: PieceAnswer
    word: str
    """This is the advice, except that a removal has a question mark until it is confirmed."""
    tone: Tone
    why: str

    @property
    def name(self) -> str:
        return self.answer.piece.id

    @property
    def tokens(self) -> str:
        return f"{self.answer.piece.tokens:,}" if self.answer.piece.tokens else "–"


def piece_row(answer: PieceAnswer, facts: PieceFacts, *, confirmed: bool) -> PieceRow:
    why = facts.why_held or _why(answer, facts)
    if answer.advice == "remove" and not confirmed:
        return PieceRow(answer, "remove?", "unsure", f"{why} Its removal is not confirmed.")
    return PieceRow(answer, answer.advice, _TONES[answer.advice], why)


def _why(answer: PieceAnswer, facts: PieceFacts) -> str:
    def does(verdict: str) -> str:
        return _does([effect for effect in answer.effects if effect.verdict == verdict])

    match answer.reason:
        case "helps" | "hurts":
            return f"With it the agent {does(answer.reason)}."
        case "may-help":
            return f"With it the agent {does('may-help')}, though that could be chance."
        case "needed":
            noun = "suites" if len(answer.needed_by) > 1 else "suite"
            return f"The {noun} {listed(answer.needed_by)} never passed without it."
        case "never-passed-without":
            return "No trial passed without it."
        case "put-back":
            return "The first trim did worse, and this was among the likeliest causes."
        case "no-effect":
            return "No effect was found."
        case "unused" if names := answer.piece.expectations:
            return f"No trial tested it. It needs a suite in which {listed(names)} applies."
        case "unused":
            return f"No trial loaded or used it. It needs {facts.needs}."
    return "Too few trials have a result."


def _does(effects: Sequence[Effect]) -> str:
    deeds = []
    for effect in (one for one in effects if one.measure not in RATIOS):
        verb = "passes" if effect.measure == "passRate" else f"follows {effect.measure}"
        points = counted(min(round(100 * abs(effect.estimate)), 100), "point")
        way = "more" if effect.estimate > 0 else "less"
        deeds.append(f"{verb.replace(EXPECT, '', 1)} {points} {way} often")
    for effect in (one for one in effects if one.measure in RATIOS):
        verb = "takes" if effect.estimate >= 2 else "is"
        deeds.append(f"{verb} {ratio_in_words(effect.measure, effect.estimate)}")
    return listed(deeds, most=len(deeds))
