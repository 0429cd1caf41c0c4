"""Reads YAML with the position of every key and value, and repairs text that does not parse."""
