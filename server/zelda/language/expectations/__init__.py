"""Ties expectations to the project: their instructions, and the names and paths that they use."""
