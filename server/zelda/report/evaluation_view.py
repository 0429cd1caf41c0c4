"""One evaluation on the terminal."""

from rich.console import Group, RenderableType
from rich.text import Text

from zelda.records.criteria import criteria
from zelda.records.evaluation import Evaluation
from zelda.records.transcript import Transcript
from zelda.report import figures
from zelda.report.details import failing_output, notes
from zelda.report.terminal import Cell, facts, grid, indented, plain, problem, stack, state
from zelda.report.text import one_line
from zelda.workspace.patch import read_patch

_OUTPUT_LINES = 25
_FILES = 20


def evaluation_view(evaluation: Evaluation, patch: bytes | None) -> RenderableType:
    title = Text.assemble(
        plain(evaluation.suite, "bold"),
        " ",
        state(evaluation.verdict),
        plain(f"  {figures.circumstances(evaluation)}", "dim"),
    )
    scores = [[name, figures.score(m.score), m.reasoning] for name, m in evaluation.metrics.items()]
    outputs = [
        Group(plain(f"The end of the output of {key}", "dim"), indented(plain(output)))
        for key, output in failing_output(evaluation, _OUTPUT_LINES).items()
    ]
    return stack(
        Group(title, plain(evaluation.id, "dim")),
        problem(evaluation.error.as_json()) if evaluation.error else None,
        indented(grid(scores, right=[1])) if scores else None,
        *(indented(plain(note, "yellow")) for note in notes(evaluation)),
        _criteria(evaluation),
        *map(indented, outputs),
        None if patch is None else indented(changes_view(patch)),
    )


def heading(evaluation: Evaluation) -> Text:
    """To tell one from the others of its run."""
    name, id = plain(figures.label(evaluation), "bold"), plain(evaluation.id, "dim")
    return Text.assemble(name, " ", state(evaluation.verdict), "  ", id)


def _criteria(evaluation: Evaluation) -> RenderableType | None:
    rows = [
        [
            state(criterion.verdict),
            Text.assemble(
                plain(criterion.text),
                plain(f"\n{criterion.reason}", "dim"),
                plain(f"\n> {one_line(criterion.quote, 200)}" * bool(criterion.quote), "dim"),
            ),
        ]
        for criterion in criteria(evaluation)
    ]
    return indented(grid(rows)) if rows else None


def changes_view(patch: bytes, most: int | None = _FILES) -> RenderableType:
    changes = read_patch(patch)
    if not changes:
        return plain("The agent changed no file.", "dim")
    rows: list[list[Cell]] = [
        [
            plain(c.change, "dim"),
            one_line(c.path, 300),
            plain(f"+{c.added}", "green"),
            plain(f"-{c.removed}", "red"),
        ]
        for c in changes[:most]
    ]
    left_out = len(changes) - len(rows)
    more = [plain(f"and {left_out:,} more files", "dim")] * bool(left_out)
    return Group(grid(rows, right=[2, 3]), *more)


def provenance_view(evaluation: Evaluation) -> RenderableType | None:
    if not (origin := evaluation.provenance):
        return None
    code = " on ".join(filter(None, [origin.commit[:10], origin.branch])) if origin.commit else ""
    rows = {
        "Run": evaluation.run_id,
        "Worker": evaluation.worker,
        "Code": code + ", with uncommitted changes" * bool(code and origin.dirty),
        "Loaded": ", ".join(origin.loaded.instructions if origin.loaded else []),
        "Model": ", ".join(origin.models)
        + " (scripted)" * (evaluation.scripted and bool(origin.models)),
        "Claude Code": origin.claude_code_version,
    }
    return indented(facts({name: value for name, value in rows.items() if value}))


def diff_view(patch: bytes) -> Text:
    colours = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}
    lines = [line for change in read_patch(patch) for line in change.text.rstrip("\n").split("\n")]
    return Text("\n").join(plain(line, colours.get(line[:1], "")) for line in lines)


def transcript_view(transcript: Transcript) -> RenderableType:
    parts: list[RenderableType] = []
    for message in transcript.messages:
        lines: list[RenderableType] = [plain(message.content)] * bool(message.content)
        for call in message.tool_calls:
            lines.append(plain(f"> {call.describe()}", "cyan"))
            if call.result:
                lines.append(
                    indented(plain(call.result.rstrip(), "red" if call.is_error else "dim"))
                )
        parts.append(indented(Group(*lines)) if message.parent_tool_use_id else Group(*lines))
    return stack(*parts)
