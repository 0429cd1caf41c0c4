"""A container has one source, and a schema cannot say that in words that help."""

from collections.abc import Iterator

from zelda.config.document import Document
from zelda.config.finding import Finding
from zelda.errors import Code

_SOURCES = ("agentboxPath", "image", "devcontainer")


def rival_sources(document: Document, code: Code) -> Iterator[Finding]:
    execution = document.get("execution")
    entries = (execution.entries if execution else None) or {}
    named = [name for name, entry in entries.items() if name in _SOURCES and entry.value.value]
    for name in named[1:]:
        yield Finding(
            code,
            f"execution.{name} and execution.{named[0]} cannot both be set",
            "Each says where the container comes from. Keep one; a suite may name another.",
            entries[name].key.span,
            ("execution", name),
        )
