"""Turns what the schema refuses in a file into findings that a person can act on."""
