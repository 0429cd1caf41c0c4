"""Words what a run's reader should do, and why, once for every output. Start at `summary.py`."""
