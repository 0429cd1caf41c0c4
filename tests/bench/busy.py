"""Typing in a suite beside 2,000 stored evaluations and a run in progress, and without them."""

import statistics

from tests.bench.editing import PROJECT, Editor, suite_of
from tests.bench.figures import Row
from tests.bench.results import multiply
from tests.machine import DONE, LOCAL, Machine, bash, events, eventually, stored, tested_by
from zelda.config.models import RunFile, TaskRef
from zelda.records.evaluation import Evaluation
from zelda.records.results import Results

KEYSTROKES, PAUSE_SECONDS = 120, 0.11


def typed(machine, project, lines, run=None):
    """With `run`, the client asks for all that VS Code's views would at each piece of news."""
    editor = Editor(project, lines, ours=True, env=machine.env, options={"views": bool(run)})
    with editor.wire as wire:
        news, place = [], {"uri": project.as_uri()}
        if run:
            assert len(wire.request("zelda/runs", **place)) > 20

            def redraw(params):
                news.append(wire.ask("zelda/runs", **place))
                wire.ask("zelda/runs", id=run, **place)
                wire.ask("zelda/standings", id=run, **place)

            wire.handlers["zelda/runsChanged"] = redraw
        edits, completions = [], []
        for _ in range(KEYSTROKES):
            wire.idle(PAUSE_SECONDS)
            edits.append(editor.edit())
            completions.append(editor.completion())
        assert not run or len(news) > 10
        return edits, completions


def with_results(machine):
    files = {"zelda.config.yaml": LOCAL + PROJECT, "CLAUDE.md": "# A\na\n# B\nb"}
    project = machine.project(files | {"zelda/test-b.yaml": tested_by("true")}, "busy")
    record = Evaluation.model_validate(
        stored(project, machine.zelda(project, "run", "--json").only)
    )
    multiply(project, record, range(2000))
    for first in range(0, 2000, 100):
        run = Results(project / ".zelda/runs").new_run()
        tasks = [TaskRef(task_id=f"a-{number}") for number in range(first, first + 100)]
        run.save(RunFile(id=run.id, created_at=record.timestamp, status="completed", tasks=tasks))
    return project


def measure(folder):
    machine = Machine(folder)
    turns = [bash("touch made") | {"delay": 0.5}] * 4
    machine.serve(agent=[*turns, DONE], judge=[{"verdict": "pass", "quote": "made"}])
    quiet, busy = machine.project({"zelda.config.yaml": PROJECT}), with_results(machine)
    for lines in (30, 1000):
        for project in (quiet, busy):
            (project / "zelda").mkdir(exist_ok=True)
            (project / "zelda/test-a.yaml").write_text(suite_of(lines) + "local")
        before = typed(machine, quiet, lines)
        started = events(busy).count("agent_said")
        launch = ("run", "b", "--trials", "200", "--jobs", "2", "--detach", "--json")
        run = machine.zelda(busy, *launch).json["id"]
        eventually(lambda started=started: events(busy).count("agent_said") > started)
        during = typed(machine, busy, lines, run)
        assert machine.zelda(busy, "cancel", run, "--json").json["status"] == "cancelled"
        after = typed(machine, quiet, lines)
        for side, what in enumerate(["edit to diagnostics", "completion"]):
            samples = during[side], before[side] + after[side]
            yield Row(f"{what}, {lines:,} lines, ms", *map(statistics.median, samples), 1.5)
            slowest = (statistics.quantiles(sample, n=10)[-1] for sample in samples)
            yield Row(f"{what}, {lines:,} lines, 90th percentile, ms", *slowest)
    machine.close()
