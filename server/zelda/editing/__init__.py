"""Findings, fixes, completion and hover, free of any protocol."""
