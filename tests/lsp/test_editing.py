"""Diagnostics, fixes, completion and hover through the installed `zelda-lsp`."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient

pytestmark = pytest.mark.flow

SERVER = ClientServerConfig(server_command=[str(Path(sys.executable).with_name("zelda-lsp"))])
WRONG = "# \u2028\r\nexecution: {model: 🛒, backend: docker}\r\n"


@pytest_lsp.fixture(config=SERVER)
async def client(lsp_client: LanguageClient):
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "my 買い物"
    (folder / "zelda").mkdir(parents=True)
    (folder / "zelda.config.yaml").touch()
    (folder / "zelda/test-ok.yaml").write_text("prompt: Go\nacceptanceCriteria: [It works]")
    return folder


async def start(client, encoding="utf-16"):
    general = types.GeneralClientCapabilities(position_encodings=[encoding])
    await client.initialize_session(
        types.InitializeParams(types.ClientCapabilities(general=general))
    )


def show(client, path, text):
    item = types.TextDocumentItem(path.as_uri(), "yaml", 1, text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    return types.TextDocumentIdentifier(item.uri)


def retype(client, file, text):
    client.text_document_did_change(
        types.DidChangeTextDocumentParams(
            types.VersionedTextDocumentIdentifier(version=2, uri=file.uri),
            [types.TextDocumentContentChangeWholeDocument(text)],
        )
    )


async def diagnostics(client, file, count):
    """Wait until the client shows that many."""
    async with asyncio.timeout(120):
        while len(client.diagnostics.get(file.uri, ())) != count:
            await asyncio.sleep(0.01)
    return list(client.diagnostics.get(file.uri, ()))


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 34), ("utf-16", 32), ("utf-32", 31)])
async def test_a_wrong_backend_is_underlined_explained_and_fixed(client, root, encoding, column):
    await start(client, encoding)
    file = show(client, root / "zelda.config.yaml", WRONG)
    word = types.Range(types.Position(1, column), types.Position(1, column + 6))

    (found,) = await diagnostics(client, file, 1)
    assert found.message == "execution.backend must be 'container' or 'local'"
    assert (found.code, found.range) == ("CONFIG_VALIDATION_FAILED", word)

    offered = await client.text_document_completion_async(types.CompletionParams(file, word.start))
    assert [item.label for item in offered.items] == ["container", "local"]
    assert offered.items[0].text_edit.range == word

    hover = await client.text_document_hover_async(types.HoverParams(file, word.start))
    assert "**backend**" in hover.contents.value

    asked = types.CodeActionParams(file, word, types.CodeActionContext([found]))
    (fix,) = await client.text_document_code_action_async(asked)
    assert list(fix.edit.changes[file.uri]) == [types.TextEdit(word, "container")]

    retype(client, file, WRONG.replace("docker", "container"))
    assert await diagnostics(client, file, 0) == []


async def test_other_yaml_files_are_left_alone(client, root):
    await start(client)
    file = show(client, root / ".github/workflows/test-ci.yaml", "on: [push\n")
    asked = types.CompletionParams(file, types.Position(1, 0))
    assert not (await client.text_document_completion_async(asked)).items
    assert file.uri not in client.diagnostics


async def test_suites_follow_the_unsaved_project_file(client, root):
    await start(client)
    suite = show(client, root / "evals/test-a.yaml", "prompt: Go")
    project = show(client, root / "zelda.config.yaml", "testDir: evals")
    assert [found.code for found in await diagnostics(client, suite, 1)] == [
        "SUITE_VALIDATION_FAILED"
    ]

    client.text_document_did_close(types.DidCloseTextDocumentParams(project))
    assert await diagnostics(client, suite, 0) == []
    assert await diagnostics(client, project, 0) == []


async def test_a_deleted_file_loses_its_diagnostics(client, root):
    await start(client)
    suite = show(client, root / "zelda/test-a.yaml", "")
    assert len(await diagnostics(client, suite, 2)) == 2

    deleted = types.FileEvent(suite.uri, types.FileChangeType.Deleted)
    client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([deleted]))
    assert await diagnostics(client, suite, 0) == []


def test_the_server_never_imports_the_agent_sdk():
    program = "import sys, zelda.lsp.server as s; s.create_server(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "pygls" in loaded
    assert "claude_agent_sdk" not in loaded
