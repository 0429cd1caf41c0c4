"""Holds the coding agents that Zelda can drive."""
