"""efficiency: tokens a turn, errors and turns."""

from collections import Counter

from zelda.metrics.score import scored
from zelda.records.evaluation import Measurement
from zelda.records.transcript import Transcript


def efficiency(transcript: Transcript) -> Measurement:
    session = transcript.metadata
    tokens = session.input_tokens + session.output_tokens
    per_turn = tokens / max(session.turn_count, 1)
    score = (
        100
        - min(30, max(per_turn - 500, 0) // 50)
        - 10 * session.error_count
        - min(20, 2 * max(session.turn_count - 20, 0))
    )
    calls = Counter(call.tool_name for call in transcript.tool_calls())
    turns = f"{session.turn_count} turn{'s' * (session.turn_count != 1)}"
    return scored(
        "efficiency",
        score,
        f"{turns}, {tokens:,} tokens{', stopped at a limit' * bool(session.error_count)}",
        {"totalTokens": tokens, **session.as_json(), "toolCallCounts": dict(calls)},
    )
