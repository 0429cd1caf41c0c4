"""The server's copy of a text stays the editor's, through any changes."""

import re

from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types

from tests.config.texts import seeded
from zelda.lsp.sync import Changes

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
texts = st.text("a買🛒\n\r\u2028\x85\x0c", max_size=6)


def position(text, offset, encoding):
    codec, unit = CODECS[encoding]
    lines = re.split(r"\r\n|\r|\n", text[:offset])
    return types.Position(len(lines) - 1, len(lines[-1].encode(codec)) // unit)


@seeded
@given(st.lists(texts, min_size=2, max_size=6), st.sampled_from(list(CODECS)), st.randoms())
def test_changes_give_the_editor_s_text(typed, encoding, random):
    changes, theirs, ours = Changes(), typed[0], typed[0]
    for new in typed[1:]:
        places = [
            at
            for at in range(len(theirs) + 1)
            if theirs[max(at - 1, 0) : at + 1] != "\r\n" or not at
        ]
        start, end = sorted(random.choices(places, k=2))
        span = types.Range(*(position(theirs, at, encoding) for at in (start, end)))
        ours = changes.applied(ours, types.TextDocumentContentChangePartial(span, new), encoding)
        theirs = theirs[:start] + new + theirs[end:]
        assert ours == theirs


def test_a_range_may_end_past_the_last_line():
    def replaced(first):
        span = types.Range(types.Position(first, 0), types.Position(9, 0))
        return Changes().applied("a\nb", types.TextDocumentContentChangePartial(span, "c"), None)

    assert [replaced(1), replaced(2)] == ["a\nc", "a\nbc"]
