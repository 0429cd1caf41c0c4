import pytest

from zelda.grading.scores.complexity import complexity
from zelda.grading.scores.elements import elements_of
from zelda.workspace.workspace import ChangedFile

PYTHON = '''\
"""if for while f()"""
# x = f(1)
def total(items):
    s = "a = b() if c"
    for item in items:
        if item:
            s += price(item)
'''
JAVASCRIPT = """\
/* if (a) for (;;) */
function total(items) {
  let s = `a = b() if`; // x = 1
  for (const item of items) {
    if (item?.a === /x=(y)/) s += price(item);
  }
}
"""
TYPESCRIPT = "class A {\n  pick(a?: number) {\n    return a ? this.b.catch(() => a) : 0;\n  }\n}\n"


@pytest.mark.parametrize(
    ("path", "text", "counts", "lines"),
    [
        ("a.py", PYTHON, [1, 1, 1, 1, 2], 5),
        ("a.py", "\ufeff" + PYTHON.replace("\n", "\r\n\r\n"), [1, 1, 1, 1, 2], 5),
        ("a.js", JAVASCRIPT, [2, 1, 1, 1, 2], 6),
        ("a.mjs", "\ufeff" + JAVASCRIPT.replace("\n", "\r\n\r\n"), [2, 1, 1, 1, 2], 6),
        ("a.ts", TYPESCRIPT, [1, 1, 1, 0, 0], 5),
    ],
)
def test_strings_and_comments_hold_no_elements(path, text, counts, lines):
    found = elements_of(path, text.encode())
    kinds = ["constants", "calls", "conditions", "loops", "assignments"]
    assert ([found.counts[kind] for kind in kinds], found.lines) == (counts, lines)


def test_the_score_and_the_change_from_before():
    measured = complexity(
        [ChangedFile("a.py", b"f()\n", b"a = 1\n"), ChangedFile("b.go", None, b"x")], 20
    )
    assert (measured.score, measured.details.files[0].delta) == (65, 5)


@pytest.mark.parametrize(
    ("path", "text", "threshold"), [("a.go", b"x", 20), ("a.py", b"def (", 20), ("a.py", b"a", 0)]
)
def test_what_cannot_be_measured_is_null(path, text, threshold):
    assert complexity([ChangedFile(path, None, text)], threshold).score is None
