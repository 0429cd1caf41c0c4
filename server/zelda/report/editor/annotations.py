"""Says what earlier runs showed about a piece or a criterion, briefly and in Markdown."""

from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from zelda.experiment.coverage import PieceCoverage
from zelda.experiment.digest import PieceEffect, RulingSummary, RunDigest
from zelda.report.decision import answer, rows
from zelda.report.decision.trim_pieces import piece_row
from zelda.report.figures import mark_scripted
from zelda.report.markdown import escaped, fenced
from zelda.report.text import counted, one_line
from zelda.setup.pieces import Piece

_TRIM_REASONS = {
    "guard": "a guard",
    "helps": "it helps",
    "needed": "it helps",
    "may-help": "it may help",
    "hurts": "it hurts",
    "no-effect": "no effect found",
    "unused": "no suite needs it",
}
_PAST = {"pass": "passed", "fail": "failed"}


@dataclass(frozen=True)
class Note:
    brief: str
    """This holds only Zelda's own words, so it needs no escaping."""
    markdown: str
    run_id: str | None = None


def piece_notes(piece: Piece, runs: Sequence[RunDigest], today: Mapping[str, str]) -> list[Note]:
    """Returns notes on a piece's tokens, coverage and effect.

    `runs` has the newest first, and `today` has the hash of each piece of the set-up.
    """
    tokens = counted(piece.tokens, "token")
    said = f"Adds about {tokens} to a session that loads it."
    if piece.kind not in ("section", "rule"):
        said += " Its body counts only when it is used."
    notes = [Note(f"≈ {tokens}", said)]

    def relevance(run: RunDigest) -> tuple[bool, bool]:
        return not run.scripted, run.hashes.get(piece.id) == piece.sha256

    if covered := [run for run in runs if piece.id in run.coverage]:
        run = max(covered, key=relevance)
        notes.append(_with_origin(_coverage(run.coverage[piece.id]), piece, run))
    answers = []
    if measured := [run for run in runs if piece.id in run.effects]:
        run = max(
            measured,
            key=lambda run: (
                *relevance(run),
                run.hashes == today,
                not run.effects[piece.id].others,
            ),
        )
        note = _with_origin(_effect(run.effects[piece.id]), piece, run)
        # Any other piece can undo what this one did.
        if run.hashes.get(piece.id) == piece.sha256 and run.hashes != today:
            note = marked_stale(note, "another part of the set-up has changed since")
        answers.append(note)
    if trims := [run for run in runs if _was_trimmed(piece.id, run)]:
        run = max(trims, key=relevance)
        answers.append(_with_origin(_trim(piece.id, run), piece, run))
    return notes + (answers or [Note("effect not measured", "No run has measured its effect.")])


def edit_note(runs: Sequence[RunDigest], today: Mapping[str, str]) -> tuple[Note, RunDigest] | None:
    """Gives the last advice on an edit, which may have left no piece to stand on."""
    compared = [run for run in runs if run.edit]
    run = max(compared, key=lambda run: (not run.scripted, run.hashes == today), default=None)
    if not (run and run.edit):
        return None
    brief = mark_scripted(f"your edit, {answer.brief(run.edit)}", run.scripted)
    note = Note(brief, f"{escaped(answer.headline(run.edit))} {_origin(run)}", run.run_id)
    return note if run.hashes == today else marked_stale(note, "the set-up has changed since"), run


def _was_trimmed(id: str, run: RunDigest) -> bool:
    """A trim of another file has no answer on this piece, and must not hide an earlier one."""
    answer = run.trim.answers.get(id) if run.trim else None
    return bool(answer and answer.reason != "pinned")


def _trim(id: str, run: RunDigest) -> Note:
    assert run.trim
    answer = run.trim.answers[id]
    row = piece_row(answer, run.trim.facts[id], confirmed=run.trim.confirmed)
    brief = f"trim: {row.word}"
    if answer.advice == "remove" and not run.trim.confirmed:
        brief = "trim: removal not confirmed"
    elif reason := _TRIM_REASONS.get(answer.reason):
        brief += f", {reason}"
    return Note(brief, f"**Trim: {escaped(row.word)}.** {escaped(row.why)}")


