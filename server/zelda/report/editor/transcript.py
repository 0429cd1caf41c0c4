"""Shows what an agent said and did as plain text: from events while it works, then in full."""

import textwrap
from collections.abc import Iterator, Sequence

from zelda.agents.registry import agent_named
from zelda.records.evaluation import Evaluation
from zelda.records.events import Event
from zelda.records.transcript import Transcript
from zelda.report import figures
from zelda.report.decision.summary import Decision, trial_name
from zelda.report.details import blanked_work, failed_hooks
from zelda.report.text import one_line, visible

_MARKS = {"agent_said": "●", "tool_used": "▸", "step": "·", "retry": "·"}


def transcript_text(
    evaluation: Evaluation,
    transcript: Transcript | None,
    events: Sequence[Event],
    decision: Decision | None = None,
) -> str:
    title = figures.mark_scripted(
        one_line(trial_name(evaluation, decision), 300), evaluation.scripted
    )
    blocks = [f"# {title}", _block("»", evaluation.test_suite.prompt)]
    if transcript and not evaluation.unfinished:
        blocks += _session(transcript)
    elif evaluation.status != "pending":
        # A trial that was resumed or put back has the events of its earlier attempts too.
        starts = [at for at, event in enumerate(events) if event.type == "evaluation_started"]
        latest = events[max(starts, default=0) :]
        blocks += [_block(_MARKS[e.type], e.text) for e in latest if e.type in _MARKS]
    if evaluation.status == "pending":
        blocks.append(_block("·", "Waiting for its turn"))
    elif not evaluation.unfinished:
        blocks += _ending(evaluation)
        remarks = [*failed_hooks(evaluation), *blanked_work(evaluation)]
        blocks += [_block("·", note) for note in remarks]
    return "\n\n".join(blocks) + "\n"


def _session(transcript: Transcript) -> Iterator[str]:
    for message in transcript.messages:
        blocks = [_block("●", message.content)] if message.content else []
        for call in message.tool_calls:
            result = "\n" + textwrap.indent(call.result.rstrip(), "│ ", bool) if call.result else ""
            failed = " (failed)" if call.is_error else ""
            blocks.append(
                _block("▸", agent_named(transcript.agent).describe_call(call) + failed + result)
            )
        margin = "    " if message.parent_tool_use_id else ""
        yield from (textwrap.indent(block, margin) for block in blocks)


def _ending(evaluation: Evaluation) -> Iterator[str]:
    yield f"# {evaluation.state.capitalize()}: {figures.circumstances(evaluation)}"
    if error := evaluation.error:
        yield _block("·", f"{error.message}\n{error.user_message}")
    for flag in evaluation.flags:
        yield _block("·", f"Flag: {flag}")
    for name, metric in evaluation.metrics.by_name().items():
        yield _block("·", f"{name} {figures.score(metric.score)}: {metric.reasoning}")
    for one in evaluation.metrics.rulings:
        yield _block(
            {"pass": "✓", "fail": "✗"}.get(one.answer, "?"), f"{one.criterion}\n{one.reasoning}"
        )


def _block(mark: str, text: str) -> str:
    """Indents all lines but the first, so that no text can pass for a block of Zelda's own."""
    return f"{mark} " + "\n  ".join(visible(text).strip().splitlines())
