import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.bench.mutate import case, exercise, sample_project
from tests.config.texts import seeded
from zelda.config.loading import parse_document
from zelda.language.findings.collect import findings_in
from zelda.language.sources import identify
from zelda.yamldoc.finding import edited

seeds = st.integers(0, 10**6)


@pytest.fixture(scope="module")
def root():
    with sample_project() as folder:
        yield folder


def surviving(source, text):
    """The findings that are still there, at the same place, after their own fix."""
    for finding in findings_in(source, parse_document(text, source.kind.parse_code)):
        if finding.fix:
            edits, start = finding.fix.edits, finding.span.start
            above = (edit for edit in edits if edit.span.end <= start)
            start += sum(len(edit.text) - edit.span.end + edit.span.start for edit in above)
            after = findings_in(source, parse_document(edited(text, edits), source.kind.parse_code))
            before = findings_in(source, parse_document(text, source.kind.parse_code))
            alike = [
                [f for f in found if f.message == finding.message] for found in (before, after)
            ]
            if len(alike[1]) >= len(alike[0]) and any(f.span.start == start for f in alike[1]):
                yield finding


@pytest.mark.slow
@seeded
@given(seeds)
def test_a_quick_fix_removes_its_finding(root, seed):
    assert list(surviving(*case(root, seed))) == []


@seeded
@given(seeds)
def test_ranges_and_edits_lie_inside_a_mutated_text(root, seed):
    source, text = case(root, seed)
    exercise(source, text, len(text) // 2)


def words(text):
    return Counter(re.findall(r"[^\W\d_]+", text))


def lost_words(source, text):
    """A fix may respell what it underlines, and drop a setting only if its title says so."""
    for finding in findings_in(source, parse_document(text, source.kind.parse_code)):
        if not finding.fix or finding.fix.title.startswith("Remove "):
            continue
        kept = f"{edited(text, finding.fix.edits)} {text[slice(*finding.span)]}"
        if any(kept.count(word) < count for word, count in words(text).items()):
            yield finding


@seeded
@given(seeds)
def test_no_quick_fix_drops_a_word_from_the_file(root, seed):
    assert list(lost_words(*case(root, seed))) == []


SENTENCES = [
    *("Fix the total", "Important: keep the API.", "Steps:", "`total` is whole", "NOTE: be brief"),
    *("Model: is slow", "It shows: a, b", "See issue #42", '"Add" is shown', "[WIP] stays"),
    *("*bold* is shown", "It's @login", "Größe: 買い物", "Solution: use a map", "Set x = y"),
]
sentences = st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=4, unique=True)


@st.composite
def suites_as_people_type_them(draw):
    prompt, criteria = draw(sentences), draw(sentences)
    head, indent = draw(st.sampled_from([" ", "\n", " |\n"])), draw(st.sampled_from(["", "  "]))
    text = f"prompt:{head}{indent if head != ' ' else ''}" + f"\n{indent}".join(prompt)
    bullets = st.sampled_from(["- ", "- ", "* ", "• ", "-", ""])
    text += "\nacceptanceCriteria:" + "".join(f"\n  {draw(bullets)}{one}" for one in criteria)
    return (
        f"{text}\ntags: [a]\n".replace("\n", draw(st.sampled_from(["\n", "\r\n"]))),
        prompt,
        criteria,
    )


@pytest.mark.slow
@seeded
@given(suites_as_people_type_them(), st.randoms())
def test_no_quick_fix_takes_a_word_from_the_prompt_or_a_criterion(root, typed, random):
    text, prompt, criteria = typed
    source = identify(root / "zelda/test-a.yaml")
    for _ in range(12):
        document = parse_document(text, source.kind.parse_code)
        if not (fixes := [found.fix for found in findings_in(source, document) if found.fix]):
            break
        text = edited(text, random.choice(fixes).edits)
    assert findings_in(source, document) == [], text
    assert document.root.value["prompt"].split() == " ".join(prompt).split()
    assert " ".join(document.root.value["acceptanceCriteria"]) == " ".join(criteria)
