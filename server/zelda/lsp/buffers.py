"""Read the editor's open files, whose text wins over the disk's, and convert positions in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from zelda.config.loading import load_document, parse_document
from zelda.errors import Code
from zelda.language.sources import Source, identify
from zelda.yamldoc.document import Document
from zelda.yamldoc.finding import Edit, Span
from zelda.yamldoc.lines import Lines

# Each encoding has a codec, and a number of bytes in one of the client's units.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    """Converts offsets to the client's positions and back, in the encoding that it negotiated.

    pygls's own conversion also ends lines at U+2028, U+0085 and form feed, which no client does.
    """

    def __init__(self, text: str, encoding: str | None) -> None:
        self._text = text
        self._lines = Lines(text)
        self._codec, self._unit = _UNITS[encoding or "utf-16"]

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line means the end of that line."""
        start, end = self._lines.span(position.line)
        before = self._encode(start, end)[: position.character * self._unit]
        return start + len(before.decode(self._codec, "ignore"))

    def position(self, offset: int) -> types.Position:
        line, column = self._lines.position(offset)
        return types.Position(line, len(self._encode(offset - column, offset)) // self._unit)

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.start), self.position(span.end))

    def edit(self, edit: Edit) -> types.TextEdit:
        return types.TextEdit(self.range(edit.span), edit.text)

    def _encode(self, start: int, end: int) -> bytes:
        return self._text[start:end].encode(self._codec, "replace")


# Diagnostics, hover and quick fixes all ask for the text that was parsed last.
_parse = lru_cache(maxsize=4)(parse_document)


@dataclass(frozen=True)
class Buffer:
    source: Source
    text: str
    version: int | None
    positions: Positions

    @property
    def document(self) -> Document:
        return _parse(self.text, self.source.kind.parse_code)


@lru_cache(maxsize=1024)
def path_of(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path else None


class OpenFiles:
    """These are the files that are open at this moment."""

    def __init__(self, server: LanguageServer) -> None:
        self._encoding = server.workspace.position_encoding
        self._files = {
            path: opened
            for opened in server.workspace.text_documents.values()
            if (path := path_of(opened.uri))
        }

    def __iter__(self) -> Iterator[Path]:
        return iter(self._files)

    def __contains__(self, path: Path) -> bool:
        return path in self._files

    def uri(self, path: Path) -> str:
        """Give a file's URI, in the client's own spelling if it is open."""
        return self._files[path].uri if path in self else path.as_uri()

    def text(self, path: Path) -> str:
        return str(self._files[path].source)

    def version(self, path: Path) -> int | None:
        version: int | None = self._files[path].version
        return version

    def read(self, path: Path, code: Code) -> Document:
        return _parse(self._files[path].source, code) if path in self else load_document(path, code)

    def positions(self, text: str) -> Positions:
        return Positions(text, self._encoding)

    def buffer(self, path: Path) -> Buffer | None:
        """Give None for a file that is not open, or is not one of Zelda's."""
        if path not in self or not (source := identify(path, self.read)):
            return None
        opened = self._files[path]
        return Buffer(source, opened.source, opened.version, self.positions(opened.source))


def buffer_at(server: LanguageServer, uri: str) -> Buffer | None:
    path = path_of(uri)
    return OpenFiles(server).buffer(path) if path else None
