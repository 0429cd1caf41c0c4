"""Tells which values are secrets, and blanks them in text that is stored, shown or sent on."""

import contextlib
import json
import os
import re
from collections.abc import Callable, Container, Iterator, Mapping
from typing import Any, AnyStr, TypeVar
from urllib.parse import quote, unquote

T = TypeVar("T")

MARK = b"[redacted]"
# Shorter values, such as the `x` that gateways accept, would be found in every text.
SHORTEST_SECRET = 7

_SECRET_NAME = re.compile(
    r"SECRET|PASSW(OR)?D|PASSPHRASE|(KEY|KEY_ID|TOKEN|_PWD)(_?\d+)?$|_TOKEN_|(API|PRIVATE)_KEY_"
    r"|(^|_)(PASS|PW|PAT|AUTH|AUTHORIZATION|CREDENTIALS?|COOKIE|WEBHOOK(_URL)?)$|^SSHPASS$"
)
# These only say something about a secret, or are keys of another kind.
_HARMLESS_NAME = re.compile(
    r"_(FILE|PATH|DIR|NAME|ENDPOINT|HEADER|TYPE|TTL)$|(?<!WEBHOOK)_UR[IL]$|^ZELDA_EDITOR_SECRETS$"
    r"|(^|_)(SORT|CACHE|PARTITION|FOREIGN|PUBLIC|PUBLISHABLE|PROJECT|CONFIG)_KEY(_\d+)?$"
)
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]{1,12}|[A-Z]{1,12}|\d{1,8}")
# Every repetition is bounded, so that no text takes more than linear time.
_URL_PASSWORD = re.compile(rb"(://[^\s:/@]{0,128}:)([\w.~%!*+=^&-]{7,256})(?=@)")
_PASSWORDS_IN_A_VALUE = (
    re.compile(r"://[^\s:/@]{0,128}:([^\s/]{1,256})@"),
    re.compile(r"://([^\s:/@]{20,256})@"),
    re.compile(r"(?i)[?&; ](?:password|pwd|token|secret|sig|(?:api_?|account)?key)=([^\s&;]+)"),
)
_SHORTEST_LINE_OF_A_KEY = 16
_LONGEST_HELD_LINE = 1 << 16


def is_secret(name: str, value: str) -> bool:
    """Tells whether a variable is named like a secret, and holds more than the path of one."""
    name = name.upper()
    if not _SECRET_NAME.search(name) or _HARMLESS_NAME.search(name):
        return False
    return not (os.path.isabs(value) and os.path.exists(value))  # noqa: PTH110, PTH117


