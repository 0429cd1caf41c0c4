"""Lets a script stand in for a model, so that the real agent runs offline."""
