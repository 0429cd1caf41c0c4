"""Tells from the words around a name whether the text claims that it exists.

The words are English. In another language, only the name's own shape marks it as an example.
"""

import re

from zelda.language.setup_files.prose import Mention

_CODE = re.compile(r"`[^`]*`|\]\([^)]*\)|\S*\w/\S*")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?](?:\s|$)")
_PLACEHOLDER = re.compile(
    r"(?i:(?:^|[/_.:-])(?:foo|bar|baz|qux|xxx+|yyy+|xyz|nnn+|your|my|some|placeholder)(?:$|[/_.-]))"
    r"|(?i:path[/_]to[/_]|(?:^|[/_-])(?:file|script|feature|component|module|package|test|service)[_-]?name)"
    r"|(?:^|/)(?:My|Your|Foo|Some|New|Xxx)[A-Z]|(?:^|[/_-])(?:[XYN]+|YYYY\w*|NAME)(?:$|[/_.-])|\.\.\."
    r"|(?:^|[/_-])(?:file\d?|name|path|specific\w*|example|new[_-]\w+)\.\w+(?:\.\w+)?$"
)
_EXAMPLE = re.compile(
    r"(?i)\be\.?g\b|\bexamples?\b|\bex[.:]|\bsuch as\b|\blike\b|\bfor instance\b|\bsay\b|\bsample\b"
    r"|\b(?:optionally|recommended|suggested)\b"
)
_DENIED_BEFORE = re.compile(
    r"(?i)\b(?:no|not|never|don't|avoid|without|instead of|rather than|former(?:ly)?|old|legacy|"
    r"previous(?:ly)?|was|were|remov(?:ed|ing)|deleted|retired|replace[sd]|renamed|"
    r"moved from|used to)\b"
    r"(?:\W+\w+){0,3}\W*$|❌"
)
_DENIED_AFTER = re.compile(
    r"(?i)\b(?:removed|deleted|retired|gone|no longer|renamed|(?:was|been|were) (?:moved|replaced)|"
    r"(?:not|n't) (?:yet )?exist|(?:if|when) (?:\w+ ){0,2}(?:present|exists?|available|any)|"
    r"optional|planned|to be (?:created|added)|git-?ignored|"
    r"(?:is|are) (?:auto-?)?(?:generated|created|written|produced))\b"
)
_ELSEWHERE = re.compile(r"(?i)\b(?:that|their|other|another|separate|sibling|upstream) repo")
_CONDITION = re.compile(r"(?i)\b(?:if|whether|unless|look for|check for)\b(?:\W+\w+){0,4}\W*$")
_MADE = re.compile(
    r"(?i)\b(?:creat(?:e|es|ed|ing)|generat(?:e|es|ed)|writ(?:e|es|ten)|sav(?:e|es|ed)|"
    r"outputs?|produces?|emits?|scaffolds?|new|mkdir|touch|will|would)\b"
    r"|\b(?:add(?: an?| to)?|as)\W*$|>\s*$"
)


def is_placeholder(name: str) -> bool:
    return bool(_PLACEHOLDER.search(name))


def is_claimed(mention: Mention, start: int, end: int) -> bool:
    """Tells whether a part of a mention is neither an example, nor said to be gone or optional."""
    is_example = _EXAMPLE.search(_around(mention, start, end)[0])
    return not (is_example or is_denied(mention, start, end))


def is_denied(mention: Mention, start: int, end: int) -> bool:
    """Tells whether a part of a mention is said to be gone, optional or in another repository."""
    before, after = _around(mention, start, end)
    return bool(
        _DENIED_BEFORE.search(before.rpartition(";")[2])
        or _CONDITION.search(before)
        or _DENIED_AFTER.search(after)
        or _ELSEWHERE.search(before + after)
    )


def is_in_an_example(mention: Mention) -> bool:
    """Tells whether a mention is in a block that shows how something might look."""
    return mention.kind == "block" and bool(_EXAMPLE.search(f"{mention.heading} {mention.lead}"))


def may_be_invented(mention: Mention, start: int, end: int) -> bool:
    """Tells whether the text may be an illustration, or describe what is yet to be made."""
    before, after = _around(mention, start, end)
    context = f"{_CODE.sub(' ', mention.lead)} {after}"
    return bool(
        _MADE.search(before)
        or _MADE.search(context)
        or _EXAMPLE.search(context)
        or _EXAMPLE.search(mention.heading)
    )


def _around(mention: Mention, start: int, end: int) -> tuple[str, str]:
    """Returns the rest of the sentence on either side, without other code and paths."""
    line, column = mention.line, mention.column
    if mention.kind != "block":
        start, end = 0, len(mention.text)
    before = _CODE.sub(" ", f"{mention.above} {line[: column + start].rstrip('`')}")
    after = _CODE.sub(" ", f"{line[column + end :].lstrip('`')} {mention.below}")
    return _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]
