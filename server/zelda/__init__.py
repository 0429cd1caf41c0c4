"""Zelda: find out whether a change to an agent's set-up helped. All modules are internal."""

__version__ = "0.1.0"
