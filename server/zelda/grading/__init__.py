"""Grades an agent's work. `grade.py` is the way in."""
