"""Turn one file's findings into diagnostics, and remember what the client is showing."""

from collections.abc import Callable
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from zelda.errors import explain
from zelda.language.findings.collect import findings_in
from zelda.language.sources import Source
from zelda.lsp.buffers import OpenFiles, Positions
from zelda.yamldoc.document import Document
from zelda.yamldoc.finding import Finding, Span

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
}


def diagnostic(finding: Finding, uri: str, positions: Positions) -> types.Diagnostic:
    place = positions.range(finding.span)
    return types.Diagnostic(
        range=place,
        message=finding.message,
        severity=_SEVERITIES[finding.severity],
        code=finding.code.value,
        source="zelda",
        # Editors show this under the message, which stays word for word that of `zelda check`.
        related_information=[
            types.DiagnosticRelatedInformation(types.Location(uri, place), finding.remedy)
        ],
        data={"userMessage": finding.remedy},
    )


class Publisher:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._showing: dict[Path, tuple[str, list[types.Diagnostic]]] = {}

    def check_open(self, path: Path) -> None:
        files = OpenFiles(self._server)
        if buffer := files.buffer(path):
            uri = files.uri(path)
            found = _diagnostics(buffer.source, buffer.document, uri, buffer.positions)
            self._publish(path, uri, found, buffer.version)
        else:
            self.clear(path)

    def check_on_disk(self, source: Source) -> None:
        """Publish only what changed, because most files of a large project have no findings."""
        files, uri = OpenFiles(self._server), source.path.as_uri()
        document = files.read(source.path, source.kind.parse_code)
        found = _diagnostics(source, document, uri, files.positions(document.text))
        if found != self._showing.get(source.path, (uri, []))[1]:
            self._publish(source.path, uri, found)

    def clear(self, path: Path) -> None:
        if path in self._showing:
            self._send(self._showing.pop(path)[0], [])

    def _publish(
        self, path: Path, uri: str, found: list[types.Diagnostic], version: int | None = None
    ) -> None:
        if path in self._showing and self._showing[path][0] != uri:
            self.clear(path)  # A client may take two spellings of one path for two files.
        if found:
            self._showing[path] = uri, found
        else:
            self._showing.pop(path, None)
        self._send(uri, found, version)

    def _send(self, uri: str, found: list[types.Diagnostic], version: int | None = None) -> None:
        params = types.PublishDiagnosticsParams(uri, found, version)
        self._server.text_document_publish_diagnostics(params)


def _diagnostics(
    source: Source, document: Document, uri: str, positions: Positions
) -> list[types.Diagnostic]:
    return diagnostics_of(lambda: findings_in(source, document), uri, positions)


def diagnostics_of(
    check: Callable[[], list[Finding]], uri: str, positions: Positions
) -> list[types.Diagnostic]:
    try:
        findings = check()
    except Exception as crash:  # A check that crashed must not look like a clean file.
        error = explain(crash)
        findings = [Finding(error.code, error.message, error.user_message, Span(0, 0))]
    return [diagnostic(finding, uri, positions) for finding in findings]
