"""Evaluates on a Dask cluster. `dispatch` runs in the run's worker, the rest in Dask's."""
