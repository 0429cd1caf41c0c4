"""Gives a scalar its meaning in YAML 1.2's core schema. PyYAML's own resolver follows 1.1."""

import math
import re

Scalar = str | int | float | bool | None

_WORDS: dict[str, Scalar] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), None),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<based>0o[0-7]+|0x[0-9a-fA-F]+)|[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"
)
_STANDARD = "tag:yaml.org,2002:"
_TAGGED_TYPES = {"null": (type(None),), "bool": (bool,), "int": (int,), "float": (int, float)}

COLLECTION_TAGS = {None, "!", f"{_STANDARD}map", f"{_STANDARD}seq"}


def plain_value(text: str) -> Scalar:
    """Returns the JSON value of an unquoted scalar.

    A whole number is an int however it is spelt, and infinity stays text.
    """
    if text in _WORDS:
        return _WORDS[text]
    found = _NUMBER.fullmatch(text)
    if not found:
        return text
    try:
        number = float(int(text, 0) if found["based"] else text)
    except OverflowError:
        return text
    if not math.isfinite(number):
        return text
    return int(number) if number.is_integer() and abs(number) <= 2**53 else number


def tagged_value(text: str, tag: str) -> Scalar:
    """Returns a tagged scalar's value. Raises ValueError if the tag is unknown or does not fit."""
    name = tag.removeprefix(_STANDARD)
    if name == "str":
        return text
    value = plain_value(text)
    if type(value) not in _TAGGED_TYPES.get(name, ()):
        raise ValueError(tag)
    return value
