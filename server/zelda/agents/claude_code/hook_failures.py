"""Tells a hook that failed from one that did its job, which may be to refuse."""

import re
from collections.abc import Mapping
from typing import Any

_REFUSES = 2
# Python and dash also exit with 2 when the script that they were given is missing.
_NO_SCRIPT = re.compile(r"can't open file|^\S*sh: \d+: cannot open ", re.MULTILINE)


def cause_of_failure(response: Mapping[str, Any]) -> str | None:
    """Reads a `hook_response` message. Claude Code carries on after any of these failures."""
    outcome, code = response.get("outcome"), response.get("exit_code")
    said = str(response.get("stderr") or response.get("output") or "").strip()
    if outcome == "cancelled":
        return "it ran out of time"
    if outcome != "error":
        return None
    can_refuse = response.get("hook_event") != "SessionStart"
    if code == _REFUSES and can_refuse and not _NO_SCRIPT.search(said):
        return None
    parts = [f"exit code {code}" if code else "", said.splitlines()[-1] if said else ""]
    return ": ".join(filter(None, parts)) or "it gave no reason"