class Secrets:
    """Holds the secrets among some variables, and the agent's own `keys` by their names.

    A key, or a value that is not a plain word, is a credential, and is blanked wherever it stands.
    A word such as `postgres` is blanked only where it stands as the password: after its variable's
    name, or in a URL.
    """

    def __init__(self, *sources: Mapping[str, str], keys: Mapping[str, str] | None = None) -> None:
        names: dict[bytes, str] = {}
        places: set[bytes] = set()
        for name, value in (pair for source in sources for pair in source.items()):
            for secret in _secrets_in(name, value.strip()):
                if len(secret) >= SHORTEST_SECRET and not _PLAIN_WORD.fullmatch(secret):
                    names |= dict.fromkeys(_spellings(secret), name)
                else:
                    places.update(_places_of_a_word(name, value.strip(), secret))
        self._names = _longest_first(names)
        self._places = [re.compile(place) for place in sorted(places)]
        for name, key in (keys or {}).items():
            self.add_key(name, key)

    def add_key(self, name: str, key: str) -> None:
        """Blanks one more key from now on, for all who share these secrets."""
        if len(key) >= SHORTEST_SECRET:
            forms = (form for part in [key, *_lines_of(key)] for form in _spellings(part))
            self._names = _longest_first(self._names | dict.fromkeys(forms, name))

    def names_in(self, content: bytes) -> set[str]:
        """Names the variables whose credentials stand in the content."""
        return {name for secret, name in self._names.items() if secret in content}

    def names_added(self, before: bytes, after: bytes) -> set[str]:
        """Names the variables whose credentials a binary file has gained, also as UTF-16."""
        return {
            name
            for secret, name in self._names.items()
            for form in (secret, secret.decode(errors="replace").encode("utf-16-le")[:-1])
            if form in after and after.count(form) > before.count(form)
        }

    def without_credentials(self, content: AnyStr) -> AnyStr:
        """Blanks the credentials alone, and leaves all that only looks like one."""
        if isinstance(content, str):
            raw = self.without_credentials(content.encode(errors="replace"))
            return raw.decode(errors="replace")
        for secret in self._names:
            content = content.replace(secret, MARK)
        return content

    def blank(self, value: T, *, but: Container[str] = ()) -> T:
        """Blanks the secrets in text, in bytes, or in JSON data outside the keys in `but`."""
        result: Any = value
        if isinstance(value, dict):
            result = {
                self.blank(key): item if key in but else self.blank(item, but=but)
                for key, item in value.items()
            }
        elif isinstance(value, list):
            result = [self.blank(item, but=but) for item in value]
        elif isinstance(value, str):
            # Half of a surrogate pair, which JSON allows, could not be stored as UTF-8.
            result = self.blank(value.encode(errors="replace")).decode(errors="replace")
        elif isinstance(value, bytes):
            result = _URL_PASSWORD.sub(_unless_a_word, self.without_credentials(value))
            for place in self._places:
                result = place.sub(rb"\1" + MARK, result)
        return result  # type: ignore[no-any-return]

    @contextlib.contextmanager
    def blanking(self, write: Callable[[bytes], object]) -> Iterator[Callable[[bytes], None]]:
        """Blanks a stream line by line, so that neither a chunk nor a later cut splits a secret."""
        held = bytearray()

        def add(chunk: bytes) -> None:
            held.extend(chunk)
            if last_line := chunk.rfind(b"\n") + 1:
                end = len(held) - len(chunk) + last_line
                write(self.blank(bytes(held[:end])))
                del held[:end]
            elif len(held) > 2 * _LONGEST_HELD_LINE:
                held[:] = self.blank(bytes(held))
                write(bytes(held[:-_LONGEST_HELD_LINE]))
                del held[:-_LONGEST_HELD_LINE]

        try:
            yield add
        finally:
            if held:
                write(self.blank(bytes(held)))


def _secrets_in(name: str, value: str) -> Iterator[str]:
    if value and is_secret(name, value):
        yield value.removeprefix("Bearer ")
        yield from _lines_of(value)
    if name.upper().endswith("_PROXY") and "://" not in value:
        value = f"http://{value}"  # Programs take a proxy's address without its scheme.
    for pattern in _PASSWORDS_IN_A_VALUE:
        for password in pattern.findall(value):
            yield from {password, unquote(password)}


def _lines_of(key: str) -> list[str]:
    """Splits a key of several lines, since a diff or a listing puts something in front of each."""
    if "\n" not in key:
        return []
    lines = (line.strip() for line in key.splitlines() if not line.startswith("-----"))
    return [line for line in lines if len(line) >= _SHORTEST_LINE_OF_A_KEY]


def _longest_first(names: Mapping[bytes, str]) -> dict[bytes, str]:
    """Sorts the secrets for blanking, because one can be a part of another."""
    return dict(sorted(names.items(), key=lambda pair: -len(pair[0])))


def _spellings(secret: str) -> set[bytes]:
    """Returns a secret as it is, as in a JSON string, and as in a URL."""
    raw = _encoded(secret)
    return {raw, json.dumps(secret)[1:-1].encode(), quote(raw, safe="").encode()}


def _places_of_a_word(name: str, value: str, word: str) -> Iterator[bytes]:
    """Yields patterns that match the word as a password. Their group is what leads up to it."""
    literal = re.escape(_encoded(word))
    if word == value:
        yield rb"(%b[\"']? ?[=:] ?[\"']?)%b(?![\w-])" % (re.escape(_encoded(name)), literal)
    for lead in re.findall(rf"(://[^\s:/@]{{0,128}}:|\w{{1,16}}=){re.escape(word)}", value):
        yield rb"(%b)%b(?![\w-])" % (re.escape(_encoded(lead)), literal)


def _unless_a_word(found: re.Match[bytes]) -> bytes:
    return found[0] if _PLAIN_WORD.fullmatch(found[2].decode()) else found[1] + MARK


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
