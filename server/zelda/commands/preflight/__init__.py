"""Holds all that is checked, estimated and asked before a run starts."""
