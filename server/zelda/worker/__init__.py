"""The detached process that carries out a run. It is started, never imported."""
