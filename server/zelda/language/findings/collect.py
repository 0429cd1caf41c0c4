"""Collects every finding in a file. `zelda check` and the editor both ask here."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from zelda.config.loading import load_document
from zelda.config.validation.validate import validate
from zelda.errors import Code
from zelda.language.expectations.findings import unknown_in_expectations
from zelda.language.findings.ineffective_settings import (
    hidden_task_size,
    metric_off,
    nothing_to_measure,
)
from zelda.language.findings.misplaced_files import misnamed_suite, missing_suites, shadowed_file
from zelda.language.findings.misread_text import misread_text
from zelda.language.findings.missing_repo_or_ref import missing_repo_or_ref
from zelda.language.findings.missing_setup_command import missing_setup_command
from zelda.language.findings.sandbox_settings import (
    container_not_required,
    missing_devcontainer,
    unusable_agentbox,
    withheld_variables,
)
from zelda.language.findings.unfair_prompt import unfair_prompt
from zelda.language.findings.unknown_servers import unknown_servers
from zelda.language.findings.unknown_tasks import unknown_tasks
from zelda.language.sources import Source, reads_as_suite
from zelda.yamldoc.document import Document
from zelda.yamldoc.finding import MOST_FINDINGS, Finding, Severity, Span
from zelda.yamldoc.lines import Lines

# These find what the schema cannot, because it takes a look at the text or the repository.
_CHECKS = (
    misread_text,
    unusable_agentbox,
    missing_devcontainer,
    container_not_required,
    withheld_variables,
    unknown_servers,
    unknown_in_expectations,
    missing_repo_or_ref,
    shadowed_file,
    missing_suites,
    metric_off,
    nothing_to_measure,
    hidden_task_size,
    missing_setup_command,
    unknown_tasks,
    unfair_prompt,
)


@dataclass(frozen=True)
class FileFinding:
    """Holds a finding with all that is needed to print it. `line` and `column` count from 1."""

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
    return within_limit(sorted(findings, key=lambda finding: finding.span), document.text)


def findings_on_disk(source: Source) -> list[FileFinding]:
    document = load_document(source.path, source.kind.parse_code)
    return placed(source.path, document.text, findings_in(source, document))


def placed(file: Path, text: str, findings: list[Finding]) -> list[FileFinding]:
    lines = Lines(text)
    found = []
    for finding in findings:
        line, column = lines.position(finding.span.start)
        start, end = lines.span(line)
        found.append(FileFinding(file, line + 1, column + 1, text[start:end], finding))
    return found


def within_limit(findings: list[Finding], text: str) -> list[Finding]:
    seen: Counter[Severity] = Counter()
    shown = []
    for finding in findings:
        seen[finding.severity] += 1
        if seen[finding.severity] <= MOST_FINDINGS:
            shown.append(finding)
    if len(shown) < len(findings):
        message = f"more findings are left out: a file shows {MOST_FINDINGS} of each severity"
        remedy, end = "Mend those shown to see the rest.", len(text)
        shown.append(Finding(Code.TOO_MANY_FINDINGS, message, remedy, Span(end, end), (), "info"))
    return shown
