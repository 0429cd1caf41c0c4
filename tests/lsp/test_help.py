"""Snippets, hints, definitions, symbols and the lens through the installed `zelda-lsp`."""

import sys
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

pytestmark = pytest.mark.flow

SERVER = ClientServerConfig(server_command=[str(Path(sys.executable).with_name("zelda-lsp"))])
SUITE = "prompt: Go\r\nexecution: {model: 🛒, taskSize: small}\r\n"
EVERYWHERE = types.Range(types.Position(0, 0), types.Position(9, 0))


@pytest_lsp.fixture(config=SERVER)
async def client(lsp_client: LanguageClient):
    yield
    await lsp_client.shutdown_session()


def show(client, path, text):
    item = types.TextDocumentItem(path.as_uri(), "yaml", 1, text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    return types.TextDocumentIdentifier(item.uri)


async def open_suite(client, tmp_path, capabilities):
    """The project file's text is unsaved."""
    root = tmp_path / "my 買い物"
    (root / "zelda").mkdir(parents=True)
    (root / "zelda.config.yaml").touch()
    await client.initialize_session(types.InitializeParams(capabilities))
    project = show(client, root / "zelda.config.yaml", "\nexecution: {model: 🛒, maxTurns: 7}")
    return project, show(client, root / "zelda/test-a.yaml", SUITE)


async def help_in(client, suite):
    offered = await client.text_document_completion_async(
        types.CompletionParams(suite, types.Position(2, 0))
    )
    (metrics,) = (item for item in offered.items if item.label == "metrics")
    (target,) = await client.text_document_definition_async(
        types.DefinitionParams(suite, types.Position(1, 25))
    )
    symbols = await client.text_document_document_symbol_async(types.DocumentSymbolParams(suite))
    return metrics, target, symbols


async def test_a_plain_client_gets_plain_text_locations_and_a_flat_outline(client, tmp_path):
    project, suite = await open_suite(client, tmp_path, types.ClientCapabilities())
    metrics, target, symbols = await help_in(client, suite)

    assert (metrics.text_edit.new_text, metrics.insert_text_format) == ("metrics:\r\n  ", None)
    assert (target.uri, target.range.start) == (project.uri, types.Position(1, 33))
    assert [(symbol.container_name, symbol.name) for symbol in symbols] == [
        (None, "prompt"),
        (None, "execution"),
        ("execution", "model"),
        ("execution", "taskSize"),
    ]


async def test_a_rich_client_gets_snippets_links_and_a_tree(client, tmp_path):
    rich = types.ClientCapabilities(
        text_document=client_capabilities("visual-studio-code").text_document
    )
    project, suite = await open_suite(client, tmp_path, rich)
    metrics, target, symbols = await help_in(client, suite)

    assert metrics.text_edit.new_text == "metrics:\n  $0"
    assert metrics.insert_text_format == types.InsertTextFormat.Snippet
    assert target.target_uri == project.uri
    assert target.origin_selection_range.start == types.Position(1, 23)
    assert [child.name for child in symbols[1].children] == ["model", "taskSize"]


async def test_only_a_suite_has_the_lens_and_other_files_get_no_help(client, tmp_path):
    project, suite = await open_suite(client, tmp_path, types.ClientCapabilities())
    other = show(client, tmp_path / "test-ci.yaml", SUITE)

    (hint,) = await client.text_document_inlay_hint_async(types.InlayHintParams(suite, EVERYWHERE))
    assert (hint.label, hint.position) == ("10 turns", types.Position(1, 38))
    (lens,) = await client.text_document_code_lens_async(types.CodeLensParams(suite))
    assert (lens.command.title, lens.command.command) == ("Run suite", "zelda.server.run")
    assert list(lens.command.arguments) == [{"uri": suite.uri}]

    for file in (project, other):
        assert not await client.text_document_code_lens_async(types.CodeLensParams(file))
    assert not await client.text_document_inlay_hint_async(types.InlayHintParams(other, EVERYWHERE))
    assert not await client.text_document_document_symbol_async(types.DocumentSymbolParams(other))
