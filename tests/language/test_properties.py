from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from tests.config.texts import near_yaml, seeded
from zelda.config.kinds import KINDS
from zelda.language.completion.complete import complete
from zelda.language.findings.collect import findings_in
from zelda.language.hover import hover
from zelda.language.sources import Source, load_project_leniently
from zelda.yamldoc.reader import read_document

FILE = Path(__file__).parent / "absent" / "zelda.config.yaml"


@seeded
@given(near_yaml, near_yaml, st.sampled_from(KINDS))
def test_every_answer_lies_inside_the_text(before, after, kind):
    text, offset = before + after, len(before)
    document = read_document(text)
    source = Source(FILE, kind, load_project_leniently(FILE, lambda path, code: document))

    spans = [finding.span for finding in findings_in(source, document)]
    spans += [found.span for found in [hover(source, document, offset)] if found]
    edits = [suggestion.edit.span for suggestion in complete(source, text, offset)]

    assert all(0 <= start <= end <= len(text) for start, end in spans)
    assert all(0 <= start <= offset <= end <= len(text) for start, end in edits)
