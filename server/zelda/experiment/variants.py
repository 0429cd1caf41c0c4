"""Makes the set-ups that a run tries beside the working tree's, each as a change of that one."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from zelda.config.nearest import nearest
from zelda.errors import Code, ZeldaError
from zelda.git import SYMLINK, Entry, Store
from zelda.records.variant import NO_SETUP, Variant
from zelda.setup.files import SetUp
from zelda.setup.layout import Edits
from zelda.setup.pieces import Piece, pieces, pieces_at_any_depth, without
from zelda.workspace.history import History
from zelda.workspace.project_snapshot import ProjectSnapshot, SetUpChange
from zelda.workspace.trees import Changes, Tree, edit_tree, read_tree, setup_swap


@dataclass(frozen=True)
class VariantSetUp:
    variant: Variant
    change: SetUpChange
    notes: Sequence[str] = ()
    """These sentences name what else differed, and what Zelda did about it."""


async def baseline(start: ProjectSnapshot, history: History, against: str) -> VariantSetUp:
    setup, layout = start.setup, start.setup.scope.layout
    if against == "none":
        edits: Edits = dict.fromkeys(filter(setup.owns, sorted(setup.steering())))
        bare = await _edited(start, start.working, edits | layout.safeguards(setup))
        return VariantSetUp(NO_SETUP, _change_to(bare, start))

    revision = await history.revision(against)
    old = await read_tree(start.store, revision.tree, setup.scope)
    # git has no history of what it ignores, so that cannot count as added since.
    ignored = {
        path: entry
        for path, entry in start.working.entries.items()
        if path not in old.entries and start.snapshot.is_ignored(path)
    }
    old = await _changed(start, old, dict(ignored))
    old = await _edited(start, old, await _as_saved_now(start, old, history, revision.commit))
    notes = _other_differences(start, old, against)
    if ignored:
        listed = _some([setup.scope.relative(path) for path in ignored])
        notes.append(f"git ignores {listed}, so both sides get it as it is now.")
    old = await _edited(start, old, layout.with_conditions_of(setup, old.setup))
    return VariantSetUp(Variant("ref", against), _change_to(old, start), notes)


async def _as_saved_now(start: ProjectSnapshot, old: Tree, history: History, commit: str) -> Edits:
    """Undoes the differences that come only from how git checks files out, such as line endings."""
    edits: Edits = {}
    for path, content in old.setup.files.items():
        now = start.setup.files.get(path)
        if now is None or now == content:
            continue
        if await history.is_as_committed(path, commit):
            edits[path] = now
        elif path.endswith((".md", ".mdx", ".json")):  # In a script, line endings can matter.
            plain = content.replace(b"\r\n", b"\n")
            if plain == now.replace(b"\r\n", b"\n"):
                edits[path] = now
            else:
                mostly_crlf = 2 * now.count(b"\r\n") > now.count(b"\n")
                edits[path] = plain.replace(b"\n", b"\r\n") if mostly_crlf else plain
    return {path: content for path, content in edits.items() if content != old.setup.files[path]}


def _other_differences(start: ProjectSnapshot, old: Tree, ref: str) -> list[str]:
    setup, layout, notes = start.setup, start.setup.scope.layout, []
    now, then = layout.conditions(setup), layout.conditions(old.setup)
    # The values are left unsaid, because one may be a key.
    if names := [name for name in now | then if now.get(name) != then.get(name)]:
        notes.append(
            f"The settings at {ref} differ in {', '.join(names)}. Both sides get the working "
            "tree's, so that the model, the effort and the endpoint are the same."
        )
    if rules := set(layout.forbidden_tools(setup)) ^ set(layout.forbidden_tools(old.setup)):
        notes.append(f"The tools differ too: only one side forbids {_some(sorted(rules))}.")
    if shared := [
        setup.scope.relative(path)
        for path in sorted(setup.files.keys() & old.setup.files.keys() - setup.steering())
        if setup.files[path] != old.setup.files[path]
    ]:
        notes.append(
            f"{_some(shared)} changed since {ref}, but serves the code too, so both sides get it "
            "as the code has it. List it in setupPaths to test that change."
        )
    return notes


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return ", ".join(names[:3]) + more


def _change_to(other: Tree, start: ProjectSnapshot) -> SetUpChange:
    swap, now = setup_swap(start.working, other), start.working.entries
    # A document that only the other set-up reads may be missing from a suite's older code.
    files = {k: v for k, v in swap.items() if now.get(k) != v or k not in start.setup.steering()}
    hashes = {piece.id: piece.sha256 for piece in pieces(other.setup)}
    return SetUpChange(files, hashes, other.setup)


async def ablations(
    start: ProjectSnapshot, names: Sequence[str], prompts: Sequence[str] = ()
) -> list[VariantSetUp]:
    """Leaves out each of the named pieces in turn, or every piece if there are no `names`."""
    chosen = choose_pieces(start, names, prompts)
    leaving_out = LeavingOut(start.store, start.working)
    return [
        VariantSetUp(Variant("without", piece.id), await leaving_out.change([piece]))
        for piece in chosen
    ]


def choose_pieces(
    start: ProjectSnapshot, names: Sequence[str], prompts: Sequence[str] = ()
) -> list[Piece]:
    """Returns the named pieces, or all. Those that no trial could get to the model are left out."""
    called = {prompt.split()[0] for prompt in prompts if prompt.strip()}

    def is_reached(piece: Piece) -> bool:
        by_prompt = piece.reach.when == "asked" and not called.isdisjoint(piece.reach.commands)
        return piece.reach.unprompted or by_prompt

    known = [piece for piece in start.pieces if piece.kind != "file"]
    if not known or not (names or any(map(is_reached, known))):
        raise ZeldaError(
            Code.PIECE_NOT_FOUND,
            "The project has no set-up to leave anything out of",
            "Write instructions or a skill for the agent. `zelda preview` shows what is loaded.",
        )
    if not names:
        return list(filter(is_reached, known))
    chosen: dict[str, Piece] = {}
    deep = [piece for piece in pieces_at_any_depth(start.setup) if piece.kind != "file"]
    for name in names:
        found = _named(known, deep, name)
        # What the agent reads only when it is sent there is tested for whoever names it.
        usable = list(filter(is_reached, found)) or [p for p in found if p.reach.when == "asked"]
        if not usable:
            raise ZeldaError(
                Code.PIECE_NOT_FOUND,
                f"{name} never reaches the model ({found[0].reach.detail})",
                "Leaving it out would change nothing. `zelda preview` says how to make it load.",
            )
        chosen |= {piece.id: piece for piece in usable}
    return list(chosen.values())


class LeavingOut:
    """Makes the working tree's set-up without any set of its pieces.

    No variant's set-up is read again, which would take quadratic time.
    """

    def __init__(self, store: Store, working: Tree) -> None:
        self.pieces = pieces(working.setup)
        self._store, self._working = store, working
        self._hashes = {piece.id: piece.sha256 for piece in self.pieces}
        self._imports = _Imports(working.setup, self.pieces)
        self._in_file: dict[str, list[Piece]] = defaultdict(list)
        for piece in self.pieces:
            self._in_file[piece.file].append(piece)

    async def change(self, left_out: Sequence[Piece]) -> SetUpChange:
        setup, hashes = self._working.setup, dict(self._hashes)
        edits = without(left_out, setup)
        gone: list[Piece] = []
        for file in dict.fromkeys(piece.file for piece in left_out):
            cuts = [piece for piece in left_out if piece.file == file]
            for listed in self._in_file[file]:
                if listed.kind == "file":  # The settings, less a hook or a plugin.
                    hashes[listed.id] = replace(listed, content=edits.get(file) or b"").sha256
                elif any(map(listed.overlaps, cuts)):
                    if rest := _rest_of(listed, cuts):
                        hashes[listed.id] = replace(listed, content=rest).sha256
                    else:
                        gone.append(listed)
            if any(piece.kind == "mcp" for piece in cuts):
                # A server of the same name, further up in a monorepo, may take its place.
                setup = replace(setup, files=setup.files | {file: edits[file] or b""})
        for id in self._imports.going_with(gone):
            hashes.pop(id, None)
        return SetUpChange(await _stored(self._store, self._working.entries, edits), hashes, setup)


def _rest_of(listed: Piece, cuts: Sequence[Piece]) -> bytes:
    """Returns what stays of a section when some of its sub-sections go."""
    numbered = zip(listed.lines or (), listed.content.splitlines(keepends=True), strict=False)
    kept = (line for at, line in numbered if not any(at in (cut.lines or ()) for cut in cuts))
    return b"".join(kept).rstrip()


class _Imports:
    """Knows which pieces reach the agent only because another piece imports their file."""

    def __init__(self, setup: SetUp, known: Sequence[Piece]) -> None:
        self._targets: dict[str, set[str]] = defaultdict(set)
        self._in_file: dict[str, list[Piece]] = defaultdict(list)
        for piece in known:
            if not any(map(setup.scope.holds, setup.aliases(piece.file))):
                self._in_file[piece.file].append(piece)
            if setup.reading.imports.get(piece.file):
                text = piece.content.decode("utf-8-sig", errors="replace")
                imports = setup.scope.layout.imports(piece.file, text)
                self._targets[piece.id] = {setup.behind_links(one.target) for one in imports}
        self._importers = Counter(file for files in self._targets.values() for file in files)

    def going_with(self, gone: Sequence[Piece]) -> list[str]:
        """Returns the ids of these pieces, and of those that nothing imports without them."""
        ids, lost = [piece.id for piece in gone], Counter[str]()
        for id in ids:  # The list grows as it is read.
            for file in self._targets[id]:
                lost[file] += 1
                if lost[file] == self._importers[file]:
                    ids += [one.id for one in self._in_file[file] if one.id not in ids]
        return ids


def _named(known: Sequence[Piece], deep: Sequence[Piece], name: str) -> list[Piece]:
    """Finds pieces by their id, by their name alone, or by a file or folder that holds them.

    The text above a file's first heading has the file's name as its id. That name still means the
    whole file, and `FILE#` means that text alone.
    """
    inner = (f"{name}#", f"{name.rstrip('/')}/")
    exact = [piece for piece in deep if "#" in name and name == piece.selector]
    listed = [p for p in known if name in (p.id, p.name) or p.id.startswith(inner)]
    if found := exact or listed or [piece for piece in deep if name == piece.name]:
        return found
    ids = [piece.id for piece in deep]
    meant = nearest(name, ids)
    remedy = f"Did you mean '{meant}'?" if meant else f"The pieces are: {', '.join(ids[:40])}."
    raise ZeldaError(Code.PIECE_NOT_FOUND, f"The set-up has no piece '{name}'", remedy)


async def _stored(store: Store, entries: Mapping[str, Entry], edits: Edits) -> Changes:
    """Stores edited content. A file keeps its mode, and a link that gets content becomes a file."""
    changes: Changes = dict.fromkeys(edits)
    for path, content in edits.items():
        if content is not None:
            entry = entries.get(path)
            mode = entry.mode if entry and entry.mode != SYMLINK else "100644"
            changes[path] = Entry(mode, await store.write_blob(content))
    return changes


async def _edited(start: ProjectSnapshot, tree: Tree, edits: Edits) -> Tree:
    entries = {**start.working.entries, **tree.entries}
    return await _changed(start, tree, await _stored(start.store, entries, edits))


async def _changed(start: ProjectSnapshot, tree: Tree, changes: Changes) -> Tree:
    if not changes:
        return tree
    changed = await edit_tree(start.store, tree.id, changes)
    return await read_tree(start.store, changed, start.snapshot.scope)
