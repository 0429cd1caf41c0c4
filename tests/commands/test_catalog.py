import shutil

import pytest
from filelock import FileLock

from tests.records import changed
from tests.report.records import evaluation, provenance, store, trials
from zelda.commands.catalog import Catalog
from zelda.config.models import RunFile
from zelda.records.events import Event, append_event
from zelda.report.editor.rows import NO_RUN
from zelda.runs.plan import Plan


@pytest.fixture
def catalog(tmp_path):
    return Catalog(tmp_path)


def shown(catalog, *below):
    catalog.refresh()
    return [(row.label, row.state) for row in catalog.rows(*below)]


def test_a_run_is_followed_by_its_events_until_its_worker_is_gone(catalog):
    waiting = [evaluation("a", "pending", n, run_id="RUN-20260115-001") for n in (1, 2)]
    run = store(catalog.results, waiting)
    first = run.evaluations[0]

    def happens(record, type, text=""):
        catalog.results.save(record)
        event = Event(run_id=run.id, timestamp="", type=type, task_id=record.id, text=text)
        append_event(run.folder.events, event)

    with FileLock(run.folder.worker_lock):
        run.folder.worker_pid.touch()
        assert shown(catalog) == [("0/2 done", "in_progress")]
        assert not catalog.refresh()
        happens(changed(first, status="in_progress"), "tool_used", "Bash ls")
        assert catalog.refresh() and catalog.rows(run.id)[0].description == "Bash ls"
        happens(changed(first, status="done", outcome="passed"), "evaluation_finished")
        assert shown(catalog) == [("1/2 done", "in_progress")]

    assert shown(catalog) == [("1 passed, 1 error", "error")]
    assert "resume" in catalog.rows()[0].actions


def test_a_run_changes_when_another_grades_its_evaluations_again(catalog):
    run = store(catalog.results, trials("a", 1, 1))
    assert shown(catalog) == [("a passed", "passed")]
    catalog.results.save(changed(run.evaluations[0], outcome="failed"))
    shutil.copytree(run.folder.path, catalog.results.path("RUN-again"))
    assert shown(catalog) == [("a failed", "failed")] * 2


@pytest.mark.parametrize("cells", [0, 1])
def test_only_a_run_with_trials_of_its_own_has_a_cost_and_offers_more(catalog, cells):
    run = store(catalog.results, trials("a", 1, 1), summary="Grading RUN-1 again")
    Plan(cells=run.evaluations * cells).save(run.folder.plan)
    catalog.refresh()
    [row] = catalog.rows()
    assert row.actions.count("addTrials") == cells
    # The cost of a second grading is in the run that made the trials.
    assert row.description.removeprefix("$0.25 · ") == f"{run.id} · Grading RUN-1 again"
    assert ("$" in row.description + row.tooltip) == bool(cells)


def test_evaluations_in_no_run_come_newest_first_with_their_time(catalog):
    made = [evaluation(timestamp=f"2026-01-0{day}T09:30:00.000Z") for day in (2, 1)]
    shutil.rmtree(store(catalog.results, made).folder.path)
    catalog.refresh()
    times = [row.description.split(" · ")[0] for row in catalog.rows(NO_RUN)]
    assert times == ["2026-01-02 09:30 UTC", "2026-01-01 09:30 UTC"]


def test_a_damaged_run_hides_nothing_and_leaves_its_evaluations_loose(catalog):
    run = store(catalog.results, trials("a", 1, 2))
    catalog.refresh()
    run.folder.file.write_text("tasks: [")
    assert shown(catalog) == [("unreadable", "error"), ("2 evaluations in no run", "")]
    assert sorted(shown(catalog, NO_RUN)) == [("a #1", "passed"), ("a #2", "failed")]
    shutil.rmtree(catalog.results.folder)
    assert shown(catalog) == []


def test_a_large_run_is_grouped_by_suite_and_variant(catalog):
    run = store(catalog.results, trials("a", 7, 7) + trials("a", 0, 7, variant="ref:HEAD"))
    assert shown(catalog) == [("keep: pass rate +100 points", "better")]
    assert shown(catalog, run.id) == [("a (with your edit)", "passed"), ("a (before)", "failed")]
    below = shown(catalog, run.id, catalog.rows(run.id)[1].id)
    assert [label for label, _ in below] == [f"a #{trial} (before)" for trial in range(1, 8)]


def test_a_second_grading_of_old_trials_is_not_a_suites_last_state(catalog):
    made = [
        evaluation("a", verdict, timestamp=f"2026-01-0{day}T09:30:00Z", provenance=provenance({}))
        for day, verdict in [(1, "passed"), (2, "failed")]
    ]
    shutil.rmtree(store(catalog.results, made).folder.path)
    for day, task in enumerate(["e0", "e1", "e0"], 1):
        (folder := catalog.results.run(f"RUN-{day}")).path.mkdir()
        when, tasks = f"2026-01-0{day}T09:30:00Z", [{"task_id": task}]
        folder.save(RunFile(id=folder.id, created_at=when, status="completed", tasks=tasks))
    catalog.refresh()

    [state] = catalog.last_states(["a", "never-run"])
    assert state.criteria[0].messages == ["Each line is rounded. “round(total, 2)”"]
    assert catalog.digests[0].run_id == "RUN-2"
