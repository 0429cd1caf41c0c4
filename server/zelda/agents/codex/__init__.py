"""Holds all that is known of Codex."""
