"""Writes a user's first files: a project, its suites and the demo."""
