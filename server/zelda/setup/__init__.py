"""Models what steers the agent: the pieces of a set-up, with their files and lines."""
