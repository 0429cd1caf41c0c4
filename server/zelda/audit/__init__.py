"""Checks the sessions that a user already had. `commands/audit.py` puts the steps together."""
