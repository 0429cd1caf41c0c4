import asyncio
import contextlib

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient

from tests.machine import DONE, SCRIPTS, bash, suite, tested_by

pytestmark = pytest.mark.flow


class Editor:
    def __init__(self, answer):
        self.client = client = LanguageClient("test", "1")
        self.asked, self.progress, self.shown = [], [], asyncio.Queue()
        client.feature(types.WINDOW_WORK_DONE_PROGRESS_CREATE)(lambda params: None)
        client.feature(types.PROGRESS)(lambda params: self.progress.append(params))
        for ignored in (types.WINDOW_LOG_MESSAGE, types.WINDOW_SHOW_MESSAGE):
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
        return await self.client.workspace_execute_command_async(params)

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
    machine.serve(agent=[{"say": "[Click](command:evil)"}])
    async with editor_on(machine) as editor:
        started = await editor.command("run", project / "zelda/test-a.yaml")
        summary = await editor.shown.get()
        run = await editor.command("getRun", project, **started)

    assert [(e["suite"], e["outcome"]) for e in run["evaluations"]] == [("a", "passed")]
    assert "on this machine" in editor.asked[0] and editor.asked[1] == f"{run['id']}: a passed"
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
        while "sleep 500" not in str(editor.progress):
            await asyncio.sleep(0.05)
        if by_command:
            await editor.command("cancelRun", project, **started)
        else:
            token = editor.progress[0].token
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


async def test_an_untrusted_workspace_runs_nothing(machine):
    project = machine.project({"zelda/test-a.yaml": suite()})
    async with editor_on(machine, trusted=False) as editor:
        assert await editor.refusal("run", project) == "WORKSPACE_UNTRUSTED"
