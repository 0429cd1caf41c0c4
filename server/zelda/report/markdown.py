"""Renders a run as Markdown. Whatever people or agents wrote stays text in it."""

import re
from collections.abc import Iterable, Iterator, Sequence

from zelda.experiment.comparison import Comparison
from zelda.records.evaluation import Evaluation
from zelda.records.results import Results
from zelda.report import expectations, figures, wording
from zelda.report.decision import statistics
from zelda.report.decision.edit import Edit, edit_of
from zelda.report.decision.next_step import NextStep, next_step, step_after
from zelda.report.decision.summary import (
    OBJECTIONS_TITLE,
    PIECES_KEY,
    Decision,
    Summary,
    decision_of,
    decision_on,
    overview,
    side_names,
    summarise,
    title,
    trial_name,
)
from zelda.report.decision.trim import TrimSummary, summarise_trim
from zelda.report.details import failed_hooks_of_run, notes
from zelda.report.excerpts import FileExcerpt, both_ends, diff_excerpts
from zelda.report.failures import failed_commands, reason, shared_errors
from zelda.report.pair import pair_caveats, pair_tables
from zelda.report.text import counted, one_line, visible
from zelda.report.trust import trust_notes
from zelda.report.wording import COVERAGE_KEY, coverage_table
from zelda.runs.edit import read_edit
from zelda.runs.status import Run
from zelda.workspace.patch import FileChange, read_patch

_DIFF_LINES, _EDIT_LINES = 300, 60
_EVALUATIONS = 50
# These sizes are in bytes. A summary has at most two large parts, nine small ones and some short
# lines, which together stay under the 65,536 characters that GitHub allows a comment.
_LARGE, _SMALL = 12_000, 3_500


