"""Runs: their plan, derived status, following and cancelling."""
