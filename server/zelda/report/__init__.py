"""Presents results for people and programs to read."""
