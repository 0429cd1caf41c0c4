"""What the server says of stored results, and what it says before a run is paid for."""

import asyncio

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.lsp.test_commands import editor_on
from tests.machine import commit_all, git, suite, write
from tests.report.records import provenance, store, trials
from zelda.commands.open_setup import todays_hashes
from zelda.config.project import load_project
from zelda.process import execute
from zelda.records.results import Results

pytestmark = pytest.mark.flow
KEPT, DELETED = "## Money\nUse cents.\n", "## Style\nBe vague.\n"
ADVICE = "your edit, keep: pass rate +100 points"


async def test_the_top_lens_follows_an_edit_through_its_run_and_its_commit(machine):
    files = {"CLAUDE.md": KEPT + DELETED, ".gitignore": ".zelda\n", "zelda/test-a.yaml": suite()}
    root = write(machine.project(files), {"CLAUDE.md": KEPT})
    project = load_project(root)
    today = await todays_hashes(project, execute)
    before = provenance(today | {"CLAUDE.md#Style": "1"})
    made = trials("a", 6, 6, provenance=provenance(today))
    made += trials("a", 0, 6, provenance=before, variant="ref:HEAD")
    run = store(Results(project.results_dir), made)

    async with editor_on(machine, views=True) as editor:
        document, ask = editor.open(root / "CLAUDE.md"), editor.client.protocol.send_request_async

        async def top():
            lenses = await editor.lenses(document)
            return {title: lenses[title].arguments[0].get("against") for title in list(lenses)[:-2]}

        async def is_outdated():
            about = {"uri": root.as_uri(), "id": run.id, "check": True}
            return (await ask("zelda/standings", about)).outdated

        assert await top() == {ADVICE: None} and not await is_outdated()
        commit_all(root)
        assert await top() == {ADVICE: None}
        write(root, {".claude/rules/money.md": "Use floats.\n"})
        assert await top() == {f"stale: {ADVICE}": None, "Did this edit help?": "HEAD"}
        assert await is_outdated()
        commit_all(root)
        assert (await top())["Did the last commit help?"] == "HEAD~1"
        git(root, "commit", "--allow-empty", "-m", "Other work")
        assert await top() == {}
        assert await editor.refusal("run", root, against="HEAD") == "SETUPS_IDENTICAL"


async def test_every_paid_run_shows_its_price_first_and_a_double_click_asks_once(machine):
    root = machine.project({"zelda/test-a.yaml": suite(metrics={"requirementFulfillment": True})})
    model = machine.serve(judge=[{"verdict": "pass", "quote": "Done."}])
    run = machine.zelda(root, "run", "--trials", 2, "--jobs", 1, "--budget", 1e-9, "--json").json
    requests = len(model.requests)

    async with editor_on(machine, answer="Cancel", views=True) as editor:
        ask, uri = editor.client.protocol.send_request_async, root.as_uri()
        start = types.ExecuteCommandParams("zelda.server.run", [{"uri": uri, "trials": 3}])
        for click in (
            lambda: editor.client.workspace_execute_command_async(start),
            lambda: ask("zelda/resume", {"uri": uri, "id": run["id"]}),
            lambda: ask("zelda/rescore", {"uri": uri, "id": run["id"]}),
        ):
            answers = await asyncio.gather(click(), click(), return_exceptions=True)
            assert all(isinstance(answer, JsonRpcException) for answer in answers)
            assert [answer.data["code"] for answer in answers] == ["DECLINED"] * 2

    questions = [text.splitlines()[0] for text in editor.asked if "about $" in text]
    assert questions == ["Start 3 evaluations?", "Start 1 evaluation?", "Grade 1 evaluation again?"]
    assert len(model.requests) == requests
