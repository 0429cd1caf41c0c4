"""What an agent said and did, as plain text: from its events while it works, then in full."""

import textwrap
from collections.abc import Iterator, Sequence

from zelda.records.criteria import criteria
from zelda.records.evaluation import Evaluation
from zelda.records.events import Event
from zelda.records.transcript import Transcript
from zelda.report import figures
from zelda.report.text import one_line, visible

_MARKS = {"agent_said": "●", "tool_used": "▸", "step": "·", "retry": "·"}


def transcript_text(
    evaluation: Evaluation, transcript: Transcript | None, events: Sequence[Event]
) -> str:
    title = one_line(figures.label(evaluation), 300) + " (scripted)" * evaluation.scripted
    blocks = [f"# {title}", _block("»", evaluation.test_suite.prompt)]
    if transcript and not evaluation.unfinished:
        blocks += _session(transcript)
    else:
        blocks += [_block(_MARKS[e.type], e.text) for e in events if e.type in _MARKS]
    if evaluation.status == "pending":
        blocks.append(_block("·", "Waiting for its turn"))
    elif not evaluation.unfinished:
        blocks += _ending(evaluation)
    return "\n\n".join(blocks) + "\n"


def _session(transcript: Transcript) -> Iterator[str]:
    for message in transcript.messages:
        blocks = [_block("●", message.content)] * bool(message.content)
        for call in message.tool_calls:
            result = "\n" + textwrap.indent(call.result.rstrip(), "│ ", bool) if call.result else ""
            blocks.append(_block("▸", call.describe() + " (failed)" * call.is_error + result))
        yield from (textwrap.indent(b, "    " * bool(message.parent_tool_use_id)) for b in blocks)


def _ending(evaluation: Evaluation) -> Iterator[str]:
    yield f"# {evaluation.verdict.capitalize()}: {figures.circumstances(evaluation)}"
    if error := evaluation.error:
        yield _block("·", f"{error.message}\n{error.user_message}")
    for name, metric in evaluation.metrics.items():
        yield _block("·", f"{name} {figures.score(metric.score)}: {metric.reasoning}")
    for one in criteria(evaluation):
        yield _block({"pass": "✓", "fail": "✗"}.get(one.verdict, "?"), f"{one.text}\n{one.reason}")


def _block(mark: str, text: str) -> str:
    """Only a first line starts at the margin, so no text can pass for a block of Zelda's."""
    return f"{mark} " + "\n  ".join(visible(text).strip().splitlines())
