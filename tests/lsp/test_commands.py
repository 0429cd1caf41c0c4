import asyncio
import contextlib

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient

from tests.cluster import Cluster
from tests.machine import DONE, SCRIPTS, bash, suite, tested_by
from tests.output_schema import conforming
from zelda.commands.authoring.demo import make_demo
from zelda.process import execute

pytestmark = pytest.mark.flow


class Editor:
    def __init__(self, answer):
        self.client = client = LanguageClient("test", "1")
        self.asked, self.progress, self.shown = [], [], asyncio.Queue()
        client.feature(types.WINDOW_WORK_DONE_PROGRESS_CREATE)(lambda params: None)
        client.feature(types.PROGRESS)(lambda params: self.progress.append(params))
        for ignored in (
            types.WINDOW_LOG_MESSAGE,
            types.WINDOW_SHOW_MESSAGE,
            types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS,
        ):
            client.feature(ignored)(lambda params: None)

        @client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)
        def ask(params):
            self.asked.append(params.message)
            return next((a for a in params.actions if a.title in (answer, "Show result")), None)

        @client.feature(types.WINDOW_SHOW_DOCUMENT)
        def show(params):
            self.shown.put_nowait(params.uri)
            return types.ShowDocumentResult(True)

    async def command(self, name, path, **argument):
        params = types.ExecuteCommandParams(
            f"zelda.server.{name}", [{"uri": path.as_uri(), **argument}]
        )
        result = await self.client.workspace_execute_command_async(params)
        return conforming(params.command, result)

    def open(self, file, text=None):
        document = types.TextDocumentItem(file.as_uri(), "", 1, text or file.read_text())
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(document))
        return types.TextDocumentIdentifier(file.as_uri())

    async def lenses(self, document):
        found = await self.client.text_document_code_lens_async(types.CodeLensParams(document))
        return {lens.command.title: lens.command for lens in found}

    async def progress_shows(self, text):
        while text not in str(self.progress):
            await asyncio.sleep(0.05)

    async def refusal(self, *arguments, **argument):
        with pytest.raises(JsonRpcException) as refused:
            await self.command(*arguments, **argument)
        return refused.value.data["code"]


@contextlib.asynccontextmanager
async def editor_on(machine, answer="Run", **options):
    editor = Editor(answer)
    await editor.client.start_io(str(SCRIPTS / "zelda-lsp"), env=machine.env)
    window = types.WindowClientCapabilities(work_done_progress=True)
    await editor.client.initialize_async(
        types.InitializeParams(
            types.ClientCapabilities(window=window), initialization_options=options
        )
    )
    editor.client.initialized(types.InitializedParams())
    try:
        async with asyncio.timeout(120):
            yield editor
    finally:
        await editor.client.shutdown_async(None)
        editor.client.exit(None)
        await editor.client.stop()


async def test_a_suites_uri_runs_that_suite_with_progress_and_a_result(machine):
    files = {
        "zelda.config.yaml": "",
        "zelda/test-a.yaml": tested_by("true"),
        "zelda/test-b.yaml": suite(),
    }
    project = machine.project(files)
    seen = machine.folder / "seen"
    wait = f"until [ -e {seen} ]; do sleep 0.1; done"
    machine.serve(agent=[bash(f"echo '[Click](command:evil)'; {wait}"), DONE])
    async with editor_on(machine) as editor:
        started = await editor.command("run", project / "zelda/test-a.yaml")
        await editor.progress_shows("Click")
        seen.touch()
        summary = await editor.shown.get()
        run = await editor.command("getRun", project, **started)

    assert [(e["suite"], e["outcome"]) for e in run["evaluations"]] == [("a", "passed")]
    assert "on this machine" in editor.asked[0] and editor.asked[1].startswith(
        f"{run['id']}: a passed."
    )
    assert summary.endswith(f"{run['id']}/summary.md")
    values = [params.value for params in editor.progress]
    assert (values[0]["kind"], values[-1]["kind"]) == ("begin", "end")
    assert "Click" in str(values) and "](command" not in str(values)


@pytest.mark.parametrize("by_command", [True, False])
async def test_a_run_is_cancelled_by_command_or_from_its_progress(machine, by_command):
    project = machine.project({"zelda/test-a.yaml": suite()})
    machine.serve(agent=[bash("sleep 500"), DONE])
    async with editor_on(machine) as editor:
        started = await editor.command("run", project)
        await editor.progress_shows("sleep 500")
        if by_command:
            await editor.command("cancelRun", project, **started)
        else:
            token = editor.progress[-1].token
            editor.client.window_work_done_progress_cancel(
                types.WorkDoneProgressCancelParams(token)
            )
        await editor.shown.get()
        run = await editor.command("getRun", project, **started)

    assert (run["status"], run["evaluations"][0]["status"]) == ("cancelled", "cancelled")


