"""Finds out, without a model, whether a prompt says what its hidden tests need, and no more."""
