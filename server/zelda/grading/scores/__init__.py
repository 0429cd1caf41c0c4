"""Measures the metrics that inform a reader and do not decide the outcome."""