async def test_errors_carry_their_code_and_a_no_runs_nothing(machine):
    project = machine.project({"zelda.config.yaml": "", "zelda/test-a.yaml": suite()})
    model = machine.serve()
    async with editor_on(machine, answer="Cancel") as editor:
        assert await editor.refusal("run", project) == "DECLINED"
        assert await editor.refusal("run", project, suites=["b"]) == "SUITE_NOT_FOUND"
        assert await editor.refusal("run", project, backend="docker") == "INVALID_ARGUMENT"
        assert await editor.refusal("getRun", project, runId="RUN-1") == "ID_NOT_FOUND"
        doctor = await editor.command("detectRuntime", project)

    assert doctor == machine.zelda(project, "doctor", "--json").json and not model.requests
    assert b"Traceback" not in await editor.client._server.stderr.read()


async def test_the_scheduler_setting_sends_a_run_to_the_cluster(machine, tmp_path):
    project = machine.project({"zelda/test-a.yaml": tested_by("true")})
    here = machine.serve()
    with contextlib.closing(Cluster(tmp_path)) as cluster:
        there = cluster.machine("one").serve()
        cluster.start_scheduler().start_workers("one")
        async with editor_on(machine) as editor:
            settings = {"zelda": {"scheduler": cluster.address}}
            editor.client.workspace_did_change_configuration(
                types.DidChangeConfigurationParams(settings)
            )
            ask = editor.client.protocol.send_request_async
            status = await ask("zelda/backend", {"uri": project.as_uri()})
            started = await editor.command("run", project)
            await editor.shown.get()
            run = await editor.command("getRun", project, **started)

    assert [e["outcome"] for e in run["evaluations"]] == ["passed"], editor.asked
    assert there.requests and not here.requests
    assert status.text == "cluster (local)" and cluster.address in status.tooltip


async def test_an_untrusted_workspace_runs_nothing(machine):
    project = machine.project({"zelda/test-a.yaml": suite()})
    async with editor_on(machine, trusted=False) as editor:
        assert await editor.refusal("run", project) == "WORKSPACE_UNTRUSTED"


async def test_any_client_can_test_a_piece_and_read_the_results_on_the_lines(machine):
    judged = suite(metrics={"requirementFulfillment": True}, execution={"trials": 1})
    project = machine.project({"CLAUDE.md": "# Money\nUse cents.\n", "zelda/test-a.yaml": judged})
    ruling = {"verdict": "fail", "reason": "It is not.", "quote": "Done."}
    machine.serve(judge=[ruling])
    async with editor_on(machine) as editor:
        client, memory = editor.client, editor.open(project / "CLAUDE.md")
        offered = await editor.lenses(memory)
        test = offered["Test without this section"]
        await client.workspace_execute_command_async(
            types.ExecuteCommandParams(test.command, test.arguments)
        )
        await editor.shown.get()
        measured = await editor.lenses(memory)
        document = editor.open(project / "zelda/test-a.yaml")
        whole = types.Range(types.Position(0, 0), types.Position(99, 0))
        [hint] = await client.text_document_inlay_hint_async(types.InlayHintParams(document, whole))
        hover = await client.text_document_hover_async(types.HoverParams(document, hint.position))
        off = types.DidChangeConfigurationParams({"zelda": {"showResults": False}})
        client.workspace_did_change_configuration(off)
        assert await editor.lenses(memory) == {}

    assert list(offered) == ["≈ 5 tokens · effect not measured", "Test without this section"]
    assert editor.asked[0].startswith("Start 2 evaluations?") and "$" in editor.asked[0]
    assert "loaded in 1/1 · no difference found" in next(iter(measured))
    assert (hint.label, judged.splitlines()[hint.position.line]) == ("failed", "- It is done")
    assert "It is not." in hover.contents.value


async def test_unsaved_edits_are_asked_about_and_other_folders_get_no_lens(machine, tmp_path):
    project = machine.project({"CLAUDE.md": "Old.\n", "zelda/test-a.yaml": suite()})
    model = machine.serve()
    async with editor_on(machine, answer="Cancel") as editor:
        assert "Did this edit help?" in await editor.lenses(
            editor.open(project / "CLAUDE.md", "New.")
        )
        assert await editor.lenses(editor.open(tmp_path / "CLAUDE.md", "Elsewhere.")) == {}
        assert await editor.refusal("run", project) == "DECLINED"

    assert "unsaved" in editor.asked[0] and "CLAUDE.md" in editor.asked[0] and not model.requests


async def test_the_extensions_tab_of_a_removed_file_is_no_unsaved_edit(machine):
    project = machine.project({"zelda/test-a.yaml": suite()})
    async with editor_on(machine, answer="Cancel", views=True) as editor:
        editor.open(project / "zelda/test-renamed.yaml", suite())
        assert await editor.refusal("run", project) == "API_KEY_MISSING"

    assert not editor.asked


async def test_the_demo_stays_scripted_in_a_server_that_did_not_make_it(machine):
    """Storing a key starts the server anew, with that key."""
    demo = await make_demo(execute)
    demo = demo.rename(machine.folder / "demo")
    paid = machine.serve()
    async with editor_on(machine) as editor:
        started = await editor.command("run", demo)
        await editor.shown.get()
        run = await editor.command("getRun", demo, **started)
    assert [(one["scripted"], one["outcome"]) for one in run["evaluations"]] == [(True, "passed")]
    assert paid.requests == []
