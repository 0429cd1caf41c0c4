"""Reads the logs that Claude Code keeps of a user's sessions. Their format is not published."""
