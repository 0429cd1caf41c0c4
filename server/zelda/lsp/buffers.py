"""The editor's open files, as `editing` wants them. Their text wins over the disk's."""

from collections.abc import Iterator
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


@lru_cache(maxsize=1024)
def path_of(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path else None


class OpenFiles:
    """The files that are open at this moment."""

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
        """As the client spells it, where it has."""
        return self._files[path].uri if path in self else path.as_uri()

    def text(self, path: Path) -> str:
        return str(self._files[path].source)

    def read(self, path: Path, code: Code) -> Document:
        return _parse(self._files[path].source, code) if path in self else load_document(path, code)

    def positions(self, text: str) -> Positions:
        return Positions(text, self._encoding)

    def buffer(self, path: Path) -> Buffer | None:
        """None for a file that is not open, or not one of Zelda's."""
        if path not in self or not (source := identify(path, self.read)):
            return None
        opened = self._files[path]
        return Buffer(source, opened.source, opened.version, self.positions(opened.source))


def buffer_at(server: LanguageServer, uri: str) -> Buffer | None:
    path = path_of(uri)
    return OpenFiles(server).buffer(path) if path else None
