"""Reads and writes what Zelda stores: evaluations, transcripts, runs and events."""
