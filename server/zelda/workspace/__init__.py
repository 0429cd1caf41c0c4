"""Snapshots of a project, throwaway copies of them, and their diffs."""
