"""Says how often an instruction was followed, briefly for the end of its line and in Markdown."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from zelda.config.expectations import Expectation
from zelda.experiment.adherence import Adherence
from zelda.experiment.digest import RunDigest
from zelda.language.expectations.instructions import lines_saying
from zelda.report.editor.annotations import Note, marked_stale
from zelda.report.figures import mark_scripted
from zelda.report.json.audit import AuditExpectationJson, AuditJson, AuditRateJson
from zelda.report.markdown import escaped, fenced
from zelda.report.text import counted, one_line
from zelda.setup.files import SetUp
from zelda.setup.pieces import file_pieces

# Each is a line, counted from 0, an expectation's name and a note on it.
_Placed = Iterator[tuple[int, str, Note]]


def notes_on_lines(
    setup: SetUp,
    file: str,
    written: Sequence[Expectation],
    audit: AuditJson | None,
    runs: Sequence[RunDigest],
    hashes: Mapping[str, str] | None = None,
) -> dict[int, Note]:
    """Places each note by its instruction's words, so it follows edits.

    `runs` is newest first. With the `hashes` of today's set-up, a change to any piece counts.
    """
    found: dict[int, dict[str, list[Note]]] = defaultdict(lambda: defaultdict(list))
    compared = _compared(setup, file, written, runs, hashes)
    for line, name, note in (*_audited(setup, file, audit), *compared):
        found[line][name].append(note)
    return {line: _joined(notes) for line, notes in found.items()}


def _joined(by_name: dict[str, list[Note]]) -> Note:
    briefs, parts = [], []
    for name, notes in by_name.items():
        brief = " · ".join(note.brief for note in notes)
        briefs.append(f"{one_line(name, 30)}: {brief}" if len(by_name) > 1 else brief)
        parts += [f"**{escaped(name)}**", *(note.markdown for note in notes)]
    return Note("; ".join(briefs), "\n\n".join(parts))


def _audited(setup: SetUp, file: str, audit: AuditJson | None) -> _Placed:
    for one in audit.expectations if audit else ():
        if audit and one.file == file and (was := one.line):
            lines = lines_saying(one.instruction or "", setup.text(file))
            distances = {line: abs(line + 1 - was) for line in lines}
            if distances:
                yield min(distances, key=distances.__getitem__), one.name, _sessions(one, audit)


def _sessions(found: AuditExpectationJson, audit: AuditJson) -> Note:
    if not audit.sessions:
        return Note("no past sessions", "The agent's folder has no session of this project.")
    if found.applied:
        followed = found.applied - found.broken
        brief = f"followed in {followed:,} of {counted(found.applied, 'session')}"
    elif found.unknown:
        brief = f"unknown in {counted(found.unknown, 'session')}"
    else:
        brief = "applied in no session"
    said = f"{brief.capitalize()}."
    if found.applied and found.unknown:
        said += f" Zelda cannot tell in {found.unknown:,} more."
    said += f" The logs hold {counted(audit.sessions, 'session')} since {(audit.first or '')[:10]}."
    if audit.drafted:
        said += " The expectation was drafted by rule, because the project has none."
    parts = [said]
    if (added := found.added) and added.before.applied and added.after.applied:
        parts.append(
            f"Observed: {_share(added.before)} before {escaped(added.commit[:7])} added the line, "
            f"and {_share(added.after)} since. That shows no cause."
        )
    for example in found.examples:
        when, session = escaped(example.timestamp[:10]), escaped(example.session)
        parts += [f"Broken on {when}, in {session}:", fenced(example.evidence[:500])]
    return Note(brief, "\n\n".join(parts))


def _share(rate: AuditRateJson) -> str:
    return f"{rate.applied - rate.broken:,}/{rate.applied:,}"


def _compared(
    setup: SetUp,
    file: str,
    written: Sequence[Expectation],
    runs: Sequence[RunDigest],
    hashes: Mapping[str, str] | None,
) -> _Placed:
    """A comparison speaks for a line only if the sides differed in a piece that holds the line."""
    text, today = setup.text(file), {one.name: one for one in written}
    pieces = list(file_pieces(setup, file, any_depth=True))
    best: dict[tuple[int, str], tuple[tuple[bool, bool], Note]] = {}
    for run in runs:
        for one in run.adherence:
            current = today.get(one.expectation.name, one.expectation)
            for line in lines_saying(current.instruction or "", text):
                around = [piece for piece in pieces if piece.lines is None or line in piece.lines]
                if not (lacked := [one.pieces[p.id] for p in around if p.id in one.pieces]):
                    continue
                is_fresh = current.rule() == one.expectation.rule() and any(
                    run.hashes.get(piece.id) == piece.sha256 for piece in around
                )
                is_fresh &= hashes in (None, run.hashes)
                note = _trials(one, run, lacked_it=any(lacked))
                rank, key = (not run.scripted, is_fresh), (line, current.name)
                if key not in best or rank > best[key][0]:
                    cause = "the set-up or the expectation has changed since"
                    best[key] = rank, note if is_fresh else marked_stale(note, cause)
    return ((line, name, note) for (line, name), (_, note) in best.items())


def _trials(found: Adherence, run: RunDigest, *, lacked_it: bool) -> Note:
    """Where the piece was only edited, the other side may have had the line too."""
    (followed, applied), (other, of) = found.with_it, found.without
    what = "it" if lacked_it else "this edit"
    brief = f"{followed}/{applied} with {what}, {other}/{of} without"
    said = f"Followed in {followed} of {counted(applied, 'trial')} with {what}, "
    said += f"and in {other} of {of} without. "
    if followed * of != other * applied:
        said += "That is more than chance. " if found.is_clear else "That may be chance. "
    said += f"From {mark_scripted(escaped(run.run_id), run.scripted)}."
    return Note(mark_scripted(brief, run.scripted), said, run.run_id)