def needless(
    pieces: Sequence[Piece], runs: Sequence[RunDigest]
) -> list[tuple[Piece, str, RunDigest]]:
    """Finds those of one file's pieces that a confirmed trim removed, each with its id there.

    Once a piece that the trim kept in this file has changed, the trim says nothing of the others.
    """
    file = pieces[0].id.partition("#")[0]
    # A file's byte order mark passes to whichever section is now its first.
    present = {
        replace(piece, content=mark + piece.content.removeprefix(BOM_UTF8)).sha256: piece
        for piece in pieces
        for mark in (b"", BOM_UTF8)
    }

    def in_file(run: RunDigest) -> list[str]:
        return [id for id in run.hashes if id.partition("#")[0] == file]

    trims = [run for run in runs if any(_was_trimmed(id, run) for id in in_file(run))]
    run = max(trims, key=lambda run: not run.scripted, default=None)
    if not (run and run.trim and run.trim.confirmed):
        return []
    removed = [id for id in in_file(run) if run.trim.answers[id].advice == "remove"]
    if any(run.hashes[id] not in present for id in in_file(run) if id not in removed):
        return []
    # Of two sections with the same text, only the name tells which one the trim removed.
    kept = {run.hashes[id] for id in in_file(run) if id not in removed}
    gone = {run.hashes[id]: id for id in removed if run.hashes[id] not in kept}
    return [(present[sha], id, run) for sha, id in gone.items() if sha in present]


def trim_sentence(id: str, run: RunDigest) -> str:
    assert run.trim
    row = piece_row(run.trim.answers[id], run.trim.facts[id], confirmed=True)
    origin = f"{run.run_id}, scripted" if run.scripted else run.run_id
    return f"This can go, which saves about {row.tokens} tokens. {row.why} From {origin}."


def _coverage(seen: PieceCoverage) -> Note:
    verb, count = ("loaded", seen.loaded) if seen.used is None else ("used", seen.used)
    brief = f"{verb} in {count}/{seen.evaluations}"
    said = f"{verb.capitalize()} in {count} of {counted(seen.evaluations, 'evaluation')}."
    opinions = {"followed": seen.followed, "broken": seen.broken, "missed": seen.missed}
    if judged := ", ".join(f"{word} in {n}" for word, n in opinions.items() if n):
        said += f" The judge thinks that it was {judged}."
    if seen.broken:
        brief += f", judged broken in {seen.broken}"
    return Note(brief, said)


def _effect(effect: PieceEffect) -> Note:
    conclusion = effect.conclusion
    brief = answer.brief(conclusion)
    said = [f"**{escaped(answer.headline(conclusion))}**"]
    for measure in rows.in_order(conclusion):
        change = " ".join(rows.change_and_bounds(measure, conclusion)).strip()
        said.append(escaped(f"{rows.label(measure)}: {change}."))
    if conclusion.piece:
        return Note(brief, " ".join(said))
    said.append(f"Compared with {escaped(conclusion.baseline.name)}.")
    if not effect.others:
        return Note(f"this edit, {brief}", " ".join(said))
    others = counted(effect.others, "other change")
    said.append(f"It was tested together with {others}.")
    return Note(f"this edit and {others}, {brief}", " ".join(said))


def _with_origin(note: Note, piece: Piece, run: RunDigest) -> Note:
    brief, markdown = mark_scripted(note.brief, run.scripted), f"{note.markdown} {_origin(run)}"
    note = Note(brief, markdown, run.run_id)
    if run.hashes.get(piece.id) != piece.sha256:
        return marked_stale(note, "the text has changed since")
    return note


def marked_stale(note: Note, cause: str) -> Note:
    return Note(f"stale: {note.brief}", f"{note.markdown} **Stale:** {cause}.", note.run_id)


def criterion_note(ruling: RulingSummary, run: RunDigest) -> Note:
    worst = ruling.worst
    brief = _PAST.get(worst.answer, "unknown")
    if ruling.trials > 1:
        brief += f" in {ruling.count} of {ruling.trials}"
    parts = [f"**{brief.capitalize()}**. {_origin(run)}", escaped(one_line(worst.reasoning, 2000))]
    if worst.quote:
        parts.append(fenced(worst.quote[:2000]))
    return Note(mark_scripted(brief, run.scripted), "\n\n".join(parts), run.run_id)


def _origin(run: RunDigest) -> str:
    if run.scripted:
        return f"From {escaped(run.run_id)}, scripted."
    return f"From {escaped(run.run_id)}."
