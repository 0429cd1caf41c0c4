"""A run as Markdown. Whatever people or agents wrote stays text in it."""

import re
from collections.abc import Iterable, Iterator

from zelda.analysis.comparison import Comparison
from zelda.records.criteria import criteria
from zelda.records.evaluation import Evaluation
from zelda.records.results import Results
from zelda.report import effects, figures
from zelda.report.coverage import COVERAGE_KEY, coverage_table
from zelda.report.details import failing_output, notes
from zelda.report.pair import pair_caveats, pair_tables
from zelda.report.text import counted, one_line, visible
from zelda.runs.status import Run
from zelda.workspace.patch import read_patch

_DIFF_LINES = 300
_EVALUATIONS = 50
# In bytes. A summary is at most the comparisons, the suites, three small tables and some short
# lines, which together stay under the 65,536 characters that GitHub allows a comment.
_COMPARISONS, _SUITES, _SMALL = 22_000, 16_000, 3_500


def escaped(text: str) -> str:
    """One line in which no mark, tag, link, mention or formula comes alive."""
    line = re.sub(r"([\\`*_\[\]<>|~&$!#])", r"\\\1", " ".join(visible(text).split()))
    # A zero-width space, where renderers would make a link or a mention of bare text.
    return re.sub(r"(@|:(?=//)|(?<=www)\.)", "\\1\u200b", line)


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{visible(text).rstrip()}\n{fence}"


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *([escaped(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def run_summary_markdown(run: Run) -> str:
    """For a pull request: the verdict first, and short enough for a comment."""
    parts = [f"# {_short(figures.headline(run))}"]
    if run.scripted:
        parts.append(f"> {effects.SCRIPTED}")
    if run.comparisons:
        parts += _within(_comparisons(run), _COMPARISONS, "The other comparisons")
        parts.append("## Suites")
    parts.append(_short(" ".join(filter(None, [effects.totals(run), run.reason])), 500))
    if run.file.summary:
        parts.append(f"Summary: {_short(run.file.summary)}")
    if run.tallies:
        parts += [_cut_table(effects.tally_table(run.tallies), _SUITES), effects.TALLY_KEY]
    if (failing := effects.failing_criteria(run.tallies)).rows:
        parts += ["## Criteria that fail most", _cut_table(failing, _SMALL, most=10)]
    if run.coverage:
        covered = _cut_table(coverage_table(run.coverage), _SMALL)
        parts += ["## Coverage of the set-up", covered, COVERAGE_KEY]
    if errors := effects.distinct_errors(run.evaluations):
        rows = [[error.code, error.message, error.user_message, str(n)] for error, n in errors]
        listed = effects.Table(["Code", "Error", "Next", "Evaluations"], rows)
        parts += ["## Errors", _cut_table(listed, _SMALL, most=10)]
    return "\n\n".join(parts) + "\n"


def run_markdown(run: Run, results: Results) -> str:
    """For the editor: the summary, then evaluations in full, those that did not pass first."""
    several = len(run.evaluations) > 1
    parts = [
        run_summary_markdown(run).rstrip() if several else f"# {_short(figures.headline(run))}"
    ]
    telling = sorted(
        run.evaluations, key=lambda e: (e.status not in ("done", "error"), e.outcome == "passed")
    )
    for evaluation in telling[:_EVALUATIONS]:
        patch = results.patch(evaluation.id) if evaluation.timestamp else None
        if several:
            parts.append(f"## {escaped(f'{figures.label(evaluation)}: {evaluation.verdict}')}")
        parts += _evaluation(evaluation, patch)
    if rest := telling[_EVALUATIONS:]:
        parts.append(f"Not shown: {counted(len(rest), 'more evaluation')}. See `zelda report`.")
    return "\n\n".join(parts) + "\n"


def comparison_markdown(compared: Comparison | tuple[Evaluation, Evaluation]) -> str:
    if isinstance(compared, Comparison):
        scripted = any(evaluation.scripted for evaluation in compared.ours)
        parts = list(_comparison(compared, "#"))
    else:
        (a, b), scripted = compared, compared[0].scripted
        parts = ["# Two evaluations", f"A is {escaped(a.id)}, and B is {escaped(b.id)}."]
        parts += [table(one.header, one.rows) for one in pair_tables(a, b)]
        parts += map(escaped, pair_caveats(a, b))
    parts[1:1] = [f"> {effects.SCRIPTED}"] * scripted
    return "\n\n".join(parts) + "\n"


def _comparisons(run: Run) -> Iterator[str]:
    ranked = effects.ranked(run.comparisons)
    if len(ranked) > 1:
        yield "## Effects"
        yield _cut_table(effects.comparison_table(ranked), _COMPARISONS // 2)
        if any(comparison.piece for comparison in ranked):
            yield effects.ABLATION_KEY
    for comparison in ranked:
        yield "\n\n".join(_comparison(comparison, "###" if len(ranked) > 1 else "##"))


def _comparison(comparison: Comparison, heading: str) -> Iterator[str]:
    yield f"{heading} {_short(effects.headline(comparison))}"
    yield " ".join([effects.meaning(comparison), *effects.caveats(comparison)])
    facts = effects.comparison_facts(comparison)
    yield table([_short(name) for name, _ in facts], [[value for _, value in facts]])
    for title, details in effects.comparison_details(comparison).items():
        yield f"**{title}**"
        yield _cut_table(details, _SMALL)


def _within(blocks: Iterable[str], room: int, rest: str) -> Iterator[str]:
    for block in blocks:
        if (room := room - len(block.encode()) - 2) < 0:
            yield f"{rest} are in `zelda report`."
            return
        yield block


def _cut_table(whole: effects.Table, room: int, most: int | None = None) -> str:
    lines = [table([_short(title) for title in whole.header], [])]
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
    yield f"Evaluation {escaped(f'{evaluation.id}: {figures.circumstances(evaluation)}')}."
    if error := evaluation.error:
        yield fenced(f"{error.code}: {error.message}")
        yield f"**Next:** {escaped(error.user_message)}"
    if evaluation.metrics:
        scores = [[n, figures.score(m.score), m.reasoning] for n, m in evaluation.metrics.items()]
        yield table(["Metric", "Score", "Why"], scores)
    yield from map(escaped, notes(evaluation))
    if judged := criteria(evaluation):
        rows = [[c.verdict, c.text, c.reason, c.quote] for c in judged]
        yield "### Criteria"
        yield table(["Verdict", "Criterion", "Reason", "Quote"], rows)
    for key, output in failing_output(evaluation, 40).items():
        yield f"### The end of the output of {escaped(key)}"
        yield fenced(output)
    if patch is not None:
        lines = "".join(change.text for change in read_patch(patch)).split("\n")
        yield "### Changes"
        yield (
            fenced("\n".join(lines[:_DIFF_LINES]), "diff")
            if patch
            else "The agent changed no file."
        )
        if len(lines) > _DIFF_LINES:
            yield f"The other {len(lines) - _DIFF_LINES:,} lines are in changes.patch."
