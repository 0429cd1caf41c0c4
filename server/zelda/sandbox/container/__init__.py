"""Runs evaluations in containers, on Docker or Podman."""
