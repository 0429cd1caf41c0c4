"""Readers of what test runners and linters print. They see it in blocks, and keep counts."""
