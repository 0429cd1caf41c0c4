"""Shows one evaluation on the terminal."""

from rich.console import Group, RenderableType
from rich.text import Text

from zelda.agents.registry import agent_named
from zelda.records.evaluation import Evaluation
from zelda.records.transcript import Transcript
from zelda.report import expectations, figures
from zelda.report.details import notes
from zelda.report.failures import failed_commands, reason
from zelda.report.terminal.blocks import (
    Cell,
    colour_of,
    facts,
    grid,
    indented,
    plain,
    problem,
    stack,
    state,
)
from zelda.report.text import one_line
from zelda.workspace.patch import read_patch

_OUTPUT_LINES = 40
_FILES = 20


def evaluation_view(evaluation: Evaluation, patch: bytes | None) -> RenderableType:
    title = Text.assemble(
        plain(evaluation.suite, "bold"),
        " ",
        state(evaluation.state),
        plain(f"  {figures.circumstances(evaluation)}", "dim"),
    )
    scores = [
        [name, figures.score(m.score), m.reasoning]
        for name, m in evaluation.metrics.by_name().items()
    ]
    outputs = [
        Group(plain(failed.title, "red"), indented(plain(failed.output or "It printed nothing.")))
        for failed in failed_commands(evaluation, _OUTPUT_LINES)
    ]
    why = reason(evaluation) if evaluation.outcome in ("failed", "ungraded") else None
    cause = [plain(why, f"bold {colour_of(evaluation.state)}")] if why else []
    return stack(
        Group(title, *cause, plain(evaluation.id, "dim")),
        problem(evaluation.error.as_json()) if evaluation.error else None,
        indented(grid(scores, right=[1])) if scores else None,
        *(indented(plain(note, "yellow")) for note in notes(evaluation)),
        _criteria(evaluation),
        _expectations(evaluation),
        *map(indented, outputs),
        None if patch is None else indented(changes_view(patch)),
    )


def heading(evaluation: Evaluation) -> Text:
    """Returns a line that tells an evaluation from the others of its run."""
    name, id = plain(figures.label(evaluation), "bold"), plain(evaluation.id, "dim")
    return Text.assemble(name, " ", state(evaluation.state), "  ", id)


def _criteria(evaluation: Evaluation) -> RenderableType | None:
    rows = [
        [
            state(criterion.answer),
            Text.assemble(
                plain(criterion.criterion),
                plain(f"\n{criterion.reasoning}", "dim"),
                plain(f"\n> {one_line(criterion.quote, 200)}" if criterion.quote else "", "dim"),
            ),
        ]
        for criterion in evaluation.metrics.rulings
    ]
    return indented(grid(rows)) if rows else None


def _expectations(evaluation: Evaluation) -> RenderableType | None:
    rows: list[list[Cell]] = [
        [state(one.result), one.name, plain(one.evidence, "dim")]
        for one in expectations.applied(evaluation)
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
    more = [plain(f"and {left_out:,} more files", "dim")] if left_out else []
    return Group(grid(rows, right=[2, 3]), *more)


def provenance_view(evaluation: Evaluation) -> RenderableType | None:
    if not (origin := evaluation.provenance):
        return None
    code = " on ".join(filter(None, [origin.commit[:10], origin.branch])) if origin.commit else ""
    if code and origin.dirty:
        code += ", with uncommitted changes"
    models = ", ".join(origin.models)
    rows = {
        "Run": evaluation.run_id,
        "Worker": evaluation.worker,
        "Code": code,
        "Loaded": ", ".join(origin.loaded.instructions if origin.loaded else []),
        "Model": figures.mark_scripted(models, evaluation.scripted) if origin.models else None,
        agent_named(origin.agent).program.title: origin.claude_code_version,
    }
    return indented(facts({name: value for name, value in rows.items() if value}))


def diff_view(patch: bytes) -> Text:
    colours = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}
    lines = [line for change in read_patch(patch) for line in change.text.rstrip("\n").split("\n")]
    return Text("\n").join(plain(line, colours.get(line[:1], "")) for line in lines)


def transcript_view(transcript: Transcript) -> RenderableType:
    parts: list[RenderableType] = []
    for message in transcript.messages:
        lines: list[RenderableType] = [plain(message.content)] if message.content else []
        for call in message.tool_calls:
            lines.append(plain(f"> {agent_named(transcript.agent).describe_call(call)}", "cyan"))
            if call.result:
                lines.append(
                    indented(plain(call.result.rstrip(), "red" if call.is_error else "dim"))
                )
        parts.append(indented(Group(*lines)) if message.parent_tool_use_id else Group(*lines))
    return stack(*parts)
