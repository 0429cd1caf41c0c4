import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.bench.mutate import case, exercise, sample_project
from tests.config.texts import seeded
from zelda.config.finding import edited
from zelda.config.reader import read_document
from zelda.editing.findings import findings_in

seeds = st.integers(0, 10**6)


@pytest.fixture(scope="module")
def root():
    with sample_project() as folder:
        yield folder


def surviving(source, text):
    """The findings that are still there, at the same place, after their own fix."""
    for finding in findings_in(source, read_document(text, source.kind.parse_code)):
        if finding.fix:
            edits, start = finding.fix.edits, finding.span.start
            above = (edit for edit in edits if edit.span.end <= start)
            start += sum(len(edit.text) - edit.span.end + edit.span.start for edit in above)
            after = findings_in(source, read_document(edited(text, edits), source.kind.parse_code))
            before = findings_in(source, read_document(text, source.kind.parse_code))
            alike = [
                [f for f in found if f.message == finding.message] for found in (before, after)
            ]
            if len(alike[1]) >= len(alike[0]) and any(f.span.start == start for f in alike[1]):
                yield finding


@seeded
@given(seeds)
def test_a_quick_fix_removes_its_finding(root, seed):
    assert list(surviving(*case(root, seed))) == []


@seeded
@given(seeds)
def test_ranges_and_edits_lie_inside_a_mutated_text(root, seed):
    source, text = case(root, seed)
    exercise(source, text, len(text) // 2)
