"""A run as Markdown. Whatever people or agents wrote stays text in it."""

import re
from collections.abc import Iterator

from zelda.records.criteria import criteria
from zelda.records.evaluation import Evaluation
from zelda.records.results import Results
from zelda.report import figures
from zelda.report.details import failing_output, notes
from zelda.report.text import visible
from zelda.runs.status import Run
from zelda.workspace.patch import read_patch

_DIFF_LINES = 300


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


def run_markdown(run: Run, results: Results) -> str:
    parts = [f"# {escaped(figures.headline(run))}"]
    for evaluation in run.evaluations:
        patch = results.patch(evaluation.id) if evaluation.timestamp else None
        if len(run.evaluations) > 1:
            parts.append(f"## {escaped(evaluation.suite)}: {evaluation.verdict}")
        parts += _evaluation(evaluation, patch)
    return "\n\n".join(parts) + "\n"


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
