"""The editor's open files, as `editing` wants them. Their text wins over the disk's."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from zelda.config.document import Document
from zelda.config.loading import load_document
from zelda.config.reader import read_document
from zelda.editing.sources import Source, identify
from zelda.errors import Code
from zelda.lsp.positions import Positions

# Diagnostics, hover and quick fixes all ask for the text that was parsed last.
_parse = lru_cache(maxsize=4)(read_document)


@dataclass(frozen=True)
class Buffer:
    source: Source
    text: str
    version: int | None
    positions: Positions

    @property
    def document(self) -> Document:
        return _parse(self.text, self.source.kind.parse_code)


def path_of(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path else None


def open_uris(server: LanguageServer) -> list[str]:
    return [opened.uri for opened in server.workspace.text_documents.values()]


def buffer_at(server: LanguageServer, uri: str) -> Buffer | None:
    """None for a file that is not open, or not one of Zelda's."""
    opened = {path_of(each.uri): each for each in server.workspace.text_documents.values()}

    def read(path: Path, code: Code) -> Document:
        return _parse(opened[path].source, code) if path in opened else load_document(path, code)

    path = path_of(uri)
    if path is None or path not in opened or not (source := identify(path, read)):
        return None
    text = opened[path].source
    positions = Positions(text, server.workspace.position_encoding)
    return Buffer(source, text, opened[path].version, positions)
