from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from tests.config.texts import near_yaml, seeded
from zelda.config.kinds import KINDS
from zelda.config.reader import read_document
from zelda.editing.completion import complete
from zelda.editing.findings import findings_in
from zelda.editing.hover import hover
from zelda.editing.sources import Source, project_so_far

FILE = Path(__file__).parent / "absent" / "zelda.config.yaml"


@seeded
@given(near_yaml, near_yaml, st.sampled_from(KINDS))
def test_every_answer_lies_inside_the_text(before, after, kind):
    text, offset = before + after, len(before)
    document = read_document(text)
    source = Source(FILE, kind, project_so_far(FILE, lambda path, code: document))

    spans = [finding.span for finding in findings_in(source, document)]
    spans += [found.span for found in [hover(source, document, offset)] if found]
    edits = [suggestion.edit.span for suggestion in complete(source, text, offset)]

    assert all(0 <= start <= end <= len(text) for start, end in spans)
    assert all(0 <= start <= offset <= end <= len(text) for start, end in edits)
