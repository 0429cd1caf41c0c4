"""Every finding in a file. `zelda check` and the editor both ask here."""

from dataclasses import dataclass
from pathlib import Path

from zelda.config.document import Document
from zelda.config.finding import Finding, Severity
from zelda.config.lines import Lines
from zelda.config.loading import load_document
from zelda.config.validation import validate
from zelda.editing.agentbox import unusable_agentbox
from zelda.editing.layout import missing_test_dir, shadowed_file
from zelda.editing.sources import Source

# What the schema cannot know, because it takes a look at the repository.
_CHECKS = (unusable_agentbox, shadowed_file, missing_test_dir)


@dataclass(frozen=True)
class FileFinding:
    """A finding with all that it takes to print it. `line` and `column` count from 1."""

    file: Path
    line: int
    column: int
    line_text: str
    finding: Finding

    @property
    def severity(self) -> Severity:
        return self.finding.severity


def findings_in(source: Source, document: Document) -> list[Finding]:
    findings = validate(document, source.kind.model, source.kind.validation_code)
    for check in _CHECKS:
        findings.extend(check(source, document))
    return sorted(findings, key=lambda finding: finding.span)


def findings_on_disk(source: Source) -> list[FileFinding]:
    document = load_document(source.path, source.kind.parse_code)
    lines = Lines(document.text)
    placed = []
    for finding in findings_in(source, document):
        line, column = lines.position(finding.span.start)
        start, end = lines.span(line)
        text = document.text[start:end]
        placed.append(FileFinding(source.path, line + 1, column + 1, text, finding))
    return placed
