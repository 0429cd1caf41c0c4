"""Texts that are nearly YAML, which reach far more of the reader than random characters do."""

from hypothesis import settings
from hypothesis import strategies as st

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

_PIECES = [
    *("prompt", "execution", "backend", "agentboxPath", "metrics", "testDir", "maxTurns", "1e999"),
    *(": ", ":\n  ", "- ", "\n", "\r\n", "\r", "  ", "\t", ", ", "? ", "---\n", "<<: ", "~", "0x1"),
    *("[", "]", "{", "}", "'", '"', "|", ">", " #", "&a ", "*a", "!", "!!int ", "!%ff ", "%", "\\"),
    *("\ufeff", "\u2028", "\x85", "\x00", "\ud83d", "\\ud83d\\ude00", "\\0", "🛒"),
]
near_yaml = st.lists(st.sampled_from(_PIECES), max_size=25).map("".join) | st.text()
