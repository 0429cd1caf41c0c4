"""Checks what an agent did against expectations. `check.py` is the way in."""
