"""Copies the rules by which Claude Code loads a set-up.

Few of them are documented. They were found by experiment, and `tests/differential` holds them
against the real program.
"""
