"""Editor cases as text with a `$0` cursor, in a project folder on disk."""

from dataclasses import dataclass
from pathlib import Path

from zelda.config.loading import parse_document
from zelda.language.completion.complete import complete
from zelda.language.findings.collect import findings_in
from zelda.language.hover import hover
from zelda.language.sources import identify
from zelda.yamldoc.reader import read_document

PROJECT_FILE = "zelda.config.yaml"
SUITE_FILE = "zelda/test-case.yaml"
RUN_FILE = ".zelda/runs/RUN-20260115-001/run.yaml"
SUITE = "prompt: Go\nacceptanceCriteria: [It works]\n"


def apply(text, edit):
    return text[: edit.span.start] + edit.text + text[edit.span.end :]


@dataclass
class Screen:
    root: Path
    newline: str = "\n"

    def open(self, text, file):
        text = text.replace("\n", self.newline)
        path = self.root / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.replace("$0", "").encode())
        return identify(path), text.replace("$0", ""), text.find("$0")

    def completions(self, text, file=PROJECT_FILE):
        return [suggestion.label for suggestion in complete(*self.open(text, file))]

    def accept(self, label, text, file=PROJECT_FILE):
        source, text, offset = self.open(text, file)
        (chosen,) = (each for each in complete(source, text, offset) if each.label == label)
        return apply(text, chosen.edit).replace(self.newline, "\n")

    def hover(self, text, file=PROJECT_FILE):
        source, text, offset = self.open(text, file)
        found = hover(source, read_document(text), offset)
        return found and found.markdown

    def findings(self, text, file=PROJECT_FILE):
        source, text, _ = self.open(text, file)
        return findings_in(source, parse_document(text, source.kind.parse_code))

    def underlined(self, text, file=PROJECT_FILE):
        shown = text.replace("\n", self.newline)
        return [(shown[slice(*each.span)], each.message) for each in self.findings(text, file)]

    def fixed(self, text, file=PROJECT_FILE):
        (finding,) = self.findings(text, file)
        (edit,) = finding.fix.edits
        return apply(text.replace("\n", self.newline), edit).replace(self.newline, "\n")