def escaped(text: str) -> str:
    """Returns the text as one line in which nothing acts as markup, link, mention or formula."""
    line = re.sub(r"([\\`*_\[\]<>|~&$!#])", r"\\\1", " ".join(visible(text).split()))
    # A zero-width space goes wherever renderers would make a link or a mention of bare text.
    return re.sub(r"(@|:(?=//)|(?<=www)\.)", "\\1\u200b", line)


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{visible(text).rstrip()}\n{fence}"


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *([escaped(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def run_summary_markdown(run: Run) -> str:
    """Renders a summary that starts with the advice and fits in a pull request's comment."""
    return "\n\n".join(_summary(run, folds=True)) + "\n"


def run_markdown(run: Run, results: Results) -> str:
    """Renders the summary for an editor, then evaluations in full, failures before passes."""
    several = len(run.evaluations) > 1
    parts = list(_summary(run, folds=False)) if several else [f"# {_short(title(run))}"]
    ordered = sorted(
        run.evaluations, key=lambda e: (e.status not in ("done", "error"), e.outcome == "passed")
    )
    decision = decision_of(run)
    for evaluation in ordered[:_EVALUATIONS]:
        patch = results.patch(evaluation.id) if evaluation.timestamp else None
        if several:
            parts.append(f"## {escaped(f'{trial_name(evaluation, decision)}: {evaluation.state}')}")
        parts += _evaluation(evaluation, patch)
    if rest := ordered[_EVALUATIONS:]:
        parts.append(f"Not shown: {counted(len(rest), 'more evaluation')}. See `zelda report`.")
    if not several:
        parts.append(_next(next_step(run, None)))
    return "\n\n".join(parts) + "\n"


def comparison_markdown(compared: Comparison | tuple[Evaluation, Evaluation]) -> str:
    if isinstance(compared, Comparison):
        scripted, summary = compared.scripted, summarise(compared)
        parts = [f"# {_short(summary.headline, 500)}", *_decision(decision_on(summary), [])]
        parts += ["## Statistics", *_statistics(summary), statistics.KEY]
        parts.append(_next(step_after(summary)))
    else:
        (a, b), scripted = compared, compared[0].scripted
        parts = ["# Two evaluations", f"A is {escaped(a.id)}, and B is {escaped(b.id)}."]
        parts += [table(one.header, one.rows) for one in pair_tables(a, b)]
        parts += map(escaped, pair_caveats(a, b))
    if scripted:
        parts.insert(1, f"> {wording.SCRIPTED}")
    return "\n\n".join(parts) + "\n"


def _summary(run: Run, *, folds: bool) -> Iterator[str]:
    """`folds` puts the details in HTML folds, which GitHub shows and an editor's text does not."""

    def section(heading: str, *parts: str) -> list[str]:
        if folds and (decision or trim):
            return [f"<details><summary>{heading}</summary>", *parts, "</details>"]
        return [f"## {heading}", *parts]

    decision, trim = decision_of(run), summarise_trim(run, _EDIT_LINES)
    lead = trim or decision
    yield f"# {_short(lead.headline, 500) if lead else _short(title(run))}"
    if run.scripted:
        yield f"> {wording.SCRIPTED}"
    if decision:
        yield from _decision(decision, read_edit(run.folder))
    if trim:
        yield from _trim(trim)
    about = [f"{run.id}:" if lead else None, wording.totals(run), run.reason]
    yield _short(" ".join(filter(None, about)), 500)
    if run.file.summary:
        yield f"Summary: {_short(run.file.summary)}"
    if run.tallies and not lead:
        yield from [_cut_table(wording.tally_table(run.tallies), _LARGE), wording.TALLY_KEY]
    if (flags := wording.flag_table(run.evaluations, side_names(decision))).rows:
        yield from ["## Flagged passes", wording.FLAG_KEY, _cut_table(flags, _SMALL, most=10)]
    yield from (_short(said, 200) for said in failed_hooks_of_run(run.evaluations))
    yield from (_short(said, 300) for said in trust_notes(run))
    if errors := shared_errors(run.evaluations):
        rows = [
            [one.where(decision), one.error.code, one.error.message, one.error.user_message]
            for one in errors
        ]
        listed = wording.Table(["Trials", "Code", "Error", "Remedy"], rows)
        yield from ["## Errors", _cut_table(listed, _SMALL, most=10)]
    if (failing := wording.failing_criteria(run.tallies, side_names(decision))).rows:
        yield from section("Criteria that fail most", _cut_table(failing, _SMALL, most=10))
    side = side_names(decision)
    if (followed := expectations.adherence_table(run.evaluations, side)).rows:
        yield from section("Expectations", _cut_table(followed, _SMALL))
    if rates := expectations.trigger_rates(run.evaluations, side):
        wrong = expectations.wrong_prompts(run.evaluations, side)
        prompts = [_cut_table(wrong, _SMALL)] if wrong.rows else []
        yield from section("Triggers", _short(" ".join(rates), 1000), *prompts)
    if run.coverage:
        covered = _cut_table(coverage_table(run.coverage), _SMALL)
        yield from section("Coverage of the set-up", covered, COVERAGE_KEY)
    if decision:
        each = (
            "\n\n".join(
                _statistics(one)
                if decision.only
                else [f"**{_short(one.headline)}**", _measures(one), *_statistics(one)]
            )
            for one in decision.summaries
        )
        yield from section("Statistics", *_within(each, _LARGE, "The others"), statistics.KEY)
    if trim and trim.confirmation:
        yield from section("Statistics", *_statistics(trim.confirmation), statistics.KEY)
    yield _next(trim.step if trim else next_step(run, decision))


def _trim(trim: TrimSummary) -> Iterator[str]:
    if trim.bounds:
        yield _short(trim.bounds, 1000)
    if trim.confirmation:
        yield _measures(trim.confirmation)
    yield _short(" ".join(trim.notes), 1000)
    rows = [[row.name, row.word, row.tokens, row.why] for row in trim.pieces]
    yield _cut_table(wording.Table(["Piece", "Advice", "Tokens", "Why"], rows), _LARGE)
    if trim.edit:
        yield from _edit(trim.edit)
    yield from _objections(trim.objections)


def _objections(objections: Sequence[str]) -> Iterator[str]:
    if objections:
        yield f"## {OBJECTIONS_TITLE}"
        lines = (f"- {_short(objection, 400)}" for objection in objections)
        yield "\n".join(_within(lines, _SMALL, "- The others"))


def _decision(decision: Decision, changes: Sequence[FileChange]) -> Iterator[str]:
    if only := decision.only:
        yield _measures(only)
    else:
        yield from [_cut_table(overview(decision.summaries), _LARGE), PIECES_KEY]
    if decision.notes:
        yield _short(" ".join(decision.notes), 1000)
    if only and (edit := edit_of(only, changes, _EDIT_LINES)):
        yield from _edit(edit)
    yield from _objections(decision.objections)
    if only:
        yield "## Suites"
        yield _short(f"Each cell goes from “{only.names.before}” to “{only.names.after}”.")
        yield _cut_table(statistics.suite_table(only.comparison), _LARGE // 2)


def _measures(summary: Summary) -> str:
    header = ["", summary.names.before, summary.names.after, "change (95% interval)"]
    rows = [[r.label, r.before, r.after, f"{r.change} {r.bounds}".strip()] for r in summary.rows]
    return _cut_table(wording.Table(header, rows), _SMALL)


def _edit(edit: Edit) -> Iterator[str]:
    yield f"## {_short(edit.title)}"
    if edit.files:
        text = _diff_text(edit.files)
        while len(fenced(text).encode()) > _LARGE // 2:
            text = both_ends(text, len(text) * 3 // 4)
        yield fenced(text, "diff")
    else:
        lines = (f"- {_short(piece)}" for piece in edit.pieces)
        yield "\n".join(_within(lines, _SMALL, "- The others"))


def _diff_text(files: Sequence[FileExcerpt]) -> str:
    lines = []
    for file in files:
        lines += [f"=== {one_line(file.title, 400)}", *file.lines]
        if file.left_out:
            lines.append(f"[cut: {counted(file.left_out, 'more line')}]")
    return "\n".join(lines)


def _statistics(summary: Summary) -> list[str]:
    return [_cut_table(one, _SMALL) for one in statistics.statistics_tables(summary.comparison)]


def _next(step: NextStep) -> str:
    said = f"**Next:** {_short(step.text, 1000)}"
    return f"{said}\n\n{fenced(one_line(step.command, 500), 'sh')}" if step.command else said


def _within(blocks: Iterable[str], room: int, rest: str) -> Iterator[str]:
    for block in blocks:
        if (room := room - len(block.encode()) - 2) < 0:
            yield f"{rest} are in `zelda report`."
            return
        yield block


def _cut_table(whole: wording.Table, room: int, most: int | None = None) -> str:
    lines = [table([_short(name) for name in whole.header], [])]
    room -= len(lines[0].encode())
    for row in whole.rows[:most]:
        line = f"| {' | '.join(map(_short, row))} |"
        if (room := room - len(line.encode()) - 1) < 0:
            break
        lines.append(line)
    if left_out := len(whole.rows) - len(lines) + 1:
        lines.append(f"\nNot shown: {counted(left_out, 'more row')}. See `zelda report`.")
    return "\n".join(lines)


def _short(text: str, width: int = 240) -> str:
    return escaped(one_line(text, width))


def _evaluation(evaluation: Evaluation, patch: bytes | None) -> Iterator[str]:
    if evaluation.outcome in ("failed", "ungraded") and (why := reason(evaluation)):
        yield f"**{escaped(why)}**"
    yield f"Evaluation {escaped(f'{evaluation.id}: {figures.circumstances(evaluation)}')}."
    if error := evaluation.error:
        yield fenced(f"{error.code}: {error.message}")
        yield f"**Remedy:** {escaped(error.user_message)}"
    if evaluation.metrics.by_name():
        scores = [
            [n, figures.score(m.score), m.reasoning]
            for n, m in evaluation.metrics.by_name().items()
        ]
        yield table(["Metric", "Score", "Why"], scores)
    yield from map(escaped, notes(evaluation))
    if judged := evaluation.metrics.rulings:
        rows = [[c.answer, c.criterion, c.reasoning, c.quote] for c in judged]
        yield "### Criteria"
        yield table(["Verdict", "Criterion", "Reason", "Quote"], rows)
    if checked := expectations.applied(evaluation):
        yield "### Expectations"
        rows = [[one.result, one.name, one.evidence] for one in checked]
        yield table(["Result", "Expectation", "Evidence"], rows)
    for failed in failed_commands(evaluation, 60):
        yield f"### {escaped(failed.title.replace('`', ''))}"
        yield fenced(failed.output) if failed.output else "It printed nothing."
    if patch is not None:
        files = diff_excerpts(read_patch(patch), _DIFF_LINES)
        yield "### Changes"
        yield fenced(_diff_text(files), "diff") if files else "The agent changed no file."
        if any(file.left_out for file in files):
            yield "changes.patch has the lines that are cut."
