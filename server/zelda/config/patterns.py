"""Compiles the patterns and globs of expectations.

Both run on RE2, whose time grows only with the length of the text, so neither can hang Zelda.
"""

import re
from collections.abc import Callable
from functools import lru_cache

Matches = Callable[[str], bool]

_GLOB_PARTS = re.compile(r"(?<![^/{,])\*\*/|/\*\*$|\*\*|\[[!^]?[^\]/]+\]|\\.|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:.*/)?", "/**": "", "**": ".*", "*": "[^/]*", "?": "[^/]"}


@lru_cache(maxsize=1024)
def pattern(text: str) -> Matches:
    """Returns a search for a regular expression. A bad one raises ValueError."""
    import re2  # type: ignore[import-untyped]

    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    try:
        search = re2.compile(_encoded(text), options).search
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")) from None
    return lambda subject: search(_encoded(subject)) is not None


@lru_cache(maxsize=1024)
def glob(text: str) -> Matches:
    """Returns a test for paths. A glob that matches a folder matches all that is in it.

    It starts at the project's folder, except that a bare `*.go` matches in any folder.
    """
    text = text.removeprefix("./").rstrip("/")
    anywhere = "/" not in text and "*" in text
    parts, depth = ["(?:.*/)?" if anywhere else ""], 0
    for part in _GLOB_PARTS.findall(text):
        if part in _WILDCARDS:
            parts.append(_WILDCARDS[part])
        elif part == "{" or (depth and part in ",}"):
            depth += {"{": 1, ",": 0, "}": -1}[part]
            parts.append({"{": "(?:", ",": "|", "}": ")"}[part])
        elif part[0] == "[" and len(part) > 1:
            # The brackets may also be meant as they stand, as in `app/[id]/page.tsx`.
            members = re.sub(r"^!", "^", part[1:-1]).replace("\\", "\\\\").replace("[", "\\[")
            literal = _literal(part)
            parts.append(literal if _is_backwards(members) else f"(?:[{members}]|{literal})")
        else:
            parts.append(_literal(part[-1]))
    if depth:
        raise ValueError("a { is not closed")
    return pattern(f"(?s)^{''.join(parts)}(?:/.*)?$")


def _is_backwards(members: str) -> bool:
    return any(low > high for low, high in re.findall(r"(.)-(.)", members))


def _literal(text: str) -> str:
    return "".join(f"\\x{{{ord(character):x}}}" for character in text)


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
