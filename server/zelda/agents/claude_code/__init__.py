"""Holds all that Zelda knows about Claude Code."""
