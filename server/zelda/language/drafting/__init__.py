"""Drafts expectations from the words of a set-up, by rule. `drafts.py` is the way in."""
