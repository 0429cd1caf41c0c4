"""Reports a prompt that lacks what its hidden tests need, or that quotes the fix.

Checking starts no program, so it relies on what `zelda new` or `zelda verify` last found.
"""

import re
from collections.abc import Iterator

from zelda.config.kinds import SUITE
from zelda.language.fairness.needs import recall
from zelda.language.fairness.prompt import concerns, interface_for
from zelda.language.sources import Source
from zelda.yamldoc.document import Document, Node
from zelda.yamldoc.finding import Edit, Finding, Fix, Span


def unfair_prompt(source: Source, document: Document) -> Iterator[Finding]:
    key, prompt = document.locate(("prompt",))
    if not (source.kind is SUITE and key and document.get("solution")):
        return
    if not (
        isinstance(prompt.value, str)
        and (needs := recall(source.project.root, document.root.value))
    ):
        return
    for concern in concerns(prompt.value, needs):
        span, fix = key.span, None
        if concern.quoted and (at := document.text.find(concern.quoted, *prompt.span)) >= 0:
            span = Span(at, at + len(concern.quoted))
        if concern.kind == "interface":
            fix = _appended(document.text, prompt, interface_for(prompt.value, needs))
        yield Finding(
            concern.code, concern.message, concern.remedy, span, ("prompt",), "warning", fix
        )


def _appended(text: str, prompt: Node, paragraph: str) -> Fix | None:
    """Only a literal block takes more lines without any change to those that it has."""
    written = text[prompt.start : prompt.end].rstrip()
    first = re.search(r"(\r?\n)( +)\S", written)
    if prompt.style != "|" or not first or not paragraph.replace("\n", "").isprintable():
        return None
    end, (newline, indent) = prompt.start + len(written), first.groups()
    lines = "".join(f"{newline}{indent}{line}" for line in paragraph.split("\n"))
    return Fix("Add the interface to the prompt", (Edit(Span(end, end), newline + lines),))
