"""Shows a run on the terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from zelda.experiment.tally import Tally
from zelda.records.results import Results
from zelda.report import expectations, figures, wording
from zelda.report.decision.next_step import next_step
from zelda.report.decision.summary import Decision, decision_of, side_names, trial_name
from zelda.report.decision.trim import summarise_trim
from zelda.report.details import blanked_work, failed_hooks_of_run
from zelda.report.failures import SharedError, reason, shared_errors
from zelda.report.terminal.blocks import Cell, grid, indented, plain, problem, stack, state
from zelda.report.terminal.comparison import coverage_view
from zelda.report.terminal.decision import decision_view, next_step_view
from zelda.report.terminal.evaluation import evaluation_view
from zelda.report.terminal.trim import trim_view
from zelda.report.text import counted, one_line
from zelda.report.trust import judge_notes, suites_that_tell_nothing
from zelda.runs.edit import read_edit
from zelda.runs.status import Run

_MOST_LISTED = 12
_TRIM_LINES = 40


def run_view(
    run: Run, results: Results, *, coverage: bool = False, statistics: bool = False
) -> RenderableType:
    decision = decision_of(run)
    covered = coverage_view(run, whole=coverage)
    if trim := summarise_trim(run, 10_000 if statistics else _TRIM_LINES):
        return stack(
            trim_view(trim, scripted=run.scripted, in_depth=statistics),
            _flags(run, None),
            covered if coverage else None,
            *(_error(one, None) for one in shared_errors(run.evaluations)[:5]),
            _closing(run),
            next_step_view(trim.step),
        )
    ending = _closing(run), next_step_view(next_step(run, decision))
    trust = [plain(note, "yellow") for note in suites_that_tell_nothing(run.evaluations)]
    trust += [plain(note, "dim") for note in judge_notes(run)]
    if len(run.evaluations) == 1 and (only := run.evaluations[0]).timestamp:
        return stack(evaluation_view(only, results.patch(only.id)), covered, *trust, *ending)
    warnings = dict.fromkeys(filter(None, (e.missing_program for e in run.evaluations)))
    warnings |= dict.fromkeys(
        f"{e.id}: {note}" for e in run.evaluations if e.secrets_in_work for note in blanked_work(e)
    )
    warnings |= dict.fromkeys(failed_hooks_of_run(run.evaluations))
    return stack(
        decision_view(decision, read_edit(run.folder), in_depth=statistics)
        if decision
        else _tallies(run),
        None if decision else _failing_criteria(run.tallies),
        *_expectations(run, decision),
        _notable_evaluations(run, decision),
        _flags(run, decision),
        covered if coverage or not decision else _untouched(run),
        *(plain(warning, "yellow") for warning in list(warnings)[:5]),
        *(_error(one, decision) for one in shared_errors(run.evaluations)[:5]),
        *trust,
        *ending,
    )


def _closing(run: Run) -> RenderableType:
    """An error in one trial is counted, and does not become the status of the whole run."""
    in_part = run.status == "error" and any(one.status == "done" for one in run.evaluations)
    cost = figures.paid_for(run.evaluations)
    lines = [
        Text.assemble(
            plain(run.id, "bold"),
            " ",
            plain("ended") if in_part else state(run.status),
            f": {figures.state_counts(run.evaluations)} ({cost})",
        )
    ]
    lines += [plain(one_line(t, 300), "dim") for t in (run.file.phase, run.file.summary) if t]
    if run.reason:
        lines.append(plain(f"{run.reason}.", "yellow"))
    if run.comparisons:
        more = "`zelda show --statistics` has the tests, and `zelda report` has every trial."
        lines.append(plain(more, "dim"))
    return Group(*lines)


def _error(shared: SharedError, decision: Decision | None) -> RenderableType:
    where = f"In {one_line(shared.where(decision), 300)}. See {shared.evaluations[0].id}."
    return Group(problem(shared.error.as_json()), indented(plain(where, "dim")))


def _tallies(run: Run) -> RenderableType | None:
    """The prompts of `triggers` are summed up in their rates, and take no rows here."""
    shown = [t for t in run.tallies if not expectations.is_trigger_probe(t.evaluations[0])]
    return tallies_view(shown) if shown or not run.tallies else None


def _expectations(run: Run, decision: Decision | None) -> Iterator[RenderableType]:
    side = side_names(decision)
    yield from _first_rows(expectations.adherence_table(run.evaluations, side), 2 * _MOST_LISTED)
    if rates := expectations.trigger_rates(run.evaluations, side):
        yield Group(*map(plain, rates))
    yield from _first_rows(expectations.wrong_prompts(run.evaluations, side), 4 * _MOST_LISTED)


def _first_rows(table: wording.Table, most: int) -> Iterator[RenderableType]:
    if table.rows:
        more = len(table.rows[most:])
        note = [plain(f"`zelda report` has {counted(more, 'more row')}.", "dim")] if more else []
        yield Group(grid(table.rows[:most], [title.lower() for title in table.header]), *note)


def _untouched(run: Run) -> RenderableType | None:
    """Beside one comparison, coverage matters only if the agent left some piece untouched."""
    matters = len(run.comparisons) == 1 and any(piece.untouched for piece in run.coverage)
    return coverage_view(run, whole=False) if matters else None


def _flags(run: Run, decision: Decision | None) -> RenderableType | None:
    if not (rows := wording.flag_table(run.evaluations, side_names(decision)).rows):
        return None
    lines = [
        plain(
            f"Flagged in {suite}, {counted(int(passes), 'time')}: {one_line(flag, 300)}", "yellow"
        )
        for flag, suite, passes, _ in rows[:_MOST_LISTED]
    ]
    return Group(*lines, plain(wording.FLAG_KEY, "dim"))


def tallies_view(tallies: list[Tally]) -> RenderableType:
    columns = {"suite": [t.suite for t in tallies]}
    if any(not t.variant.is_working_tree for t in tallies):
        columns["variant"] = [t.variant.name for t in tallies]
    columns["passed (95%)"] = [figures.pass_rate(t.passed, t.n) for t in tallies]
    for k in (2, 3):
        if any(t.n >= k for t in tallies):
            columns[f"pass^{k}"] = [figures.percent(t.all_pass(k)) for t in tallies]
    for title, counted_state in (("ungraded", "ungraded"), ("errors", "error")):
        counts = [t.count(counted_state) for t in tallies]
        if any(counts):
            columns[title] = [str(count or "") for count in counts]
    columns["cost"] = [figures.paid_for(t.evaluations) for t in tallies]
    columns["time"] = [figures.duration(t.duration_ms) for t in tallies]
    shown = {title: cells for title, cells in columns.items() if cells}
    first_figure = 3 if "variant" in shown else 2
    return grid(
        zip(*shown.values(), strict=True), list(shown), right=range(first_figure, len(shown))
    )


def _failing_criteria(tallies: list[Tally]) -> RenderableType | None:
    failing = [
        (n, t, text) for t in tallies if t.variant.is_working_tree for text, n in t.failing_criteria
    ]
    failing.sort(key=lambda row: -row[0])
    rows = [
        [f"{n} of {len(t.evaluations)}", t.suite, one_line(text, 200)] for n, t, text in failing[:5]
    ]
    return grid(rows, ["failed", "suite", "criterion"]) if rows else None


def _notable_evaluations(run: Run, decision: Decision | None) -> RenderableType | None:
    """Lists the evaluations that a reader may want to open, each with why it did not pass.

    A small run without comparisons lists all. Any other lists the first few that did not pass,
    starting with the working tree's.
    """
    chosen = [one for one in run.evaluations if not expectations.is_trigger_probe(one)]
    if len(chosen) > _MOST_LISTED or decision:
        doubtful = [e for e in chosen if e.state in ("failed", "ungraded")]
        own = [e for e in doubtful if e.variant.is_working_tree]
        others = [e for e in doubtful if not e.variant.is_working_tree]
        chosen = own[:4] + (others[:1] if decision and decision.only else [])
    if not chosen:
        return None
    rows: list[list[Cell]] = []
    for one in chosen:
        why = reason(one) if one.outcome in ("failed", "ungraded") else None
        name = trial_name(one, decision)
        said = plain(f"{name}: {why}" if why else name)
        rows.append([state(figures.state_of(one)), Group(said, plain(one.id, "dim"))])
    if len(chosen) == len(run.evaluations):
        return grid(rows)
    listing = plain(f"`zelda list {run.id}` has all {len(run.evaluations):,}.", "dim")
    return Group(grid(rows), listing)
