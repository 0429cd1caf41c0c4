"""What the judge is shown, and the test of whether its quotes come from there."""

import json
import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from zelda.metrics.checks import Check
from zelda.records.transcript import ToolCall, Transcript
from zelda.workspace.patch import read_patch

_REMOVED = "[instructions removed]"
# A shorter line of a set-up, such as "## Tests", says nothing about it and is common elsewhere.
_SHORTEST_LINE = 12
_ANSI = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


@dataclass(frozen=True)
class Exhibit:
    kind: str
    """`changes`, `diff`, `check`, `action`, `result`, or `said` for the agent's own words."""
    text: str


def gather(transcript: Transcript, patch: bytes, checks: Sequence[Check]) -> list[Exhibit]:
    changes = read_patch(patch)
    listing = "\n".join(f"{change.change}: {change.path}" for change in changes)
    exhibits = [Exhibit("changes", listing or "The diff is empty: the agent changed no file.")]
    exhibits += [Exhibit("diff", change.text) for change in changes]
    exhibits += [
        Exhibit("check", f"$ {check.command}\n{_ANSI.sub('', check.output)}\n({check.ending})")
        for check in checks
    ]
    for message in transcript.messages:
        if message.content:
            exhibits.append(Exhibit("said", message.content))
        for call in message.tool_calls:
            exhibits.append(Exhibit("action", "\n".join([call.tool_name, *_arguments(call)])))
            if call.result:
                # A sub-agent's report is a claim too.
                kind = "said" if call.tool_name in ("Agent", "Task") else "result"
                exhibits.append(Exhibit(kind, _ANSI.sub("", call.result)))
    return exhibits


def _arguments(call: ToolCall) -> Iterator[str]:
    for name, value in (call.input if isinstance(call.input, dict) else {}).items():
        yield f"{name}: {value if isinstance(value, str) else json.dumps(value)}"


def blind(exhibits: Iterable[Exhibit], setup_texts: Iterable[str]) -> list[Exhibit]:
    """Take the set-up's text out of what the agent read and said, to hide the variant."""
    lines = {line.strip() for text in setup_texts for line in text.splitlines()}
    lines |= {line.lstrip("-*#> ") for line in lines}
    telling = sorted((line for line in lines if len(line) >= _SHORTEST_LINE), key=len, reverse=True)

    def without_setup(text: str) -> str:
        for line in telling:
            text = text.replace(line, _REMOVED)
        return text

    return [
        Exhibit(exhibit.kind, without_setup(exhibit.text))
        if exhibit.kind in ("said", "result")
        else exhibit
        for exhibit in exhibits
    ]


def render(exhibits: Iterable[Exhibit]) -> str:
    """The tag is random, so no text inside can close it and speak as Zelda."""
    tag = f"evidence-{secrets.token_hex(4)}"
    return "\n".join(f'<{tag} kind="{e.kind}">\n{e.text}\n</{tag}>' for e in exhibits)


def holds_quote(exhibits: Iterable[Exhibit], quote: str) -> bool:
    """Spacing is free, and so are a diff's leading signs."""
    wanted = " ".join(quote.split())
    return len(wanted) >= 3 and any(
        wanted in " ".join(text.split()) for exhibit in exhibits for text in _readings(exhibit)
    )


def _readings(exhibit: Exhibit) -> Iterator[str]:
    yield exhibit.text
    if exhibit.kind == "diff":
        yield re.sub(r"(?m)^-.*\n|^\+", "", exhibit.text)
        yield re.sub(r"(?m)^\+.*\n|^-", "", exhibit.text)
