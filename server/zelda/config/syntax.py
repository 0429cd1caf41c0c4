"""libyaml's errors in plain words, each with a remedy."""

import re

from yaml import MarkedYAMLError

from zelda.config.finding import Finding, Span
from zelda.config.lines import line_around
from zelda.errors import Code

QUOTE_IT = "If this is text, put the whole of it in quotes."

# The first whose words occur in libyaml's context and problem applies.
_EXPLANATIONS = (
    ("mapping values are not allowed", "unexpected ':'", f"Check the indentation. {QUOTE_IT}"),
    ("could not find expected ':'", "expected 'key: value'", "Put ': ' after the key."),
    ("escape", "invalid escape in double quotes", "Use single quotes, or double the backslash."),
    (
        "hexdecimal",
        "invalid escape in double quotes",
        "Use single quotes, or double the backslash.",
    ),
    ("quoted scalar", "this quote is never closed", "Add the closing quote."),
    ("cannot start any token", "a value cannot start with this character", QUOTE_IT),
    ("scanning an alias", "YAML reads a leading '*' as an alias", QUOTE_IT),
    ("scanning an anchor", "YAML reads a leading '&' as an anchor", QUOTE_IT),
    ("block scalar", "YAML reads a leading '|' or '>' as the start of a block", QUOTE_IT),
    ("',' or ']'", "expected ',' or ']' in this list", f"Close the list. {QUOTE_IT}"),
    ("',' or '}'", "expected ',' or '}' in this mapping", f"Close the mapping. {QUOTE_IT}"),
    ("expected key", "expected a key here", f"Line it up with the keys above. {QUOTE_IT}"),
    ("'-' indicator", "expected a list item here", f"Line it up with those above. {QUOTE_IT}"),
)
# For these, libyaml notices the fault long after the place that has to change.
_BLAME_THE_START = ("could not find expected ':'", "end of stream", "document indicator", "',' or")
# Text copied from a web page, where a space should indent a key or follow its colon.
_ODD_SPACE = re.compile(r"^ *(?:\w+:|-)?([\xa0\u202f\u3000])", re.MULTILINE)


def syntax_finding(error: MarkedYAMLError, text: str, shift: int, code: Code) -> Finding:
    """`shift` is how far into `text` the part that libyaml saw begins."""
    said = f"{error.context}: {error.problem}"
    blame_start = error.context_mark and any(words in said for words in _BLAME_THE_START)
    mark = error.context_mark if blame_start else error.problem_mark
    start = min(mark.index + shift, len(text)) if mark else 0
    if text.startswith("\t", start):
        tab = Span(start, start + 1)
        return Finding(code, "YAML does not allow a tab here", "Indent with spaces.", tab)
    if text.startswith("```", start):
        fence = Span(start, start + 3)
        return Finding(code, "a Markdown code fence is not YAML", "Remove the ``` lines.", fence)
    line = line_around(text, start)
    # The fault shows on the odd space's own line or the next.
    line_above = line_around(text, max(0, line.start - 2))
    if odd := _ODD_SPACE.search(text, line_above.start, line.end):
        message = f"U+{ord(odd[1]):04X} looks like a space, but YAML reads it as a letter"
        return Finding(code, message, "Type an ordinary space.", Span(*odd.span(1)))
    message, remedy = next(
        ((message, remedy) for words, message, remedy in _EXPLANATIONS if words in said),
        (f"invalid YAML: {error.problem}", "Correct the YAML at this place."),
    )
    word = text[start : line.end].partition(" ")[0]
    return Finding(code, message, remedy, Span(start, start + len(word)))
