"""Offer the fixes of findings as quick fixes."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from zelda.editing.findings import findings_in
from zelda.lsp.buffers import buffer_at
from zelda.lsp.publishing import diagnostic


def register(server: LanguageServer) -> None:
    options = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, options)
    def quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
        uri = params.text_document.uri
        buffer = buffer_at(server, uri)
        if buffer is None:
            return []
        start, end = map(buffer.positions.offset, (params.range.start, params.range.end))
        return [
            types.CodeAction(
                title=finding.fix.title,
                kind=types.CodeActionKind.QuickFix,
                diagnostics=[diagnostic(finding, uri, buffer.positions)],
                is_preferred=True,
                edit=types.WorkspaceEdit(
                    changes={uri: [buffer.positions.edit(edit) for edit in finding.fix.edits]}
                ),
            )
            for finding in findings_in(buffer.source, buffer.document)
            if finding.fix and finding.span.start <= end and start <= finding.span.end
        ]
