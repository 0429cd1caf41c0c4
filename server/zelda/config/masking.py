"""Hide from libyaml the characters that it refuses or takes for line breaks.

Each is swapped for one private-use character, so that every offset stays right.
"""

import re

_MISREAD = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]"
)
# JSON writes an emoji as two escapes. Matching `\\` first keeps an escaped backslash out of it.
_PAIR = re.compile(r"\\\\|\\(u[dD][89abAB][0-9a-fA-F]{2})\\(u[dD][c-fC-F][0-9a-fA-F]{2})")
_ESCAPES = ("\\ud", "\\uD")


class Mask:
    def __init__(self, text: str) -> None:
        self.text = text
        self.originals: dict[int, str] = {}
        self._backslash = ""
        hidden = set(_MISREAD.findall(text))
        if not hidden and not any(escape in text for escape in _ESCAPES):
            return
        used = set(text)
        free = (chr(point) for point in range(0xF0000, 0x110000) if chr(point) not in used)
        swaps = {ord(char): next(free, "\ufffd") for char in hidden}
        self._backslash = sign = next(free, "\ufffd")
        self.text = _PAIR.sub(
            lambda pair: f"{sign}{pair[1]}{sign}{pair[2]}" if pair[1] else pair[0],
            text.translate(swaps),
        )
        self.originals = {ord(sign): "\\"} | {
            # Half of a surrogate pair cannot be stored or sent anywhere.
            ord(swap): "\ufffd" if 0xD800 <= point <= 0xDFFF else chr(point)
            for point, swap in swaps.items()
        }

    def restore(self, scalar: str, style: str) -> str:
        if style == '"':
            scalar = re.sub(
                f"{self._backslash}u(d[89ab][0-9a-f]{{2}}){self._backslash}u(d[c-f][0-9a-f]{{2}})",
                lambda pair: bytes.fromhex(pair[1] + pair[2]).decode("utf-16-be"),
                scalar,
                flags=re.IGNORECASE,
            )
        return scalar.translate(self.originals)
