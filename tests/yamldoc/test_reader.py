import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.config.texts import near_yaml, seeded
from zelda.yamldoc.reader import read_document


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *((word, word) for word in ("yes", "off", "1_000", "1:30", "2026-01-15", "tRUE")),
        ("010", 10),
        ("0o17", 15),
        ("1e3", 1000),
        ("-.5", -0.5),
        ("FALSE", False),
        ("~", None),
        ("!!str 42", "42"),
        ("a\u2028b\x85c\x1b", "a\u2028b\x85c\x1b"),
        (r'"\ud83d\ude00 \\ud83d"', "😀 \\ud83d"),
        (r"'\ud83d\ude00'", r"\ud83d\ude00"),
        ("|\n  last line", "last line\n"),
    ],
)
def test_scalars_follow_yaml_1_2(written, value):
    document = read_document(f"key: {written}")
    assert (document.root.value, document.findings) == ({"key": value}, ())


def test_own_keys_win_over_merged_ones_and_earlier_over_later():
    text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc:\n  x: 0\n  <<: [*a, *b]"
    assert read_document(text).root.value["c"] == {"x": 0, "y": 1, "z": 2}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a: 1\na: 2", "set twice"),
        ("- !important thing", "!important as a tag"),
        ("a: !!int x", "as a tag"),
        ("a: &a [*a]", "no anchor"),
        ("<<: 3", "only mappings"),
        ("a: 1\n---\nb: 2", "second document"),
        (r'a: "\d"', "invalid escape"),
        ("a:\xa0b\nc: d", "U+00A0 looks like a space"),
        ("# 1\na:\xa0b  # 2\n\nc: d\ne:\n  f: g", "U+00A0 looks like a space"),
        ("```yaml\na: b\n```", "code fence"),
        ("a: [b", "expected ',' or ']'"),
    ],
)
def test_faults_are_findings(text, words):
    (finding,) = read_document(text).findings
    assert words in finding.message


def test_positions_count_characters():
    text = "\ufeff# 🛒\u2028\r\na: [買い物, here]"
    _, node = read_document(text).locate(("a", 1))
    assert text[node.start : node.end] == "here"


def alias_bomb():
    rows = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    return "\n".join(["a0: &a0 x", *rows])


def alias_tower():
    return "\n".join(["a0: &a0 x", *(f"a{n}: &a{n} [*a{n - 1}]" for n in range(1, 70))])


@pytest.mark.parametrize(
    "text",
    ["#" + "é" * 3 * 2**20, "[" * 65, "- a\n" * 100_000, alias_bomb(), alias_tower()],
    ids=["bytes", "levels", "nodes", "bomb", "tower"],
)
def test_past_a_limit_reading_stops(text):
    assert [finding.code for finding in read_document(text).findings] == ["CONFIG_TOO_LARGE"]


def test_64_levels_are_allowed():
    assert read_document("[" * 64 + "]" * 64).findings == ()


@seeded
@given(near_yaml)
def test_any_text_reads_with_ranges_inside_it(text):
    document = read_document(text)
    spans = [document.root.span, *(finding.span for finding in document.findings)]
    assert all(0 <= start <= end <= len(text) for start, end in spans)


@pytest.mark.slow
@seeded
@given(st.dictionaries(st.text(max_size=20), st.lists(st.text() | st.booleans())), st.booleans())
def test_json_reads_as_json(value, escaped):
    assert read_document(json.dumps(value, ensure_ascii=escaped)).root.value == value


def test_more_brackets_than_libyaml_takes_are_too_large_too():
    assert [finding.code for finding in read_document("[" * 5000).findings] == ["CONFIG_TOO_LARGE"]
