"""Takes snapshots of a project, makes throwaway copies of them, and reads their diffs."""
