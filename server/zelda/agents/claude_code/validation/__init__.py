"""Finds what Claude Code drops from its JSON files in silence, and the hooks that cannot run.

The rules are those of the bundled version. tests/agents/test_validation.py holds them against it.
"""
