"""Publish findings as the user types."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from zelda.config.discovery import PROJECT_FILES
from zelda.config.finding import Finding, Span
from zelda.editing.findings import findings_in
from zelda.errors import explain
from zelda.lsp.buffers import Buffer, buffer_at, open_uris, path_of

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
}


def diagnostic(finding: Finding, buffer: Buffer) -> types.Diagnostic:
    return types.Diagnostic(
        range=buffer.positions.range(finding.span),
        message=finding.message,
        severity=_SEVERITIES[finding.severity],
        code=finding.code.value,
        source="zelda",
        data={"userMessage": finding.remedy},
    )


class _Publisher:
    """Checks run to their end between two messages, so none can publish stale findings."""

    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._published: set[str] = set()

    def changed(self, uri: str) -> None:
        self.refresh(uri)
        path = path_of(uri)
        # The project file decides which files are suites, and what their values mean.
        if path and path.name in PROJECT_FILES:
            for other in open_uris(self._server):
                if other != uri:
                    self.refresh(other)

    def refresh(self, uri: str) -> None:
        buffer = buffer_at(self._server, uri)
        if buffer is None:
            self.clear(uri)
            return
        diagnostics = [diagnostic(finding, buffer) for finding in _findings(buffer)]
        self._published.add(uri)
        self._server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, diagnostics, buffer.version)
        )

    def clear(self, uri: str) -> None:
        if uri in self._published:
            self._published.remove(uri)
            self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))


def _findings(buffer: Buffer) -> list[Finding]:
    try:
        return findings_in(buffer.source, buffer.document)
    except Exception as crash:
        # A check that crashed must not look like a clean file.
        error = explain(crash)
        return [Finding(error.code, error.message, error.user_message, Span(0, 0))]


def register(server: LanguageServer) -> None:
    publisher = _Publisher(server)

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        publisher.changed(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        publisher.changed(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        publisher.changed(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        publisher.changed(params.text_document.uri)

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
        last_change = {path_of(change.uri): change.type for change in params.changes}
        for uri in open_uris(server):
            if last_change.get(path_of(uri)) == types.FileChangeType.Deleted:
                publisher.clear(uri)
            else:
                publisher.refresh(uri)
