"""Every finding in a file. `zelda check` and the editor both ask here."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from zelda.config.document import Document
from zelda.config.finding import MOST_FINDINGS, Finding, Severity, Span
from zelda.config.lines import Lines
from zelda.config.loading import load_document
from zelda.config.validation import validate
from zelda.editing.agentbox import unusable_agentbox
from zelda.editing.container import container_not_required, missing_devcontainer, withheld_variables
from zelda.editing.idle import hidden_task_size, metric_off, nothing_to_measure
from zelda.editing.layout import misnamed_suite, missing_suites, shadowed_file
from zelda.editing.lockfile import missing_setup_command
from zelda.editing.misread import misread_text
from zelda.editing.servers import unknown_servers
from zelda.editing.sources import Source, reads_as_suite
from zelda.editing.start import missing_start
from zelda.editing.tasks import unknown_tasks
from zelda.errors import Code

# What the schema cannot know, because it takes a look at the text or at the repository.
_CHECKS = (
    misread_text,
    unusable_agentbox,
    missing_devcontainer,
    container_not_required,
    withheld_variables,
    unknown_servers,
    missing_start,
    shadowed_file,
    missing_suites,
    metric_off,
    nothing_to_measure,
    hidden_task_size,
    missing_setup_command,
    unknown_tasks,
)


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
    findings = list(misnamed_suite(source, document))
    if findings and not reads_as_suite(document):
        return findings
    findings += validate(document, source.kind.model, source.kind.validation_code)
    for check in _CHECKS:
        findings.extend(islice(check(source, document), MOST_FINDINGS + 1))
    return _within_limit(sorted(findings, key=lambda finding: finding.span), document)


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


def _within_limit(findings: list[Finding], document: Document) -> list[Finding]:
    seen: Counter[Severity] = Counter()
    shown = []
    for finding in findings:
        seen[finding.severity] += 1
        if seen[finding.severity] <= MOST_FINDINGS:
            shown.append(finding)
    if len(shown) < len(findings):
        message = f"more findings are left out: a file shows {MOST_FINDINGS} of each severity"
        remedy, end = "Mend those shown to see the rest.", len(document.text)
        shown.append(Finding(Code.TOO_MANY_FINDINGS, message, remedy, Span(end, end), (), "info"))
    return shown
