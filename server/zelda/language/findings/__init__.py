"""Holds the checks that look beyond the schema. `collect.py` lists them all."""
