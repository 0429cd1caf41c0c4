"""Names the keys of a file's format, by which a repair tells a key from a line of text."""

import re
from dataclasses import dataclass

_KEY_LIKE = re.compile(r"[a-z_]\w*")


@dataclass(frozen=True)
class Vocabulary:
    """Without any keys the format is not known, and every word in lower case may be one."""

    keys: frozenset[str] = frozenset()
    top: frozenset[str] = frozenset()
    """These keys stand at the top level."""
    prose: frozenset[str] = frozenset()
    """These take a text of many lines."""
    lists: frozenset[str] = frozenset()
    """These take a list of texts."""

    def may_be_key(self, word: str) -> bool:
        return word in self.keys if self.keys else bool(_KEY_LIKE.fullmatch(word))
