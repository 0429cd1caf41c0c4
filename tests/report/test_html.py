import shutil

import pytest

from tests.conformance import CONFORMANCE
from tests.machine import write
from tests.report.records import evaluation, patch, store, trials
from zelda.records.results import Results
from zelda.records.transcript import Message, Transcript
from zelda.report.html import plots
from zelda.report.html.page import run_html


@pytest.mark.flow
def test_the_report_goes_into_the_runs_folder_or_where_asked(machine):
    project = machine.project({})
    run = store(Results(project / ".zelda/runs"), trials("basket", 3, 5))

    assert machine.zelda(project, "report", "latest").out == f"{run.folder.path}/report.html\n"
    assert machine.zelda(project, "report", "RUN", "-o", "out/a.html").out == "out/a.html\n"
    assert "3/5 (23–88%)" in (project / "out/a.html").read_text()
    assert machine.zelda(project, "report", "nothing").code == 1
    assert "FILE_ACCESS_FAILED" in machine.zelda(project, "report", "RUN", "-o", "out").err


@pytest.mark.flow
def test_the_originals_results_work_alone_and_in_a_run_that_a_person_wrote(machine):
    project = machine.project({})
    folder = shutil.copytree(CONFORMANCE / "results", project / ".zelda/runs")
    ids = sorted(path.name for path in folder.iterdir())
    tasks = "".join(f"- task_id: {id}\n" for id in [*ids, "gone"])
    write(folder, {"old/run.yaml": f"id: old\ncreated_at: May\nstatus: done\ntasks:\n{tasks}"})

    for id in ("legacy", "old"):
        assert machine.zelda(project, "report", id, "-o", f"{id}.html").code == 0
        assert "It holds only a title." in (project / f"{id}.html").read_text()
    page = (project / "old.html").read_text()
    assert all(text in page for text in [*ids, "ID_NOT_FOUND", "Transcript"])


def test_an_empty_run_says_so(results):
    assert b"This run has no evaluations." in run_html(store(results, []), results)


def test_a_damaged_transcript_hides_nothing_else(results):
    run = store(results, [evaluation()])
    write(results.path("e0"), {"transcript.json": "{"})
    page = run_html(run, results).decode()

    assert "Cannot read" in page
    assert "Totals are right" in page


def test_long_texts_are_cut_with_a_note(results):
    run = store(results, [evaluation(criterion="c" * 1_000_000)])
    results.save_patch("e0", patch("big", [], ["line"] * 100_000))
    results.save_transcript("e0", Transcript(messages=[Message(content="m" * 50_000)] * 100))
    page = run_html(run, results).decode()

    assert len(page) < 500_000
    assert all(note in page for note in ("more characters]", "more lines.", "more steps."))


def test_only_evaluations_that_overlap_get_lanes_of_their_own():
    starts = ["09:00:00", "09:00:30", "09:01:00"]
    made = [evaluation(started_at=f"2026-01-15T{start}Z") for start in starts]
    lanes = plots.timeline([*made, evaluation(started_at="never")]).lanes

    assert [[(bar.start, bar.width) for bar in lane] for lane in lanes] == [
        [(0, 50), (50, 50)],
        [(25, 50)],
    ]
