"""A Claude Code session to a transcript, and the scripted model."""
