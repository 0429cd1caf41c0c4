"""Runs a suite's commands on the work, and reads what they report."""
