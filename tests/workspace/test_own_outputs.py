"""Zelda's reports quote hidden tests, so none of them may reach a later agent."""

import asyncio

import pytest

from tests.experiment.sides import lay_out
from tests.machine import commit_all, write
from tests.report.records import store, trials
from zelda.config.project import load_project
from zelda.records.results import Results
from zelda.report.html.page import evaluation_html, run_html
from zelda.report.junit import run_junit
from zelda.report.markdown import run_markdown, run_summary_markdown

LOOKALIKES = {
    "zelda.config.yaml": "",
    "pytest.xml": '<?xml version="1.0"?>\n<testsuites name="pytest tests"/>',
    "notes.md": "# Shop: a guide",
    "data.json": '{"id": "shop"}',
    "index.html": "<!doctype html><title>The Legend of Zelda</title>",
}


@pytest.mark.parametrize("scripted", [False, True])
async def test_reports_stay_out_under_any_name_even_when_committed(tmp_path, scripted):
    results = Results(load_project(write(tmp_path, LOOKALIKES)).results_dir)
    run = store(results, trials("basket", 1, 2, scripted=scripted))
    reports = [
        run_junit(run),
        run_summary_markdown(run),
        run_markdown(run, results),
        run_html(run, results),
        evaluation_html(run.evaluations[0], results),
    ]
    commit_all(write(tmp_path, {f"out/{n}": report for n, report in enumerate(reports)}))

    laid = await lay_out(tmp_path, {}, {"ref": "HEAD"})

    assert laid.workspaces["working-tree"] == [LOOKALIKES, LOOKALIKES]


def test_json_stays_out_too(machine):
    project = machine.project(LOOKALIKES)
    run = store(Results(load_project(project).results_dir), trials("basket", 1, 2))
    for number, arguments in enumerate([("show", run.id), ("show", "e1")]):
        write(project, {f"{number}.json": machine.zelda(project, *arguments, "--json").out})
    assert asyncio.run(lay_out(project)).files() == LOOKALIKES
