"""Finds the pieces that a set-up can do without. docs/guides/trim.md has the method.

`design.py` says which pieces each trial leaves out, `screening.py` estimates their effects,
`stages.py` says what to run next, and `conclusion.py` what it all shows.
"""
