"""Chooses the pieces that a trim tests, and says why it leaves each of the others alone."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from zelda.config.expectations import Expectation
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.experiment.trim.design import design_trim
from zelda.experiment.variants import LeavingOut, choose_pieces
from zelda.grading.judge.blinding import Blinding
from zelda.language.expectations.instructions import lines_saying
from zelda.records.trim import Held, TrimPiece
from zelda.records.trim_plan import PieceFacts, TrimPlan
from zelda.setup.files import is_within
from zelda.setup.pieces import Piece, without
from zelda.setup.usage import INSTRUCTIONS
from zelda.workspace.history import History
from zelda.workspace.project_snapshot import ProjectSnapshot
from zelda.workspace.trees import placed

# Taking a piece for a guard only keeps it, so this errs on that side.
_FORBIDS = re.compile(
    r"\b(?:(?i:never|avoid|forbid(?:s|den)?|prohibit(?:s|ed)?|banned|disallowed|off[- ]limits"
    r"|(?:do|must|should|shall|may)\W{1,5}not|(?:do|must|should)n['\u2019]?t"
    r"|not (?:allowed|permitted)|under no circumstances?)|NO|NOT)\b"
    r"|(?m:^[ \t>*_-]*No )|[❌🚫⛔]"
)


@dataclass(frozen=True)
class TrimScope:
    """Holds the pieces that the user named. Each name is an id, a title, a file or a folder."""

    only: Sequence[str] = ()
    keep: Sequence[str] = ()
    guards: Sequence[str] = ()
    """These are tested although they are guards."""


async def plan_trim(
    start: ProjectSnapshot,
    history: History,
    suites: Sequence[ResolvedSuite],
    scope: TrimScope,
    trials: int | None,
) -> TrimPlan:
    prompts = [suite.prompt for suite in suites]
    known = [piece for piece in start.pieces if piece.kind != "file"]

    def named(names: Sequence[str]) -> set[str]:
        chosen = choose_pieces(start, names, prompts) if names else []
        return {piece.id for piece in known if any(map(piece.overlaps, chosen))}

    reached = choose_pieces(start, (), prompts)
    reached_ids, fixed = {one.id for one in reached}, await _fixed(start, history, suites, reached)
    only, keep, guards = named(scope.only), named(scope.keep), named(scope.guards)
    expectations = [one for suite in suites for one in suite.expectations]

    def held(piece: Piece, own: Sequence[Expectation]) -> tuple[Held, str] | None:
        if piece.id in keep:
            return "pinned", "You pinned it."
        if piece.id not in reached_ids:
            return "unreachable", f"No suite can get it to the model ({piece.reach.detail})."
        if only and piece.id not in only | guards:
            return "pinned", "It is not among the pieces that you chose."
        if piece.id in fixed:
            return "unreachable", fixed[piece.id]
        if why := _tie(start, piece, known):
            return "pinned", why
        if piece.id not in guards and (why := _guarding(piece, own)):
            return "guard", why
        return None

    pieces, facts = [], {}
    for piece in known:
        own = [one for one in expectations if _stands_for(one, piece)]
        kind, why = held(piece, own) or (None, None)
        names = tuple(dict.fromkeys(one.name for one in own))
        pieces.append(
            TrimPiece(
                id=piece.id, kind=piece.kind, tokens=piece.tokens, held=kind, expectations=names
            )
        )
        facts[piece.id] = PieceFacts(
            sha256=piece.sha256,
            at_start=piece.reach.when == "start",
            why_held=why,
            needs=_needs(piece),
        )
    if all(piece.held for piece in pieces):
        raise _nothing_to_test([one for one in pieces if not only or one.id in only], facts)
    place = start.snapshot.scope
    return TrimPlan(
        design=design_trim(pieces, [one.name for one in suites], random.getrandbits(32), trials),
        facts=facts,
        snapshot=start.snapshot.tree,
        project_folder=place.folder,
        setup_paths=place.extra,
        blinding=await Blinding.of([start.setup], compared=True).keep_in(start.store),
    )


async def _fixed(
    start: ProjectSnapshot, history: History, suites: Sequence[ResolvedSuite], some: Sequence[Piece]
) -> dict[str, str]:
    """Finds the pieces whose files some suite gets the same with them as without."""
    change, found = await LeavingOut(start.store, start.working).change(some), {}
    files = {piece.id: dict.fromkeys(without([piece], start.setup)) for piece in some}
    for suite in suites:
        whole = await start.suite_start(suite, history)
        bare = await start.varied(whole, change)
        trees = whole.provenance.workspace_tree, bare.provenance.workspace_tree
        changed = (await start.store.changes(*trees)).keys()
        for id, own in files.items():
            paths = placed(own, start.setup.scope, whole.code.setup.scope).keys()
            if reason := next((bare.kept[path] for path in paths if path in bare.kept), None):
                found[id] = (
                    f"Its file stays as the code has it, because {reason}. "
                    "If it only instructs the agent, list it in setupPaths."
                )
            elif paths.isdisjoint(changed):
                found[id] = f"Leaving it out does not change the workspace of {suite.name}."
    return found


def _tie(start: ProjectSnapshot, piece: Piece, known: Sequence[Piece]) -> str | None:
    """Says what else would lose by its removal, which the trials could not show."""
    setup = start.setup
    if not is_within(piece.file, setup.scope.folder):
        return "It lies outside the project, where other projects may need it."
    if setup.reading.imports.get(piece.file):
        text = piece.content.decode("utf-8-sig", errors="replace")
        for one in setup.scope.layout.imports(piece.file, text):
            file = setup.behind_links(one.target)
            if any(other.file == file for other in known):
                return f"It imports {setup.scope.relative(file)}, whose pieces would go with it."
    return None


def _guarding(piece: Piece, expectations: Sequence[Expectation]) -> str | None:
    rare = "and what it guards against may be too rare for these suites."
    if piece.kind == "hook":
        return f"It is a hook, {rare}"
    if piece.kind == "plugin":
        return f"It may bring hooks, {rare}"
    if piece.kind in INSTRUCTIONS and (found := _FORBIDS.search(piece.sent)):
        word = " ".join(re.findall(r"[\w'\u2019-]*\w", found[0])) or found[0]
        return f"It forbids something (“{word}”), {rare}"
    if name := next((one.name for one in expectations if one.never), None):
        return f"It forbids something ({name}), {rare}"
    return None


def _stands_for(expectation: Expectation, piece: Piece) -> bool:
    text = piece.content.decode(errors="replace")
    return bool(list(lines_saying(expectation.instruction or "", text)))


def _needs(piece: Piece) -> str:
    reach = piece.reach
    if reach.globs:
        return f"a suite that works on {', '.join(reach.globs[:3])}"
    if reach.when == "asked" and reach.commands:
        return f"a suite whose prompt starts with {reach.commands[0]}"
    if piece.kind in INSTRUCTIONS:
        folder = piece.id.partition("#")[0].rpartition("/")[0]
        return f"a suite that works on files in {folder}/" if folder else "a suite that loads it"
    return f"a suite whose task calls for {piece.name}"


def _nothing_to_test(pieces: Sequence[TrimPiece], facts: dict[str, PieceFacts]) -> ZeldaError:
    reasons = "".join(f"\n{one.id}: {facts[one.id].why_held}" for one in pieces[:10])
    remedy = "Pin fewer pieces, or choose others."
    if any(one.held == "guard" for one in pieces):
        remedy = "`zelda trim --test-guard PIECE` tests a guard, or all those in a file."
    return ZeldaError(Code.PIECE_NOT_FOUND, f"No piece is left for a trim to test{reasons}", remedy)
