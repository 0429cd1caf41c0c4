"""Zelda: find out whether a change to a Claude Code set-up helped. All modules are internal."""

__version__ = "0.1.0"
