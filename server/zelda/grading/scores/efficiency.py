"""Scores efficiency from the tokens a turn, the errors and the turns."""

from collections import Counter

from zelda.grading.score import scored
from zelda.records.measurements import EfficiencyDetails, Measurement
from zelda.records.transcript import Transcript


def efficiency(transcript: Transcript) -> Measurement[EfficiencyDetails]:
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
    turns = "1 turn" if session.turn_count == 1 else f"{session.turn_count} turns"
    cached = f" and {session.cached_tokens:,} cached" if session.cached_tokens else ""
    limit = ", stopped at a limit" if session.error_count else ""
    return scored(
        "efficiency",
        score,
        f"{turns}, {tokens:,} tokens{cached}{limit}",
        EfficiencyDetails(
            total_tokens=tokens,
            cost_usd=session.cost_usd,
            input_tokens=session.input_tokens,
            output_tokens=session.output_tokens,
            cached_tokens=session.cached_tokens,
            turn_count=session.turn_count,
            duration_ms=session.duration_ms,
            error_count=session.error_count,
            tool_call_counts=calls,
        ),
    )
