"""Cuts a set-up into the pieces that can be told apart, hashed and left out."""

import codecs
import hashlib
import json
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from zelda.setup.files import SetUp
from zelda.setup.json_edits import Key
from zelda.setup.layout import Edits, PieceKind
from zelda.setup.reading import AT_START, Reach
from zelda.setup.sections import Section, sections_in

_NOT_READ = Reach("asked", "only if the agent opens it")


@dataclass(frozen=True)
class Piece:
    id: str
    """This is its file, relative to the project. A part of a file adds `#` and its name there."""
    kind: PieceKind
    name: str
    file: str
    content: bytes
    lines: range | None = None
    """These are a section's lines in its file, counted from 0."""
    key: Key | None = None
    """This leads to the entry of a server, a hook or a plugin in its file."""
    reach: Reach = AT_START
    sent: str = ""
    """The model gets this text when the piece loads. Of a skill, that is only its listing."""

    @property
    def selector(self) -> str:
        """Names this piece alone. The id of the text above the first heading names its file."""
        if self.kind == "section" and "#" not in self.id:
            return f"{self.id}#"
        return self.id

    @property
    def tokens(self) -> int:
        """Estimates what it adds to a session that loads it."""
        return estimate_tokens(self.sent) if self.reach.unprompted else 0

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def overlaps(self, other: "Piece") -> bool:
        """Tells whether these are the same piece, or one is a section that holds the other."""
        if self.file != other.file or self.lines is None or other.lines is None:
            return self.id == other.id
        return self.lines.start < other.lines.stop and other.lines.start < self.lines.stop


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // 4)


def pieces(setup: SetUp) -> list[Piece]:
    """Lists pieces that hold all of the set-up. One of no known kind, like a script, is a `file`.

    A section that is most of its file is listed as its sub-sections.
    """
    return [*file_pieces(setup), *_entries(setup)]


def pieces_at_any_depth(setup: SetUp) -> list[Piece]:
    """Lists all that can be named and left out. Each section comes before its sub-sections."""
    return [*file_pieces(setup, any_depth=True), *_entries(setup)]


def file_pieces(
    setup: SetUp, only: str | None = None, *, any_depth: bool = False
) -> Iterator[Piece]:
    """Yields the pieces that are files or sections, of the whole set-up or `only` of one file."""
    kinds = {
        path: _classify(setup, path) for path in sorted(setup.steering()) if path in setup.files
    }
    skills = tuple(
        f"{posixpath.dirname(path)}/" for path, (kind, _) in kinds.items() if kind == "skill"
    )
    layout, reading = setup.scope.layout, setup.reading
    for path, (kind, name) in kinds.items():
        if only not in (None, path) or kind == "mcp":
            continue
        id, content = setup.scope.relative(path), setup.files[path]
        reach, sent = reading.reach.get(path, _NOT_READ), reading.listings.get(path, "")
        if kind == "section":
            yield from _sections(setup, path, reach, any_depth)
        elif kind == "skill":
            yield Piece(id, kind, name, path, _whole_skill(setup, path), reach=reach, sent=sent)
        elif not path.startswith(skills):
            if kind == "rule" or (kind != "file" and path in reading.imports):
                sent = layout.sent_text(setup.saved_text(path))
            yield Piece(id, kind, name, path, content, reach=reach, sent=sent)


def imported_project_files(setup: SetUp) -> list[Piece]:
    """Lists what the model gets through an import but stays with the code, like package.json."""
    found = []
    for path in sorted(setup.reading.reach.keys() - setup.steering()):
        if path in setup.files:
            id, reach = setup.scope.relative(path), setup.reading.reach[path]
            sent = setup.scope.layout.sent_text(setup.saved_text(path))
            found.append(Piece(id, "file", id, path, setup.files[path], reach=reach, sent=sent))
    return found


def without(left_out: Iterable[Piece], setup: SetUp) -> Edits:
    """Returns the edits that leave these pieces out of the set-up, and all else as it is."""
    lines: dict[str, set[int]] = defaultdict(set)
    keys: dict[str, list[Key]] = defaultdict(list)
    removed: list[str] = []
    for piece in left_out:
        if piece.lines is not None:
            lines[piece.file].update(piece.lines)
        elif piece.key is not None:
            keys[piece.file].append(piece.key)
        else:
            removed += _files_of(piece, setup)
    edits: Edits = {file: _without_lines(setup.files[file], lines[file]) for file in lines}
    for file in keys:
        edits[file] = setup.scope.layout.without_entries(setup.files[file], keys[file])
    return edits | dict.fromkeys(removed)


def _without_lines(content: bytes, numbers: set[int]) -> bytes:
    mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    lines = content.removeprefix(mark).splitlines(keepends=True)
    return mark + b"".join(line for number, line in enumerate(lines) if number not in numbers)


def _files_of(piece: Piece, setup: SetUp) -> list[str]:
    folder = posixpath.dirname(piece.file) if piece.kind == "skill" else piece.file
    if not setup.scope.holds(piece.file):
        # Where a link leads to this piece alone, the link goes and the project keeps its file.
        links = [link for link, target in setup.links.items() if target in (folder, piece.file)]
        if links and piece.file not in setup.imported:
            return links
    if piece.kind != "skill":
        return [piece.file]
    inner = f"{folder}/"
    return sorted(path for path in setup.steering() if path.startswith(inner))


def _entries(setup: SetUp) -> Iterator[Piece]:
    for entry in setup.scope.layout.entries(setup):
        content = json.dumps(entry.value, sort_keys=True).encode()
        yield Piece(
            entry.id, entry.kind, entry.name, entry.file, content, None, entry.key, entry.reach
        )


def _classify(setup: SetUp, path: str) -> tuple[PieceKind, str]:
    for alias in setup.aliases(path):
        if found := setup.scope.layout.classify(alias):
            return found
    return "section" if path in setup.imported else "file", posixpath.basename(path)


def _whole_skill(setup: SetUp, path: str) -> bytes:
    folder = posixpath.dirname(path)
    inner = f"{folder}/"
    return setup.files[path] + b"".join(
        f"\0{other.removeprefix(folder)}\0".encode(errors="replace") + setup.files[other]
        for other in sorted(name for name in setup.files if name.startswith(inner))
        if other != path
    )


def _sections(setup: SetUp, path: str, reach: Reach, any_depth: bool) -> Iterator[Piece]:
    file, text = setup.scope.relative(path), setup.text(path)
    lines = setup.files[path].splitlines(keepends=True)
    top = sections_in(text, setup.scope.layout.unsent_spans(setup.saved_text(path)))
    size = sum(len(section.sent) for section in top)
    chosen: list[Section] = []
    for section in top:
        chosen += section.and_below() if any_depth else section.split(size)
    for section in chosen:
        id = f"{file}#{section.anchor}" if section.anchor else file
        content = b"".join(lines[section.lines.start : section.lines.stop]).rstrip()
        name = section.title or section.anchor or file
        yield Piece(id, "section", name, path, content, section.lines, None, reach, section.sent)
