"""Provides findings, fixes, completion and hover for Zelda's files, free of any protocol."""
