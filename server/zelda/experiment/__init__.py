"""Decides what a run compares, and what its results allow one to say."""
