"""Offer the fixes of findings as quick fixes."""

from lsprotocol import types

from zelda.language.findings.collect import findings_in
from zelda.lsp.buffers import Positions, buffer_at, path_of
from zelda.lsp.diagnostics.publishing import diagnostic
from zelda.lsp.diagnostics.setup_files import setup_findings
from zelda.lsp.features.drafts import offers_to_draft
from zelda.lsp.state import ServerState
from zelda.yamldoc.finding import Finding


def register(state: ServerState) -> None:
    server, setup = state.server, state.setup_checker
    options = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, options)
    async def quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
        uri = params.text_document.uri
        if buffer := buffer_at(server, uri):
            return _actions(findings_in(buffer.source, buffer.document), buffer.positions, params)
        actions = await setup.ask(
            uri, lambda file, positions: _actions(setup_findings(file), positions, params)
        )
        actions = [*(actions or []), *await offers_to_draft(state, params)]
        if (path := path_of(uri)) and (needless := await state.needless(path)):
            from zelda.lsp.results.trim import removals

            actions += removals(needless, params)
        return actions


def _actions(
    findings: list[Finding], positions: Positions, params: types.CodeActionParams
) -> list[types.CodeAction]:
    uri = params.text_document.uri
    start, end = map(positions.offset, (params.range.start, params.range.end))
    return [
        types.CodeAction(
            title=finding.fix.title,
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[diagnostic(finding, uri, positions)],
            is_preferred=True,
            edit=types.WorkspaceEdit(
                changes={uri: [positions.edit(edit) for edit in finding.fix.edits]}
            ),
        )
        for finding in findings
        if finding.fix and finding.span.start <= end and start <= finding.span.end
    ]
