"""What earlier runs say of a piece or a criterion, in a few words and in Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass

from zelda.analysis.coverage import PieceCoverage
from zelda.analysis.takeaways import Effect, Ruling, Takeaways
from zelda.report.effects import rate_change
from zelda.report.markdown import escaped, fenced
from zelda.report.text import counted, one_line
from zelda.setup.pieces import Piece

_PAST = {"pass": "passed", "fail": "failed"}


@dataclass(frozen=True)
class Note:
    brief: str
    """Holds nobody's text but Zelda's."""
    markdown: str
    run_id: str | None = None


def piece_notes(piece: Piece, runs: Sequence[Takeaways]) -> list[Note]:
    """Its tokens, its coverage and its effect. `runs` has the newest first."""
    listed = " Its body counts only when it is used." * (piece.kind not in ("section", "rule"))
    tokens = counted(piece.tokens, "token")
    notes = [Note(f"≈ {tokens}", f"Adds about {tokens} to a session that loads it.{listed}")]

    def telling(run: Takeaways) -> tuple[bool, bool]:
        return not run.scripted, run.hashes.get(piece.id) == piece.sha256

    if covered := [run for run in runs if piece.id in run.coverage]:
        run = max(covered, key=telling)
        notes.append(_dated(_coverage(run.coverage[piece.id]), piece, run))
    if measured := [run for run in runs if piece.id in run.effects]:
        run = max(measured, key=lambda run: (*telling(run), not run.effects[piece.id].others))
        return [*notes, _dated(_effect(run.effects[piece.id]), piece, run)]
    return [*notes, Note("effect not measured", "No run has measured its effect.")]


def _coverage(seen: PieceCoverage) -> Note:
    verb, count = ("loaded", seen.loaded) if seen.used is None else ("used", seen.used)
    brief = f"{verb} in {count}/{seen.evaluations}"
    said = f"{verb.capitalize()} in {count} of {counted(seen.evaluations, 'evaluation')}."
    opinions = {"followed": seen.followed, "broken": seen.broken, "missed": seen.missed}
    if judged := ", ".join(f"{word} in {n}" for word, n in opinions.items() if n):
        said += f" The judge thinks that it was {judged}."
    return Note(brief + f", judged broken in {seen.broken}" * bool(seen.broken), said)


def _effect(effect: Effect) -> Note:
    change = rate_change(effect.change)
    if effect.baseline is None:
        said = f"**{effect.verdict.capitalize()}**. With it, the pass rate changes by {change}."
        said += " That is no reason to remove it." * (effect.verdict == "too few trials")
        return Note(f"{effect.verdict}: {change}", said)
    shared = f" with {counted(effect.others, 'other change')}" * bool(effect.others)
    return Note(
        f"edit{shared} was {effect.verdict}: {change}",
        f"The edit{shared} was **{effect.verdict}** against {escaped(effect.baseline)}: {change}.",
    )


def _dated(note: Note, piece: Piece, run: Takeaways) -> Note:
    stale = run.hashes.get(piece.id) != piece.sha256
    return Note(
        "stale: " * stale + note.brief + " (scripted)" * run.scripted,
        f"{note.markdown} {_origin(run)}" + " **Stale:** the text has changed since." * stale,
        run.run_id,
    )


def criterion_note(ruling: Ruling, run: Takeaways) -> Note:
    worst = ruling.worst
    brief = _PAST.get(worst.verdict, "unknown")
    brief += f" in {ruling.count} of {ruling.trials}" * (ruling.trials > 1)
    parts = [f"**{brief.capitalize()}**. {_origin(run)}", escaped(one_line(worst.reason, 2000))]
    parts += [fenced(worst.quote[:2000])] * bool(worst.quote)
    return Note(brief + " (scripted)" * run.scripted, "\n\n".join(parts), run.run_id)


def _origin(run: Takeaways) -> str:
    return f"From {escaped(run.run_id)}{', scripted' * run.scripted}."
